// Finds a point's voxel cell, and a cell's centre.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <korral/core/coordinates.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/points/detail/namespace.hpp>
#include <korral/points/options.hpp>

namespace korral::points::detail {

inline constexpr char const* decimate_name = "korral::points::decimate";

using Cell = Vector3<std::int64_t>;

template <class T>
class GridAxis {
 public:
  GridAxis(Grid grid, double size, double origin)
      : rounds_(grid == Grid::round),
        origin_(static_cast<T>(origin)),
        factor_(rounds_ ? static_cast<T>(size) : T(1) / static_cast<T>(size)),
        exact_origin_(origin),
        exact_size_(size) {
    if (!(size > 0) || std::isinf(size)) {
      fail(decimate_name, "the voxel size is ", size, ", but must be positive and finite");
    }
    if (!std::isnormal(factor_)) {
      fail(decimate_name, "the voxel size ", size, " is beyond the range of the coordinates' type");
    }
    if (!std::isfinite(origin_)) fail(decimate_name, "the origin ", origin, " is not finite");
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t locate(T x) const {
    T const cells = in_cells(x);
    if (!rounds_) return floor_to_integer(cells);
    // The same as round(), which is a library call on CPUs.
    constexpr T just_under_half = T(0.5) - Kokkos::Experimental::epsilon_v<T> / 4;
    return static_cast<std::int64_t>(cells + Kokkos::copysign(just_under_half, cells));
  }

  std::int64_t checked_cell(T x) const {
    T const cells = in_cells(x);
    if (!(cells >= T(-0x1p63) && cells < T(0x1p63))) {
      fail(decimate_name, "the coordinate ", x, " lies in cell ", cells, " of size ", exact_size_,
           ", past the range of int64");
    }
    return locate(x);
  }

  /// An explicit fma rounds alike on every backend.
  KOKKOS_FORCEINLINE_FUNCTION double center(std::int64_t cell) const {
    return Kokkos::fma(static_cast<double>(cell) + (rounds_ ? 0.0 : 0.5), exact_size_,
                       exact_origin_);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION T in_cells(T x) const {
    return rounds_ ? (x - origin_) / factor_ : (x - origin_) * factor_;
  }

  bool rounds_;
  T origin_;
  T factor_;
  double exact_origin_;
  double exact_size_;
};

template <class T>
struct VoxelGrid {
  GridAxis<T> x;
  GridAxis<T> y;
  GridAxis<T> z;

  explicit VoxelGrid(DecimateOptions const& options)
      : x(options.grid, options.voxel.x, options.origin[0]),
        y(options.grid, options.voxel.y, options.origin[1]),
        z(options.grid, options.voxel.z, options.origin[2]) {}

  KOKKOS_FORCEINLINE_FUNCTION Cell cell(Vector3<T> const& p) const {
    return {x.locate(p.x), y.locate(p.y), z.locate(p.z)};
  }
  Cell checked_cell(Vector3<T> const& p) const {
    return {x.checked_cell(p.x), y.checked_cell(p.y), z.checked_cell(p.z)};
  }
  KOKKOS_FORCEINLINE_FUNCTION Vector3<double> center(Cell const& cell) const {
    return {x.center(cell.x), y.center(cell.y), z.center(cell.z)};
  }
};

/// The points that count: those in the crop box, which is finite.
template <class T>
struct KeptBox {
  Vector3<T> low;
  Vector3<T> high;

  explicit KeptBox(CropBox const& crop) : low(finite(crop.low)), high(finite(crop.high)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (crop.low[axis] <= crop.high[axis]) continue;
      fail(decimate_name, "the crop box runs from ", crop.low[axis], " to ", crop.high[axis],
           " along ", "xyz"[axis], ", but its low end must come first");
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool contains(Vector3<T> const& p) const {
    return p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y && p.z >= low.z &&
           p.z <= high.z;
  }

 private:
  static Vector3<T> finite(std::array<double, 3> const& corner) {
    constexpr double most = std::numeric_limits<T>::max();
    auto const along = [&](int axis) {
      return static_cast<T>(std::clamp(corner[axis], -most, most));
    };
    return {along(0), along(1), along(2)};
  }
};

}  // namespace korral::points::detail
