// A cell list: points sorted by their cell in a grid, with x running fastest. The cells that a
// sphere touches then hold a few runs of consecutive points, one for each row.
#pragma once

#include <korral/core/detail/neighbors/metric.hpp>
#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

struct GridAxis {
  double origin = 0;
  double cells_per_length = 0;
  int cells = 1;
  bool is_periodic = false;

  /// `count` cells from `first` on, which may wrap past the last.
  struct Range {
    int first;
    int count;
  };

  KOKKOS_FORCEINLINE_FUNCTION int cell_of(double x) const { return cell_within(x, 0, cells - 1); }

  KOKKOS_FORCEINLINE_FUNCTION Range cells_near(double x, double radius) const {
    int const beyond = is_periodic ? cells : 0;
    int const first = cell_within(x - radius, -beyond, cells - 1);
    int const count = cell_within(x + radius, 0, cells - 1 + beyond) - first + 1;
    if (count >= cells) return {0, cells};
    return {wrapped(first + cells), count};
  }

  KOKKOS_FORCEINLINE_FUNCTION int wrapped(int cell) const {
    return cell < cells ? cell : cell - cells;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION int cell_within(double x, int least, int most) const {
    double const place = (x - origin) * cells_per_length;
    return static_cast<int>(
        floor_to_integer(backend::lesser<double>(backend::greater<double>(place, least), most)));
  }
};

struct CellGrid {
  GridAxis x;
  GridAxis y;
  GridAxis z;
  double side = 0;   ///< Of a cell, along y and z, at the least.
  double slack = 0;  ///< More than a difference of two coordinates can lose to rounding.

  KOKKOS_FUNCTION int cells() const { return x.cells * y.cells * z.cells; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION int cell_of(Vector3<T> const& p) const {
    return (z.cell_of(p.z) * y.cells + y.cell_of(p.y)) * x.cells + x.cell_of(p.x);
  }

  /// How far off a point may be, whose rounded distance is `radius`.
  KOKKOS_FORCEINLINE_FUNCTION double widened(double radius) const {
    return radius * (1 + 1e-6) + slack;
  }
};

struct CellList {
  CellGrid grid;
  std::int32_t const* starts = nullptr;  ///< Each cell's first slot, and a closing entry.

  /// Calls visit(begin, end) for runs of slots that hold every point within reach, each once.
  template <class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(Vector3<T> const& p, T radius_squared,
                                                Visit const& visit) const {
    double const radius = grid.widened(Kokkos::sqrt(radius_squared));
    GridAxis::Range const xs = grid.x.cells_near(p.x, radius);
    GridAxis::Range const ys = grid.y.cells_near(p.y, radius);
    GridAxis::Range const zs = grid.z.cells_near(p.z, radius);
    // A range that wraps along x takes a second pass, for the rows' starts.
    for (int first = xs.first, end = xs.first + xs.count; end > 0; first = 0, end -= grid.x.cells) {
      int const last = Kokkos::min(end, grid.x.cells);
      KORRAL_UNROLL(1)
      for (int k = 0; k < zs.count; ++k) {
        int const plane = grid.z.wrapped(zs.first + k) * grid.y.cells;
        KORRAL_UNROLL(1)
        for (int j = 0; j < ys.count; ++j) {
          int const row = (plane + grid.y.wrapped(ys.first + j)) * grid.x.cells;
          visit(starts[row + first], starts[row + last]);
        }
      }
    }
  }
};

}  // namespace korral::detail
