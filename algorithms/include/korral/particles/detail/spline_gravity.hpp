// Gravity between bodies that have their own softenings. A pair acts as a point and a cloud whose
// density is a cubic spline, as wide as the greater softening says, so the force is symmetric.
// Beyond the cloud it is exactly Newton's, which lets one expansion serve bodies of any softening.
// Springel, Yoshida and White, "GADGET: a code for collisionless and gasdynamical cosmological
// simulations", 2001.
#pragma once

#include <korral/core/lanes.hpp>
#include <korral/core/vector3.hpp>

namespace korral::particles::detail {

/// The cloud's radius over ε. Its potential at the centre is then Plummer's, -m/ε.
inline constexpr double spline_support = 2.8;

/// Infinite without softening.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T inverse_support(T softening) {
  return softening == 0 ? Kokkos::Experimental::infinity_v<T>
                        : static_cast<T>(1 / spline_support) / softening;
}

/// A target is (x, y, z, 1/support) and a source (x, y, z, m, 1/support).
struct SplineGravity {
  static constexpr bool with_potential = true;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Real, 4> operator()(
      Kokkos::Array<Real, 4> const& target, Kokkos::Array<Real, 5> const& source) const {
    auto const ratio = [](float above, float below) { return Real(above) / Real(below); };
    Vector3<Real> const d{source[0] - target[0], source[1] - target[1], source[2] - target[2]};
    Real const square = dot(d, d);
    Real const inverse = select(Real(0) < square, fast_rsqrt(square), Real(0));
    Real const scale = backend::lesser(target[3], source[4]);
    Real const u = square * inverse * scale;
    Real const uu = u * u;
    Real const inverse_cubed = inverse * inverse * inverse;
    Real const scale_cubed = scale * scale * scale;
    Real const inner_pull = scale_cubed * (ratio(32, 3) + uu * (ratio(32, 1) * u - ratio(192, 5)));
    Real const inner_depth =
        scale * (ratio(14, 5) - uu * (ratio(16, 3) + uu * (ratio(32, 5) * u - ratio(48, 5))));
    Real const outer_pull =
        scale_cubed * (ratio(64, 3) - ratio(48, 1) * u + uu * (ratio(192, 5) - ratio(32, 3) * u)) -
        ratio(1, 15) * inverse_cubed;
    Real const outer_depth =
        scale * (ratio(16, 5) -
                 uu * (ratio(32, 3) - ratio(16, 1) * u + uu * (ratio(48, 5) - ratio(32, 15) * u))) -
        ratio(1, 15) * inverse;
    auto const is_inside = u < Real(1);
    auto const is_inner = u < ratio(1, 2);
    Real const pull =
        source[3] * select(is_inside, select(is_inner, inner_pull, outer_pull), inverse_cubed);
    Real const depth = select(is_inside, select(is_inner, inner_depth, outer_depth), inverse);
    return {pull * d.x, pull * d.y, pull * d.z, source[3] * depth};
  }
};

}  // namespace korral::particles::detail
