// Sorts each row of a graph and squeezes its repeats out, in place, so that the scratch memory is a
// small part of the graph's.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sorting/sort_segments.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph::detail {

/// The first `size` entries: a copy if that frees much memory, and otherwise the same array.
template <class Exec, class View>
KORRAL_HOLDS_LAMBDAS View shortened(Exec const& exec, View const& view, Index size) {
  View front = Kokkos::subview(view, std::pair<Index, Index>(0, size));
  if (8 * front.size() >= 7 * view.size()) return front;
  auto const copy = allocate<View>(view.label(), exec, size);
  korral::parallel_for(
      "korral::graph::from_edges::shorten", exec, 0, size,
      KOKKOS_LAMBDA(Index i) { copy(i) = front(i); });
  exec.fence("korral::graph::from_edges::shorten");
  return copy;
}

template <class Vertex, class Offset, class Weight, class Memory>
struct RowArrays {
  Kokkos::View<Offset*, Memory> offsets;
  Kokkos::View<Vertex*, Memory> neighbors;
  Kokkos::View<Weight*, Memory> weights;  ///< Empty if Weight is NoValue.

  Index vertices() const { return static_cast<Index>(offsets.size()) - 1; }
  Index arcs() const { return static_cast<Index>(neighbors.size()); }

  template <class Exec>
  void shorten(Exec const& exec, Index kept) {
    neighbors = shortened(exec, neighbors, kept);
    if constexpr (has_values<Weight>) weights = shortened(exec, weights, kept);
  }
};

/// Moves the arcs that aren't duplicate_mark to the front, a slab at a time.
template <class Exec, class Vertex, class Weight>
KORRAL_HOLDS_LAMBDAS void compact_arcs(Exec const& exec, Index arcs, Vertex* neighbors,
                                       Weight* weights, Scratch<Exec> scratch) {
  std::string const label = "korral::graph::from_edges::compact_arcs";
  Index const batch = std::max(arcs / 32, std::min<Index>(arcs, 1 << 17));
  auto* const staged = scratch.template take<Vertex>(exec, batch);
  auto* const staged_weights = scratch.template take<Weight>(exec, has_values<Weight> ? batch : 0);
  for (Index first = 0, kept = 0; first < arcs; first += batch) {
    Index const count = select_indices(
        label, exec, std::min(batch, arcs - first),
        KOKKOS_LAMBDA(Index k) { return neighbors[first + k] != duplicate_mark<Vertex>; },
        KOKKOS_LAMBDA(Index k, Index rank) {
          staged[rank] = neighbors[first + k];
          copy_value(staged_weights, rank, weights, first + k);
        },
        scratch);
    korral::parallel_for(
        label, exec, 0, count, KOKKOS_LAMBDA(Index k) {
          neighbors[kept + k] = staged[k];
          copy_value(weights, kept + k, staged_weights, k);
        });
    kept += count;
  }
}

template <class Exec, class Vertex, class Offset, class Weight, class Memory>
KORRAL_HOLDS_LAMBDAS void drop_duplicates(Exec const& exec,
                                          RowArrays<Vertex, Offset, Weight, Memory>& rows,
                                          Scratch<Exec> scratch) {
  std::string const label = "korral::graph::from_edges::drop_repeats";
  Vertex const* const neighbors = rows.neighbors.data();
  Index const kept = korral::transform_reduce(
      label, exec, 0, rows.arcs(),
      KOKKOS_LAMBDA(Index arc) { return neighbors[arc] != duplicate_mark<Vertex>; }, scratch);
  if (kept == rows.arcs()) return;

  Offset* const offsets = rows.offsets.data();
  auto* const degrees = scratch.template take<std::uint32_t>(exec, rows.vertices());
  reduce_segments(
      label, exec, rows.vertices(), rows.arcs(), ReadArray<Offset>{offsets}, std::uint32_t{0},
      Plus{},
      KOKKOS_LAMBDA(Index, Index arc) {
        return neighbors[arc] != duplicate_mark<Vertex> ? 1U : 0U;
      },
      WriteArray<std::uint32_t>{degrees}, scratch);
  scan_indices<Offset>(
      label, exec, rows.vertices(), ReadArray<std::uint32_t>{degrees}, Plus{},
      KOKKOS_LAMBDA(Index v, Offset, Offset through) { offsets[v + 1] = through; }, scratch);
  compact_arcs(exec, rows.arcs(), rows.neighbors.data(), rows.weights.data(), scratch);
  rows.shorten(exec, kept);
}

/// Sorts each row, whose neighbours are below `bound`, and drops its repeats unless they are kept.
template <class Exec, class Vertex, class Offset, class Weight, class Memory>
void order_rows(Exec const& exec, RowArrays<Vertex, Offset, Weight, Memory>& rows, Index bound,
                bool keep_repeats, Scratch<Exec> scratch) {
  int const bits = bits_for(bound);
  sort_segments(
      "korral::graph::from_edges::sort", exec,
      SegmentedItems<Offset, Vertex, Weight>{rows.vertices(), rows.arcs(), rows.offsets.data(),
                                             bits, rows.neighbors.data(), rows.weights.data()},
      !keep_repeats, scratch);
  if (!keep_repeats) drop_duplicates(exec, rows, scratch);
}

#define KORRAL_IMPL_ORDER_ROWS                                                                     \
  template void order_rows(                                                                        \
      DefaultExecutionSpace const&,                                                                \
      RowArrays<std::int32_t, std::int64_t, NoValue, DefaultExecutionSpace::memory_space>&, Index, \
      bool, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_ORDER_ROWS;

}  // namespace korral::graph::detail
