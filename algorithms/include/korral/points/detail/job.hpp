// The arguments of a decimation without the types of the caller's Views, so that it can come
// compiled.
#pragma once

#include <functional>
#include <vector>

#include <korral/points/detail/field_array.hpp>
#include <korral/points/detail/voxel_grid.hpp>

namespace korral::points::detail {

/// Those that weren't asked for have no data.
template <class T>
struct Outputs {
  Triples<T> points = {};
  Triples<std::int64_t> cells = {};
  std::vector<FieldArray> fields = {};
  Strided<Index> counts = {};
  Strided<Index> indices = {};
};

template <class T>
struct DecimateJob {
  Triples<T const> points;
  DecimateOptions options;
  std::vector<FieldArray> fields = {};
  bool wants_cells = false;
  bool wants_counts = false;
  bool wants_indices = false;
  /// Gives the room for a number of rows, once that number is known.
  std::function<Outputs<T>(Index)> outputs = {};
};

/// Writes a cell's integers, or its centre.
template <class T>
struct CellWriter {
  VoxelGrid<T> grid;
  Triples<T> centers;
  Triples<std::int64_t> cells;

  CellWriter(VoxelGrid<T> const& on, Outputs<T> const& out)
      : grid(on), centers(out.points), cells(out.cells) {}

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index row, Cell const& cell) const {
    if (cells.x.data != nullptr) return cells.set(row, cell);
    centers.set(row, static_cast<Vector3<T>>(grid.center(cell)));
  }
};

}  // namespace korral::points::detail
