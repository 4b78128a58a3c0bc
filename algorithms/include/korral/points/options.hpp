#pragma once

#include <array>
#include <cstdint>

#include <korral/core/index.hpp>

namespace korral::points {

/// A cell's size: one number for cubes, or one for each axis.
struct VoxelSize {
  // NOLINTNEXTLINE(google-explicit-constructor): so that users can write `.voxel = 0.01`
  constexpr VoxelSize(double side = 0) : x(side), y(side), z(side) {}
  constexpr VoxelSize(double size_x, double size_y, double size_z)
      : x(size_x), y(size_y), z(size_z) {}

  double x;
  double y;
  double z;
};

/// How a coordinate x of type T finds its cell, for a size h and an origin o.
enum class Grid : std::uint8_t {
  floor,  ///< floor((x - o) * (T(1) / T(h))), as in PCL. The centre is o + (cell + 1/2) h.
  round,  ///< round((x - o) / T(h)), halves away from zero. The centre is o + cell h.
};

/// The point that stands for a cell.
enum class Keep : std::uint8_t { centroid, center };

struct DecimateOptions {
  VoxelSize voxel = {};
  Grid grid = Grid::floor;
  Keep keep = Keep::centroid;
  std::array<double, 3> origin = {};
};

struct DecimateCounts {
  Index cells = 0;    ///< The occupied cells, which is the number of rows written.
  Index dropped = 0;  ///< The points left out because a coordinate was NaN or infinite.
};

}  // namespace korral::points
