// A tuple that works in kernels, for zipped sequences and compound keys.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include <Kokkos_Macros.hpp>

namespace korral {

template <class... Ts>
class Tuple;

}  // namespace korral

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings need these
template <class... Ts>
struct std::tuple_size<korral::Tuple<Ts...>> : std::integral_constant<std::size_t, sizeof...(Ts)> {
};

template <std::size_t I, class... Ts>
struct std::tuple_element<I, korral::Tuple<Ts...>> : std::tuple_element<I, std::tuple<Ts...>> {};
// NOLINTEND(bugprone-std-namespace-modification)

namespace korral {
namespace detail {

template <class T>
inline constexpr bool is_tuple = false;
template <class... Ts>
inline constexpr bool is_tuple<Tuple<Ts...>> = true;

/// What `discard` yields.
struct Ignore {};

/// Whether assigning to a T changes something that outlives it.
template <class T>
inline constexpr bool writes_through =
    std::is_same_v<T, Ignore> ||
    (std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>);
template <class... Ts>
inline constexpr bool writes_through<Tuple<Ts...>> = (writes_through<Ts> && ...);

/// A conversion that binds no reference to a temporary.
template <class From, class To>
inline constexpr bool converts_safely =
    std::is_reference_v<To>
        ? std::is_convertible_v<std::remove_reference_t<From>*, std::remove_reference_t<To>*>
        : std::is_convertible_v<From, To>;

template <class Target, class Value>
KOKKOS_FORCEINLINE_FUNCTION constexpr void assign(Target&& target, Value const& value) {
  using Plain = std::remove_cvref_t<Target>;
  if constexpr (std::is_arithmetic_v<Plain>) {
    target = static_cast<Plain>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  } else if constexpr (is_tuple<Plain> && writes_through<Plain>) {
    target.write(value);
  } else if constexpr (!std::is_same_v<Plain, Ignore>) {
    target = value;
  }
}

template <std::size_t I, class T>
struct TupleSlot {
  T value;
};

template <class Indices, class... Ts>
struct TupleSlots;
template <std::size_t... I, class... Ts>
struct TupleSlots<std::index_sequence<I...>, Ts...> : TupleSlot<I, Ts>... {};

template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T& slot(TupleSlot<I, T>& holder) {
  return holder.value;
}
template <std::size_t I, class T>
KOKKOS_FORCEINLINE_FUNCTION constexpr T const& slot(TupleSlot<I, T> const& holder) {
  return holder.value;
}

}  // namespace detail

/// A tuple for any backend. An element of a `zip` is a Tuple of references, and stays one when it
/// is copied or const; converted to a Tuple of values, it is a copy. Tuples compare in order of
/// their members, and add member by member.
template <class... Ts>
class Tuple {
  using Indices = std::index_sequence_for<Ts...>;

 public:
  static constexpr std::size_t size = sizeof...(Ts);

  Tuple() = default;
  // NOLINTBEGIN(google-explicit-constructor): as with std::tuple, these convert
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple(Ts const&... values) : slots_{{values}...} {}
  template <class... Us>
    requires(sizeof...(Us) == size && (detail::converts_safely<Us const&, Ts> && ...))
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple(Tuple<Us...> const& other)
      : Tuple(other, Indices{}) {}
  // NOLINTEND(google-explicit-constructor)

  template <class... Us>
    requires(sizeof...(Us) == size && (detail::writes_through<Ts> && ...))
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple const& operator=(Tuple<Us...> const& other) const {
    write(other);
    return *this;
  }

  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr decltype(auto) get() & {
    return detail::slot<I>(slots_);
  }
  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr decltype(auto) get() const& {
    return detail::slot<I>(slots_);
  }
  template <std::size_t I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr std::tuple_element_t<I, Tuple> get() && {
    return detail::slot<I>(slots_);
  }

  /// Assigns to what the members refer to.
  template <std::size_t I = 0, class Other>
  KOKKOS_FORCEINLINE_FUNCTION constexpr void write(Other const& other) const {
    static_assert(Other::size == size,
                  "korral: a zipped output takes a Tuple with a member for each array");
    detail::assign(get<I>(), other.template get<I>());
    if constexpr (I + 1 < size) write<I + 1>(other);
  }

 private:
  template <class Other, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple(Other const& other, std::index_sequence<I...> /*all*/)
      : slots_{{static_cast<Ts>(other.template get<I>())}...} {}

  detail::TupleSlots<Indices, Ts...> slots_;
};

template <class... Ts>
KOKKOS_DEDUCTION_GUIDE Tuple(Ts...) -> Tuple<Ts...>;

template <std::size_t I, class T>
  requires detail::is_tuple<std::remove_cvref_t<T>>
KOKKOS_FORCEINLINE_FUNCTION constexpr decltype(auto) get(T&& tuple) {
  return static_cast<T&&>(tuple).template get<I>();
}

namespace detail {

template <class A, class B, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool all_equal(A const& a, B const& b,
                                                     std::index_sequence<I...> /*all*/) {
  return ((korral::get<I>(a) == korral::get<I>(b)) && ...);
}

template <std::size_t I, class A, class B>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool less_from(A const& a, B const& b) {
  if constexpr (I + 1 == A::size) {
    return korral::get<I>(a) < korral::get<I>(b);
  } else {
    return korral::get<I>(a) < korral::get<I>(b) ||
           (!(korral::get<I>(b) < korral::get<I>(a)) && less_from<I + 1>(a, b));
  }
}

template <class... Ts, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple<Ts...> add(Tuple<Ts...> const& a, Tuple<Ts...> const& b,
                                                       std::index_sequence<I...> /*all*/) {
  return {static_cast<Ts>(korral::get<I>(a) + korral::get<I>(b))...};
}

}  // namespace detail

template <class... Ts, class... Us>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator==(Tuple<Ts...> const& a,
                                                      Tuple<Us...> const& b) {
  static_assert(sizeof...(Ts) == sizeof...(Us), "korral: these Tuples differ in size");
  return detail::all_equal(a, b, std::index_sequence_for<Ts...>{});
}

template <class... Ts, class... Us>
KOKKOS_FORCEINLINE_FUNCTION constexpr bool operator<(Tuple<Ts...> const& a, Tuple<Us...> const& b) {
  static_assert(sizeof...(Ts) == sizeof...(Us), "korral: these Tuples differ in size");
  return detail::less_from<0>(a, b);
}

template <class... Ts>
KOKKOS_FORCEINLINE_FUNCTION constexpr Tuple<Ts...> operator+(Tuple<Ts...> const& a,
                                                             Tuple<Ts...> const& b) {
  return detail::add(a, b, std::index_sequence_for<Ts...>{});
}

}  // namespace korral
