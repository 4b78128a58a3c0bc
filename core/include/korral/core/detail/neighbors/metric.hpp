// Distances between points and boxes, in open or periodic space, that every backend rounds alike.
//
// The multiply-adds are spelled out, so a compiler has nothing to fuse. Each step is monotonic, so
// a bound on a box holds for the rounded distances of its points, and pruning loses no neighbour.
#pragma once

#include <korral/core/lanes.hpp>
#include <korral/core/vector3.hpp>

namespace korral::detail {

/// `Real` is a number or a SIMD vector, here and below.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real length_squared(Vector3<Real> const& d) {
  return Kokkos::fma(d.z, d.z, Kokkos::fma(d.y, d.y, d.x * d.x));
}

template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> in_every_lane(Vector3<T> const& p) {
  return {Real(p.x), Real(p.y), Real(p.z)};
}

/// An axis-aligned box. A point is one whose corners are equal.
template <class Real>
struct Corners {
  Vector3<Real> low;
  Vector3<Real> high;
};

/// The box round both.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Corners<T> joined(Corners<T> const& a, Corners<T> const& b) {
  using backend::greater;
  using backend::lesser;
  return {{lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y), lesser(a.low.z, b.low.z)},
          {greater(a.high.x, b.high.x), greater(a.high.y, b.high.y), greater(a.high.z, b.high.z)}};
}

/// On a periodic axis, coordinates must lie in [0, period).
template <class T>
struct Metric {
  static constexpr T open = Kokkos::Experimental::finite_max_v<T>;

  Vector3<T> periods{open, open, open};
  bool is_periodic = false;

  /// From `from` to the nearest image of `to`.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> displacement(Vector3<Real> const& from,
                                                         Vector3<Real> const& to) const {
    Vector3<Real> const d = to - from;
    if (!is_periodic) return d;
    return {image(d.x, periods.x), image(d.y, periods.y), image(d.z, periods.z)};
  }

  /// Whether no side of the periodic box is within `margin` of a point.
  KOKKOS_FORCEINLINE_FUNCTION bool is_inside(Vector3<T> const& p, T margin) const {
    auto const is_clear = [&](T x, T period) {
      return period == open || (x > margin && x < period - margin);
    };
    return is_clear(p.x, periods.x) && is_clear(p.y, periods.y) && is_clear(p.z, periods.z);
  }

  /// The same as length_squared(displacement(from, to)), in fewer steps.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real distance_squared(Vector3<Real> const& from,
                                                    Vector3<Real> const& to) const {
    Vector3<Real> d = to - from;
    if (is_periodic) d = {apart(d.x, periods.x), apart(d.y, periods.y), apart(d.z, periods.z)};
    return length_squared(d);
  }

  /// No point of one box is nearer than this to a point of the other.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Real gap_squared(Corners<Real> const& a,
                                               Corners<Real> const& b) const {
    Vector3<Real> gap = least_steps(a, b);
    if (is_periodic) gap = or_other_way_round(gap, greatest_steps(a, b));
    return length_squared(gap);
  }

  /// Nor farther than this.
  KOKKOS_FORCEINLINE_FUNCTION T span_squared(Corners<T> const& a, Corners<T> const& b) const {
    Vector3<T> span = greatest_steps(a, b);
    if (is_periodic) span = or_other_way_round(span, least_steps(a, b));
    return length_squared(span);
  }

 private:
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Real image(Real const& d, T period) {
    Real const forwards = korral::select(d < Real(-period / 2), d + Real(period), d);
    return korral::select(Real(period / 2) < d, d - Real(period), forwards);
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Real apart(Real const& d, T period) {
    Real const direct = Kokkos::abs(d);
    return backend::lesser(direct, Real(period) - direct);
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Vector3<Real> greater_of(Vector3<Real> const& a,
                                                              Vector3<Real> const& b) {
    return {backend::greater(a.x, b.x), backend::greater(a.y, b.y), backend::greater(a.z, b.z)};
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Vector3<Real> least_steps(Corners<Real> const& a,
                                                               Corners<Real> const& b) {
    return greater_of(greater_of(b.low - a.high, a.low - b.high),
                      in_every_lane<Real>(Vector3<T>{}));
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Vector3<Real> greatest_steps(Corners<Real> const& a,
                                                                  Corners<Real> const& b) {
    return greater_of(b.high - a.low, a.high - b.low);
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Vector3<Real> or_other_way_round(Vector3<Real> const& direct,
                                                               Vector3<Real> const& other) const {
    Vector3<Real> const around = in_every_lane<Real>(periods) - other;
    return {backend::lesser(direct.x, around.x), backend::lesser(direct.y, around.y),
            backend::lesser(direct.z, around.z)};
  }
};

}  // namespace korral::detail
