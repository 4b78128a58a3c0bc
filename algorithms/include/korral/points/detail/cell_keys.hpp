// Packs a point's cell into a sort key of as few bits as the cloud's bounding box allows.
#pragma once

#include <korral/core/transform_reduce.hpp>
#include <korral/points/detail/voxel_grid.hpp>
#include <korral/spatial/detail/box.hpp>

namespace korral::points::detail {

using spatial::detail::Box;

/// The box round the points that are kept, and their number.
template <class T>
struct Bounds {
  Box<T> box;
  Index kept = 0;
  Index cropped = 0;

  friend KOKKOS_FORCEINLINE_FUNCTION Bounds operator+(Bounds const& a, Bounds const& b) {
    return {a.box + b.box, a.kept + b.kept, a.cropped + b.cropped};
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Bounds<T> find_bounds(Exec const& exec, Triples<T const> const& points,
                                           KeptBox<T> const& box, Scratch<Exec> scratch) {
  return korral::transform_reduce(
      "korral::points::decimate::bounds", exec, 0, points.size(),
      KOKKOS_LAMBDA(Index i) {
        Vector3<T> const p = points[i];
        if (box.contains(p)) return Bounds<T>{{p, p}, 1, 0};
        Bounds<T> none;
        none.cropped = is_finite(p) ? 1 : 0;
        return none;
      },
      scratch);
}

/// Packs cells, counted from the lowest, with x in the top bits: keys then sort as cells do.
struct CellPacking {
  using Steps = Vector3<std::uint64_t>;

  Steps lowest;
  Vector3<int> bits;
  std::uint64_t end = 0;  ///< Past every key, or 0 if the cells don't fit one.

  CellPacking() = default;
  CellPacking(Cell const& low, Cell const& high) : lowest(static_cast<Steps>(low)) {
    Steps const span = steps(high);
    bits = {bits_for(span.x), bits_for(span.y), bits_for(span.z)};
    if (bits.x + bits.y + bits.z < 64) end = pack(high) + 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION Steps steps(Cell const& cell) const {
    return static_cast<Steps>(cell) - lowest;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t pack(Cell const& cell) const {
    Steps const s = steps(cell);
    return (s.x << bits.y | s.y) << bits.z | s.z;
  }
  KOKKOS_FORCEINLINE_FUNCTION Cell unpack(std::uint64_t key) const {
    return static_cast<Cell>(lowest + Steps{key >> (bits.y + bits.z),
                                            key >> bits.z & low_bits(bits.y),
                                            key & low_bits(bits.z)});
  }
};

template <class T>
struct KeyedCloud {
  Triples<T const> points;
  VoxelGrid<T> grid;
  KeptBox<T> box;
  Bounds<T> bounds;
  CellPacking packing;

  /// Throws for a bad option, or a cell past int64. Fences `exec`.
  template <class Exec>
  KeyedCloud(Exec const& exec, Triples<T const> const& cloud, DecimateOptions const& options,
             Scratch<Exec> scratch)
      : points(cloud),
        grid(options),
        box(options.crop),
        bounds(find_bounds(exec, cloud, box, scratch)) {
    if (options.min_count < 0) {
      fail(decimate_name, "min_count is ", options.min_count, ", but must not be negative");
    }
    // A cell never falls as its coordinate rises, so the corners' cells bound all the others.
    if (bounds.kept > 0)
      packing = {grid.checked_cell(bounds.box.low), grid.checked_cell(bounds.box.high)};
  }

  LeftOut left_out() const {
    return {points.size() - bounds.kept - bounds.cropped, bounds.cropped, 0};
  }

  bool has_keys() const { return packing.end != 0; }
  int key_bits() const { return bits_for(packing.end - (bounds.kept == points.size() ? 1 : 0)); }

  /// A point that isn't kept gets `packing.end`, and so sorts past every cell.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t key(Vector3<T> const& p) const {
    return bounds.kept == points.size() || box.contains(p) ? packing.pack(grid.cell(p))
                                                           : packing.end;
  }
};

}  // namespace korral::points::detail
