// Centroids of float points alone, summed in tables. The sums are in fixed point, so that their
// order doesn't matter.
#pragma once

#include <korral/core/detail/hash_reduction/sum_by_key.hpp>
#include <korral/points/detail/cell_keys.hpp>
#include <korral/points/detail/job.hpp>

namespace korral::points::detail {

struct CentroidProblem {
  using Item = Vector3<float>;

  Index count;
  Index keys;
  KeyedCloud<float> cloud;
  Item scale;  ///< Powers of two.
  Vector3<double> unit;

  KOKKOS_FORCEINLINE_FUNCTION Item item(Index i) const { return cloud.points[i]; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t key(Item const& p) const {
    return static_cast<std::uint32_t>(cloud.key(p));
  }
  KOKKOS_FORCEINLINE_FUNCTION Vector3<std::int64_t> value(Item const& p) const {
    return static_cast<Vector3<std::int64_t>>(Item{p.x * scale.x, p.y * scale.y, p.z * scale.z});
  }
  KOKKOS_FORCEINLINE_FUNCTION Item result(KeyTotal const& total) const {
    auto const mean = static_cast<Vector3<double>>(total.sum) / static_cast<double>(total.count);
    return static_cast<Item>(Vector3<double>{mean.x * unit.x, mean.y * unit.y, mean.z * unit.z});
  }
};

/// Returns how many cells there are; or nothing, if a sort would be faster or more exact.
template <class Exec>
std::optional<Index> write_table_centroids(Exec const& exec, KeyedCloud<float> const& cloud,
                                           DecimateJob<float> const& job, Scratch<Exec> scratch) {
  if (cloud.packing.end >> 32 != 0) return {};
  auto const& [low, high] = cloud.bounds.box;
  // The finest unit with which all the points in one cell don't overflow.
  auto const unit_for = [bits = 62 - bits_for(cloud.bounds.kept)](float least, float most) {
    return std::ldexp(1.0, std::ilogb(std::max({-least, most, 0x1p-60F})) + 1 - bits);
  };
  Vector3<double> const unit{unit_for(low.x, high.x), unit_for(low.y, high.y),
                             unit_for(low.z, high.z)};
  VoxelSize const& voxel = job.options.voxel;
  if (std::max({unit.x / voxel.x, unit.y / voxel.y, unit.z / voxel.z}) > 0x1p-24) return {};
  CentroidProblem const problem{
      cloud.points.size(), static_cast<Index>(cloud.packing.end), cloud,
      static_cast<Vector3<float>>(Vector3<double>{1 / unit.x, 1 / unit.y, 1 / unit.z}), unit};
  return sum_by_key("korral::points::decimate::centroids", exec, problem,
                    std::function([&](Index rows) { return job.outputs(rows).points; }), scratch);
}

}  // namespace korral::points::detail
