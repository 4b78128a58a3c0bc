// Axis-aligned bounding boxes, for trees and domain decomposition.
#pragma once

#include <korral/core/functional.hpp>
#include <korral/core/vector3.hpp>
#include <korral/spatial/detail/hilbert.hpp>

#include <Kokkos_Core.hpp>

namespace korral::spatial::detail {

/// The sum of two boxes is the box round both. It starts empty.
template <class T>
struct Box {
  static constexpr T far = Kokkos::Experimental::infinity_v<T>;

  Vector3<T> low{far, far, far};
  Vector3<T> high{-far, -far, -far};

  friend KOKKOS_FUNCTION Box operator+(Box const& a, Box const& b) {
    return {{Min{}(a.low.x, b.low.x), Min{}(a.low.y, b.low.y), Min{}(a.low.z, b.low.z)},
            {Max{}(a.high.x, b.high.x), Max{}(a.high.y, b.high.y), Max{}(a.high.z, b.high.z)}};
  }

  KOKKOS_FUNCTION bool is_empty() const { return low.x > high.x; }

  /// The point of the box that is nearest `p`.
  KOKKOS_FUNCTION Vector3<T> nearest(Vector3<T> const& p) const {
    return {Min{}(Max{}(p.x, low.x), high.x), Min{}(Max{}(p.y, low.y), high.y),
            Min{}(Max{}(p.z, low.z), high.z)};
  }

  KOKKOS_FUNCTION T longest_side() const {
    return Max{}(high.x - low.x, Max{}(high.y - low.y, high.z - low.z));
  }

  /// The cell of a point of the box, in a cube that starts at its low corner.
  KOKKOS_FUNCTION GridCell cell_of(Vector3<T> const& point, int levels) const {
    double const side = longest_side();
    if (!(side > 0)) return {};
    auto const cells = static_cast<double>(1U << levels);
    auto const cell = [&](double x, double least) {
      return static_cast<std::uint32_t>(Min{}((x - least) / side * cells, cells - 1));
    };
    return {cell(point.x, low.x), cell(point.y, low.y), cell(point.z, low.z)};
  }
};

}  // namespace korral::spatial::detail
