// A graph's rows, for kernels.
#pragma once

#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/graph/csr.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph {

/// One direction of a graph's arcs. Capture it by value in a kernel. The graph must outlive it.
template <class Vertex, class Offset>
struct Adjacency {
  Offset const* offsets;
  Vertex const* neighbors;

  KOKKOS_FORCEINLINE_FUNCTION Index begin(Index v) const { return static_cast<Index>(offsets[v]); }
  KOKKOS_FORCEINLINE_FUNCTION Index end(Index v) const { return begin(v + 1); }
  KOKKOS_FORCEINLINE_FUNCTION Index degree(Index v) const { return end(v) - begin(v); }

  /// How many arcs lead from v to u. The row must be sorted.
  KOKKOS_FUNCTION Index count(Index v, Index u) const {
    auto const first_from = [&](Index least) {
      return detail::partition_point(
          begin(v), end(v), [&](Index arc) { return static_cast<Index>(neighbors[arc]) < least; });
    };
    return first_from(u + 1) - first_from(u);
  }
};

template <class Vertex, class Offset, class Memory>
Adjacency<Vertex, Offset> out_arcs(Csr<Vertex, Offset, Memory> const& graph) {
  return {graph.offsets().data(), graph.neighbors().data()};
}

template <class Vertex, class Offset, class Memory>
Adjacency<Vertex, Offset> in_arcs(Csr<Vertex, Offset, Memory> const& graph) {
  return {graph.in_offsets().data(), graph.in_neighbors().data()};
}

}  // namespace korral::graph
