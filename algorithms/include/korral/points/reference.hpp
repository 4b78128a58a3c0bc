// A plain serial decimation, to check the fast one against.
#pragma once

#include <array>
#include <cmath>
#include <map>
#include <vector>

#include <korral/points/options.hpp>

namespace korral::points::reference {

struct Voxel {
  std::array<std::int64_t, 3> cell;
  std::array<double, 3> center;
  std::array<double, 3> centroid;
};

/// The occupied cells in ascending order. `xyz` holds x, y and z of each point in turn.
template <class T>
std::vector<Voxel> decimate(std::vector<T> const& xyz, DecimateOptions const& options) {
  struct Total {
    std::array<long double, 3> sum{};
    Index count = 0;
  };
  std::array const size{options.voxel.x, options.voxel.y, options.voxel.z};
  bool const rounds = options.grid == Grid::round;
  std::map<std::array<std::int64_t, 3>, Total> totals;
  for (std::size_t i = 0; i < xyz.size(); i += 3) {
    if (!std::isfinite(xyz[i]) || !std::isfinite(xyz[i + 1]) || !std::isfinite(xyz[i + 2]))
      continue;
    std::array<std::int64_t, 3> cell{};
    for (int a = 0; a < 3; ++a) {
      T const x = xyz[i + a] - static_cast<T>(options.origin[a]);
      auto const h = static_cast<T>(size[a]);
      cell[a] = static_cast<std::int64_t>(rounds ? std::round(x / h) : std::floor(x * (T(1) / h)));
    }
    Total& total = totals[cell];
    for (int a = 0; a < 3; ++a) total.sum[a] += xyz[i + a];
    ++total.count;
  }

  std::vector<Voxel> voxels;
  for (auto const& [cell, total] : totals) {
    Voxel& voxel = voxels.emplace_back(Voxel{cell, {}, {}});
    for (int a = 0; a < 3; ++a) {
      voxel.center[a] = static_cast<double>(
          options.origin[a] + (static_cast<long double>(cell[a]) + (rounds ? 0 : 0.5)) * size[a]);
      voxel.centroid[a] = static_cast<double>(total.sum[a] / static_cast<long double>(total.count));
    }
  }
  return voxels;
}

}  // namespace korral::points::reference
