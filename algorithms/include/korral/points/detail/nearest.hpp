// The point nearest each cell's centroid. Both points of a two-point cell are, and rounding would
// pick either. So distances are taken in integers, with the centroid in half steps, where that tie
// is exact and goes to the lower index.
#pragma once

#include <korral/points/detail/cell_groups.hpp>
#include <korral/points/detail/voxel_grid.hpp>

namespace korral::points::detail {

using FixedPoint = Vector3<std::int64_t>;

/// A point's offset from its cell's centre, in steps of about 2⁻²⁴ of the cell's longest side.
template <class T>
struct OffsetInCell {
  VoxelGrid<T> grid;
  double scale;

  OffsetInCell(VoxelGrid<T> const& on, VoxelSize const& voxel)
      : grid(on),
        scale(std::ldexp(1.0,
                         std::min(24 - std::ilogb(std::max({voxel.x, voxel.y, voxel.z})), 1023))) {}

  KOKKOS_FORCEINLINE_FUNCTION FixedPoint operator()(Vector3<T> const& p) const {
    Vector3<double> const offset = static_cast<Vector3<double>>(p) - grid.center(grid.cell(p));
    return {steps(offset.x), steps(offset.y), steps(offset.z)};
  }

 private:
  /// Where T is too coarse for the grid, a point can lie far outside its cell.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t steps(double offset) const {
    return floor_to_integer(Kokkos::clamp(offset * scale, -0x1p29, 0x1p29));
  }
};

/// Sums the cells' offsets. Then, if `picks`, calls pick(row, i) with each row's nearest point.
template <class Exec, class T, class Pick>
KORRAL_HOLDS_LAMBDAS void pick_nearest(Exec const& exec, CellGroups const& groups,
                                       Triples<T const> const& points,
                                       OffsetInCell<T> const& offset,
                                       PartialSums<FixedPoint> const& sums, bool picks,
                                       Pick const& pick, Scratch<Exec> scratch) {
  auto* const doubled_means = scratch.template take<Vector3<std::int32_t>>(exec, groups.count);
  sum_cells(
      "korral::points::decimate::centroids", exec, groups, sums, Terms::values,
      KOKKOS_LAMBDA(Index /*c*/, Index k) { return offset(points[groups.order[k]]); },
      KOKKOS_LAMBDA(Index c, FixedPoint const& sum) {
        doubled_means[c] = static_cast<Vector3<std::int32_t>>(sum * 2 / groups.size(c));
      },
      scratch);
  if (!picks) return;
  reduce_segments(
      "korral::points::decimate::nearest", exec, groups.count, groups.kept, StartOfCell{groups},
      Candidate{}, Min{},
      KOKKOS_LAMBDA(Index c, Index k) {
        if (groups.row(c) < 0) return Candidate{};
        Index const i = groups.order[k];
        auto const gap = static_cast<Vector3<std::uint64_t>>(
            offset(points[i]) * 2 - static_cast<FixedPoint>(doubled_means[c]));
        return Candidate{dot(gap, gap), i};
      },
      KOKKOS_LAMBDA(Index c, Candidate const& best) {
        if (groups.row(c) >= 0) pick(groups.row(c), best.index);
      },
      scratch);
}

}  // namespace korral::points::detail
