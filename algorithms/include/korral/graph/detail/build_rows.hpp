// Builds CSR rows from edges, by a counting sort on their sources straight into the graph's arrays.
// A GPU with memory to spare sorts the arcs instead.
#pragma once

#include <korral/core/detail/sorting/counting_sort.hpp>
#include <korral/core/loops.hpp>
#include <korral/graph/csr.hpp>
#include <korral/graph/detail/sort_arcs.hpp>

namespace korral::graph::detail {

template <class Vertex, class Weight>
struct PlaceArc {
  ArcCandidates<Vertex, Weight> arcs;
  Vertex* neighbors;
  Weight* weights;

  void prefetch(Index place) const {
    backend::prefetch(neighbors + place);
    if constexpr (has_values<Weight>) backend::prefetch(weights + place);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index place) const {
    neighbors[place] = arcs.target(i);
    if constexpr (has_values<Weight>) weights[place] = arcs.weight(i);
  }
};

template <class Exec, class Offset>
KORRAL_HOLDS_LAMBDAS void clear_offsets(std::string const& label, Exec const& exec, Index vertices,
                                        Offset* offsets) {
  korral::parallel_for(label, exec, 0, vertices + 1, KOKKOS_LAMBDA(Index v) { offsets[v] = 0; });
}

template <class Exec, class Vertex, class Offset, class Weight, class Memory>
KORRAL_HOLDS_LAMBDAS void fill_rows(Exec const& exec,
                                    ArcCandidates<Vertex, Weight> const& candidates,
                                    RowArrays<Vertex, Offset, Weight, Memory> const& rows,
                                    Scratch<Exec> scratch) {
  std::string const name = from_edges_name;
  // A row's end holds its length, then its beginning, and is pushed on as the row is filled.
  Offset* const ends = rows.offsets.data() + 1;
  clear_offsets(name + "::clear", exec, rows.vertices(), rows.offsets.data());
  counting_sort(name + "::count", exec, candidates.size(), ends, candidates, PlaceNothing{});
  scan_indices<Offset>(
      name + "::offsets", exec, rows.vertices(), ReadArray<Offset>{ends}, Plus{},
      KOKKOS_LAMBDA(Index v, Offset before, Offset) { ends[v] = before; }, scratch);
  counting_sort(name + "::place", exec, candidates.size(), ends, candidates,
                PlaceArc<Vertex, Weight>{candidates, rows.neighbors.data(), rows.weights.data()});
}

/// `arcs` is the number of candidates that aren't left out. Of repeats, the lightest stays.
template <class Offset, class Exec, class Vertex, class Weight>
RowArrays<Vertex, Offset, Weight, typename Exec::memory_space> build_rows(
    Exec const& exec, Index vertices, Index arcs, ArcCandidates<Vertex, Weight> const& candidates,
    BuildOptions const& options, Scratch<Exec> scratch) {
  using Memory = typename Exec::memory_space;
  std::string const name = from_edges_name;
  if (std::cmp_greater(arcs, std::numeric_limits<Offset>::max())) {
    fail(name, arcs, " arcs, with their repeats, don't fit ", 8 * sizeof(Offset), "-bit offsets");
  }
  RowArrays<Vertex, Offset, Weight, Memory> rows{
      allocate<Kokkos::View<Offset*, Memory>>(name + "::offsets", exec, vertices + 1),
      allocate<Kokkos::View<Vertex*, Memory>>(name + "::neighbors", exec, arcs),
      {}};
  if constexpr (has_values<Weight>) {
    rows.weights = allocate<Kokkos::View<Weight*, Memory>>(name + "::weights", exec, arcs);
  }
  if constexpr (backend::uses_teams<Exec>) {
    double const needed = scratch_to_sort_an_arc<Weight>() * static_cast<double>(candidates.size());
    if (arcs > 0 && !options.frugal && backend::can_spare(exec, needed)) {
      sort_arcs(exec, candidates, rows, options.keep_repeats, scratch);
      return rows;
    }
  }
  fill_rows(exec, candidates, rows, scratch);
  order_rows(exec, rows, vertices, options.keep_repeats, scratch);
  return rows;
}

}  // namespace korral::graph::detail
