// Operators that can be called on any backend, which those of <functional> can't.
#pragma once

#include <Kokkos_Macros.hpp>

namespace korral {

struct Plus {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a + b);
  }
};

struct Minus {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a - b);
  }
};

struct Multiplies {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a * b);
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
