// The quadrupole expansion of a tree cell: its mass, centre of mass and second moments. The moments
// keep their trace, which the expansion of a softened potential needs.
#pragma once

#include <korral/core/detail/tree_walks/tree_walk_common.hpp>
#include <korral/particles/detail/gravity.hpp>
#include <korral/spatial/detail/box.hpp>

namespace korral::particles::detail {

using spatial::detail::Box;

/// The places in a cell's values. With S the second moments over the mass, xx to zz hold 3 S, and
/// trace holds 3/2 of its trace.
struct Moment {
  enum : std::uint8_t { opening_radius_squared = 3, xx, xy, xz, yy, yz, zz, trace, mass, count };
};

template <class T>
using GravityCell = TreeCell<T, Moment::count>;

template <bool WithPotential>
struct QuadrupoleGravity {
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION typename Gravity<WithPotential>::template Terms<Real> operator()(
      Kokkos::Array<Real, 4> const& target, Kokkos::Array<Real, Moment::count> const& cell) const {
    Real const inverse = fast_rsqrt(distance_squared(target, cell) + target[3]);
    // In the unit vector, no power of the distance above the second appears, to overflow.
    Real const x = (cell[0] - target[0]) * inverse;
    Real const y = (cell[1] - target[1]) * inverse;
    Real const z = (cell[2] - target[2]) * inverse;
    Real const qx = cell[Moment::xx] * x + cell[Moment::xy] * y + cell[Moment::xz] * z;
    Real const qy = cell[Moment::xy] * x + cell[Moment::yy] * y + cell[Moment::yz] * z;
    Real const qz = cell[Moment::xz] * x + cell[Moment::yz] * y + cell[Moment::zz] * z;
    Real const square = inverse * inverse;
    Real const along = qx * x + qy * y + qz * z;
    Real const pull = cell[Moment::mass] * square;
    Real const radial = Real(1) + square * (Real(2.5F) * along - cell[Moment::trace]);
    Real const ax = pull * (radial * x - square * qx);
    Real const ay = pull * (radial * y - square * qy);
    Real const az = pull * (radial * z - square * qz);
    if constexpr (WithPotential) {
      Real const correction = Real(0.5F) * along - cell[Moment::trace] * (Real(1) / Real(3));
      return {ax, ay, az, cell[Moment::mass] * inverse * (Real(1) + square * correction)};
    } else {
      return {ax, ay, az};
    }
  }
};

/// Gathers parts in double, about the first that has mass. Bodies at one position then give exactly
/// that position, and no moments.
template <class T>
class MomentSum {
 public:
  KOKKOS_FUNCTION void add_body(Kokkos::Array<T, 4> const& body) {
    Vector3<T> const at{body[0], body[1], body[2]};
    add_point(at, body[3], {at, at});
  }

  KOKKOS_FUNCTION void add_cell(Kokkos::Array<T, Moment::count> const& cell, Box<T> const& box) {
    add_point({cell[0], cell[1], cell[2]}, cell[Moment::mass], box);
    for (int k = 0; k < 6; ++k) second_[k] += double{cell[Moment::mass]} * cell[Moment::xx + k] / 3;
  }

  /// Round the bodies that have mass.
  KOKKOS_FUNCTION Box<T> const& box() const { return box_; }

  KOKKOS_FUNCTION Kokkos::Array<T, Moment::count> values(double theta) const {
    // A cell without mass is put outside all the bodies, so that it is never opened and adds 0.
    constexpr T outside = T{8} * (1 << Units<T>::length_exponent);
    if (mass_ == 0) return {outside, outside, outside, -1};
    Vector3<double> const mean = first_ / mass_;
    Vector3<double> const center = origin_ + mean;
    // Barnes' criterion: a lopsided cell is opened from further away.
    Vector3<double> const offset =
        center -
        (static_cast<Vector3<double>>(box_.low) + static_cast<Vector3<double>>(box_.high)) / 2;
    double const side = box_.longest_side();
    double const reach = side == 0 ? 0 : side / theta + Kokkos::sqrt(dot(offset, offset));
    // The centre moves when it is rounded, but the sphere must still hold the cell's own bodies.
    Vector3<double> const moved =
        static_cast<Vector3<double>>(static_cast<Vector3<T>>(center)) - center;
    double const radius = reach + Kokkos::sqrt(dot(moved, moved));
    Kokkos::Array<T, Moment::count> cell{static_cast<T>(center.x), static_cast<T>(center.y),
                                         static_cast<T>(center.z), static_cast<T>(radius * radius)};
    auto const of_mean = products(mean);
    for (int k = 0; k < 6; ++k)
      cell[Moment::xx + k] = static_cast<T>(3 * (second_[k] / mass_ - of_mean[k]));
    cell[Moment::trace] = (cell[Moment::xx] + cell[Moment::yy] + cell[Moment::zz]) / 2;
    cell[Moment::mass] = static_cast<T>(mass_);
    return cell;
  }

 private:
  KOKKOS_FUNCTION static Kokkos::Array<double, 6> products(Vector3<double> const& d) {
    return {d.x * d.x, d.x * d.y, d.x * d.z, d.y * d.y, d.y * d.z, d.z * d.z};
  }

  KOKKOS_FUNCTION void add_point(Vector3<T> const& at, double mass, Box<T> const& box) {
    if (mass == 0) return;
    if (mass_ == 0) origin_ = static_cast<Vector3<double>>(at);
    Vector3<double> const d = static_cast<Vector3<double>>(at) - origin_;
    auto const of_d = products(d);
    mass_ += mass;
    first_ = first_ + d * mass;
    for (int k = 0; k < 6; ++k) second_[k] += mass * of_d[k];
    box_ = box_ + box;
  }

  Vector3<double> origin_;
  double mass_ = 0;
  Vector3<double> first_;
  Kokkos::Array<double, 6> second_{};
  Box<T> box_;
};

}  // namespace korral::particles::detail
