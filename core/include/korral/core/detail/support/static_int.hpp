// Loops whose bounds are either numbers or compile-time constants. With constants, the same text is
// unrolled whole, so that the arrays that it indexes stay in registers. A pragma can't do that for
// a triangular nest: g++ unrolls the inner loops before it knows their bounds.
#pragma once

#include <utility>

#include <korral/core/backend/space.hpp>

namespace korral::detail {

template <int N>
struct StaticInt {
  // NOLINTNEXTLINE(google-explicit-constructor): it stands for an int
  KOKKOS_FUNCTION constexpr operator int() const { return N; }
};

using One = StaticInt<1>;

template <int A, int B>
KOKKOS_FUNCTION constexpr StaticInt<A + B> operator+(StaticInt<A> /*a*/, StaticInt<B> /*b*/) {
  return {};
}
template <int A, int B>
KOKKOS_FUNCTION constexpr StaticInt<A - B> operator-(StaticInt<A> /*a*/, StaticInt<B> /*b*/) {
  return {};
}
template <int A, int B>
KOKKOS_FUNCTION constexpr StaticInt<(A < B ? A : B)> least(StaticInt<A> /*a*/, StaticInt<B> /*b*/) {
  return {};
}
KOKKOS_INLINE_FUNCTION constexpr int least(int a, int b) { return a < b ? a : b; }

/// Calls visit(i) for each int in [0, count).
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void repeat(int count, Visit const& visit) {
  KORRAL_UNROLL_NEVER
  for (int i = 0; i < count; ++i) visit(i);
}

template <int N, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void repeat(StaticInt<N> /*count*/, Visit const& visit) {
  KORRAL_UNROLL_WHOLE
  for (int i = 0; i < N; ++i) visit(i);
}

/// The same for an outer loop: under a constant count i is a constant, fit to bound an inner one.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void nest(int count, Visit const& visit) {
  repeat(count, visit);
}

template <class Visit, int... I>
KOKKOS_FORCEINLINE_FUNCTION void nest(std::integer_sequence<int, I...> /*all*/,
                                      [[maybe_unused]] Visit const& visit) {
  (visit(StaticInt<I>{}), ...);
}

template <int N, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void nest(StaticInt<N> /*count*/, Visit const& visit) {
  nest(std::make_integer_sequence<int, N>{}, visit);
}

}  // namespace korral::detail
