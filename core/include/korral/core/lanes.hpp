// Mathematics for a function that is called with numbers on a GPU and SIMD vectors on a CPU.
#pragma once

#include <korral/core/backend/simd.hpp>

namespace korral {

/// How many values of `T` (float or double) `all_pairs` computes at once in a thread of `Exec`.
template <class T, class Exec = DefaultExecutionSpace>
inline constexpr int simd_width =
    backend::uses_teams<Exec> ? 1 : backend::lane_count<backend::Lanes<T>>();

/// 1/sqrt(x), with a relative error of at most 4 epsilons for a positive, normal, finite x. At 0
/// the result is infinite or NaN.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real fast_rsqrt(Real const& x) {
  return backend::rsqrt(x);
}

/// 1/x, with a relative error of at most 4 epsilons where both are normal.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real fast_reciprocal(Real const& x) {
  return backend::reciprocal(x);
}

/// factor / x^(3/2), the core of an inverse-square force. It is faster than cubing `fast_rsqrt`.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real times_rsqrt_cubed(Real const& factor, Real const& x) {
  return backend::times_rsqrt_cubed(factor, x);
}

/// `condition ? if_true : if_false`, lane by lane.
template <class Condition, class Real>
KOKKOS_FORCEINLINE_FUNCTION Real select(Condition const& condition, Real const& if_true,
                                        Real const& if_false) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return condition ? if_true : if_false;
  } else {
    return Kokkos::Experimental::condition(condition, if_true, if_false);
  }
}

}  // namespace korral
