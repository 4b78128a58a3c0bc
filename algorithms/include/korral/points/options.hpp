// The options of voxel decimation, and the counts that it returns.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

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

/// The point that stands for a cell. The first two merge the fields of the cell's points, and the
/// others keep one point's untouched.
enum class Keep : std::uint8_t {
  centroid,
  center,
  first,    ///< The point with the lowest index.
  nearest,  ///< The point nearest the centroid, and the first of those on a tie.
};

/// The bounds belong to the box. They are rounded to the coordinates' type.
struct CropBox {
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  std::array<double, 3> low = {-unbounded, -unbounded, -unbounded};
  std::array<double, 3> high = {unbounded, unbounded, unbounded};
};

struct DecimateOptions {
  VoxelSize voxel = {};
  Grid grid = Grid::floor;
  Keep keep = Keep::centroid;
  std::array<double, 3> origin = {};
  Index min_count = 1;  ///< A cell with fewer points gives no row.
  CropBox crop = {};
};

struct LeftOut {
  Index dropped = 0;       ///< Points with a coordinate that is NaN or infinite.
  Index cropped = 0;       ///< Other points outside the crop box.
  Index sparse_cells = 0;  ///< Occupied cells with fewer points than `min_count`.
};

struct DecimateCounts : LeftOut {
  Index cells = 0;  ///< The number of rows written.
};

/// The output index of a point that was left out.
inline constexpr Index no_row = -1;

}  // namespace korral::points
