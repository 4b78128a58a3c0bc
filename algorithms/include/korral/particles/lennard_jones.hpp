// The Lennard-Jones force, which is also the pattern for a pair function of your own.
#pragma once

#include <korral/particles/pair_force.hpp>

namespace korral::particles {

/// u = 4ε((σ/r)¹² − (σ/r)⁶), unshifted.
template <class T>
struct LennardJones {
  T sigma = 1;
  T epsilon = 1;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION PairTerm<Real> operator()(Vector3<Real> const& displacement,
                                                        Real const& distance_squared) const {
    Real const inverse = korral::fast_reciprocal(distance_squared);
    Real const second = Real(sigma * sigma) * inverse;
    Real const sixth = second * second * second;
    Real const pull = sixth * inverse * (Real(24 * epsilon) - Real(48 * epsilon) * sixth);
    return {displacement * pull, Real(4 * epsilon) * sixth * (sixth - Real(T(1)))};
  }
};

extern template Force<float> pair_force<float>(LennardJones<float> const&, PairOptions const&);
extern template Force<double> pair_force<double>(LennardJones<double> const&, PairOptions const&);

}  // namespace korral::particles
