// The arcs that a list of edges stands for.
#pragma once

#include <korral/core/detail/sorting/radix_sort_common.hpp>
#include <korral/graph/detail/edge_columns.hpp>

namespace korral::graph::detail {

/// An undirected edge is two candidates for an arc, but a loop only one.
template <class Vertex, class Weight>
struct ArcCandidates {
  EdgeColumns<Vertex> edges;
  Strided<Weight const> weights;
  int both_ways;  ///< 1 or 0.
  bool keep_loops;

  Index size() const { return edges.from.size << both_ways; }

  /// The arc's source, or -1 if it is left out.
  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index i) const {
    Vertex const from = edges.from[i >> both_ways];
    Vertex const to = edges.to[i >> both_ways];
    bool const backward = (i & both_ways) != 0;
    if (from == to && (backward || !keep_loops)) return -1;
    return static_cast<Index>(backward ? to : from);
  }

  KOKKOS_FORCEINLINE_FUNCTION Vertex target(Index i) const {
    return (i & both_ways) != 0 ? edges.from[i >> both_ways] : edges.to[i >> both_ways];
  }

  /// Adding 0 turns -0 into 0, so that equal weights are the same bits in any order.
  KOKKOS_FORCEINLINE_FUNCTION Weight weight([[maybe_unused]] Index i) const {
    if constexpr (has_values<Weight>) {
      return static_cast<Weight>(weights[i >> both_ways] + Weight{0});
    } else {
      return {};
    }
  }
};

}  // namespace korral::graph::detail
