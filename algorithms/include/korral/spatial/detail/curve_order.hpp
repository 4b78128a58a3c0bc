// Sorts points along a Hilbert curve that is as fine as they need. One pass over a grid orders most
// inputs. Where more than a leaf's worth share a cell, as a far outlier causes, those points get a
// grid of their own, and so on.
#pragma once

#include <korral/core/detail/neighbors/packed_tree.hpp>
#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/spatial/detail/point_order.hpp>

namespace korral::spatial::detail {

/// A cubic grid over a box. It works in halves, so that no finite coordinates overflow.
struct CurveGrid {
  Vector3<double> half_low;
  double cells_per_half;
  double last_cell;

  template <class T>
  KOKKOS_FUNCTION static CurveGrid over(Box<T> const& box, int levels) {
    Vector3<double> const low = static_cast<Vector3<double>>(box.low) * 0.5;
    Vector3<double> const sides = static_cast<Vector3<double>>(box.high) * 0.5 - low;
    double const side = Kokkos::max(sides.x, Kokkos::max(sides.y, sides.z));
    auto const cells = static_cast<double>(1U << levels);
    constexpr double finest = Kokkos::Experimental::finite_max_v<double>;
    return {low, side > 0 ? Kokkos::min(cells / side, finest) : 0, cells - 1};
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION GridCell cell_of(Vector3<T> const& p) const {
    return {along(p.x, half_low.x), along(p.y, half_low.y), along(p.z, half_low.z)};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t along(double x, double least) const {
    double const place = (x * 0.5 - least) * cells_per_half;
    return static_cast<std::uint32_t>(
        static_cast<std::int32_t>(place < last_cell ? place : last_cell));  // NaN: the last.
  }
};

/// Points that have the same key, from `start` on.
template <class T>
struct TiedRun {
  Box<T> box;
  std::int32_t start = 0;

  friend KOKKOS_FUNCTION TiedRun operator+(TiedRun const& a, TiedRun const& b) {
    return {a.box + b.box, Kokkos::max(a.start, b.start)};
  }
};

/// Whether more than a leaf's worth of points have one key, though they differ.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS bool has_long_ties(Exec const& exec, IndexedPoint<T> const* points,
                                        Index finite, std::uint64_t const* keys,
                                        std::uint32_t const* order, Scratch<Exec> scratch) {
  if (finite <= fanout) return false;
  std::string const label = "korral::spatial::index::ties";
  auto* const found = scratch.template take<int>(exec, 1);
  reduce_indices(
      label, exec, finite - fanout, 0, Max{},
      KOKKOS_LAMBDA(Index i)->int {
        return keys[i] == keys[i + fanout] &&
               !(points[order[i]].position == points[order[i + 1]].position);
      },
      found, scratch);
  return read_back(label, exec, found) != 0;
}

/// Sorts each long run of equal keys along a curve through the run's own box.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void refine_ties(Exec const& exec, IndexedPoint<T> const* points, Index finite,
                                      DoubleBuffer<std::uint64_t>& keys,
                                      DoubleBuffer<std::uint32_t>& order, Scratch<Exec> scratch) {
  constexpr int levels = 11;  // With a run's start, 64 bits.
  std::string const label = "korral::spatial::index::refine";
  std::uint64_t* const key = keys.current;
  std::uint32_t const* const point = order.current;
  auto* const starts = scratch.template take<std::int32_t>(exec, finite);
  // No two long runs start in the same leaf.
  auto* const grids = scratch.template take<CurveGrid>(exec, ceil_div(finite, fanout));
  auto const is_long = KOKKOS_LAMBDA(Index start)->bool {
    return start + fanout < finite && key[start] == key[start + fanout];
  };
  using Item = SegmentedValue<TiedRun<T>>;
  scan_indices<Item>(
      label, exec, finite,
      KOKKOS_LAMBDA(Index i)->Item {
        Vector3<T> const p = points[point[i]].position;
        bool const opens = i == 0 || key[i] != key[i - 1];
        return {{{p, p}, opens ? static_cast<std::int32_t>(i) : 0}, opens};
      },
      SegmentedOp<Plus>{},
      KOKKOS_LAMBDA(Index i, Item const&, Item const& through) {
        std::int32_t const start = through.value.start;
        starts[i] = start;
        if (i - start >= fanout && (i + 1 == finite || key[i + 1] != key[i]))
          grids[start / fanout] = CurveGrid::over(through.value.box, levels);
      },
      scratch);

  std::uint64_t* const finer = keys.spare;
  write_hilbert_keys(
      label, exec, finite, levels,
      KOKKOS_LAMBDA(Index i)->GridCell {
        if (!is_long(starts[i])) return {};
        return grids[starts[i] / fanout].cell_of(points[point[i]].position);
      },
      finer, order.spare);
  backend::for_each_index(
      label, exec, finite, KOKKOS_LAMBDA(Index i) {
        key[i] = static_cast<std::uint64_t>(starts[i]) << 3 * levels | finer[i];
      });
  radix_sort(label, exec, finite, {0, 3 * levels + bits_for(finite)}, scratch, keys, order);
}

/// Fills `store` with the points along the curve, and then those that aren't finite.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void store_along_curve(Exec const& exec, PackedPoints<T> const& packed,
                                            PointStoreFor<T, Exec> const& store,
                                            Scratch<Exec> scratch) {
  constexpr int most_refinements = 32;  // The order is only a matter of speed.
  std::string const label = "korral::spatial::index::curve";
  IndexedPoint<T> const* const points = packed.points;
  Index const count = packed.count;
  Index const finite = packed.extent.finite;
  int const levels = count > (1 << 25) ? 15 : 13;
  auto keys = take_double_buffer<std::uint64_t>(exec, count, scratch);
  auto order = take_double_buffer<std::uint32_t>(exec, count, scratch);
  CurveGrid const grid = CurveGrid::over(packed.extent.box, levels);
  std::uint64_t* const key = keys.current;
  write_hilbert_keys(
      label, exec, count, levels,
      KOKKOS_LAMBDA(Index i)->GridCell { return grid.cell_of(points[i].position); }, key,
      order.current);
  if (finite < count) {
    backend::for_each_index(
        label, exec, count, KOKKOS_LAMBDA(Index i) {
          if (Kokkos::isnan(points[i].position.x)) key[i] = std::uint64_t{1} << 3 * levels;
        });
  }
  radix_sort(label, exec, count, {0, 3 * levels + (finite < count ? 1 : 0)}, scratch, keys, order);

  std::uint32_t const* const rest = order.current;
  for (int round = 0; round < most_refinements &&
                      has_long_ties(exec, points, finite, keys.current, order.current, scratch);
       ++round) {
    if (round == 0) {  // Either buffer may end up with the result, so both get the tail.
      std::uint32_t* const copy = order.spare;
      backend::for_each_index(
          label, exec, count - finite,
          KOKKOS_LAMBDA(Index i) { copy[finite + i] = rest[finite + i]; });
    }
    refine_ties(exec, points, finite, keys, order, scratch);
  }
  store_in_order(exec, packed, order.current, store);
}

}  // namespace korral::spatial::detail
