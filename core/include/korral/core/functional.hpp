// Operators that can be called on any backend, which those of <functional> can't.
#pragma once

#include <type_traits>

#include <Kokkos_Macros.hpp>

namespace korral {

namespace detail {
template <class T>
concept NarrowInteger = std::is_integral_v<T> && sizeof(T) < sizeof(int);
}

// As the built-in operators do, these three promote narrow integers, so that 200 + 100 in uint8 is
// 300.

struct Plus {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a + b);
  }
  template <detail::NarrowInteger T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr int operator()(T const& a, T const& b) const {
    return a + b;
  }
};

struct Minus {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a - b);
  }
  template <detail::NarrowInteger T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr int operator()(T const& a, T const& b) const {
    return a - b;
  }
};

struct Multiplies {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a * b);
  }
  /// Unsigned where T is, since the product of two uint16 overflows an int.
  template <detail::NarrowInteger T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr auto operator()(T const& a, T const& b) const {
    using Wide = std::conditional_t<std::is_signed_v<T>, int, unsigned>;
    return Wide{a} * Wide{b};
  }
};

struct Min {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return b < a ? b : a;
  }
};

struct Max {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return a < b ? b : a;
  }
};

struct Equal {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator()(A const& a, B const& b) const {
    return a == b;
  }
};

struct Less {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator()(A const& a, B const& b) const {
    return a < b;
  }
};

struct Greater {
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator()(A const& a, B const& b) const {
    return b < a;
  }
};

}  // namespace korral
