// Builds a CSR graph, with or without weights, from a user's list of edges.
#pragma once

#include <korral/graph/adjacency.hpp>
#include <korral/graph/detail/build_rows.hpp>

namespace korral::graph {

/// A graph, and a weight for each of its arcs, in the order of `graph.neighbors()`.
template <class Graph, class Weight>
struct Weighted {
  Graph graph;
  Kokkos::View<Weight*, typename Graph::memory_space> weights;
};

}  // namespace korral::graph

namespace korral::graph::detail {

/// The number of vertices that have a loop, in a graph with sorted rows.
template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS Index count_looped(Exec const& exec, Graph const& graph,
                                        Scratch<Exec> scratch) {
  auto const out = out_arcs(graph);
  return korral::transform_reduce(
      "korral::graph::from_edges::count_loops", exec, 0, graph.num_vertices(),
      KOKKOS_LAMBDA(Index v) { return out.count(v, v) > 0; }, scratch);
}

/// A repeat of an undirected edge is two arcs, but of a loop only one.
inline DroppedEdges dropped_edges(bool symmetric, Index loops, Index kept_loops,
                                  Index repeated_arcs, Index repeated_loops) {
  return {loops - kept_loops, symmetric ? (repeated_arcs + repeated_loops) / 2 : repeated_arcs};
}

template <class Exec, class Weight>
KORRAL_HOLDS_LAMBDAS void refuse_nans(Exec const& exec, Strided<Weight const> const& weights,
                                      Scratch<Exec> scratch) {
  Index const first = korral::transform_reduce(
      "korral::graph::from_edges::check_weights", exec, 0, weights.size, weights.size, Min{},
      KOKKOS_LAMBDA(Index e) { return Kokkos::isnan(weights[e]) ? e : weights.size; }, scratch);
  if (first < weights.size) fail(from_edges_name, "the weight of edge ", first, " is NaN");
}

template <class Offset, class Exec, class Vertex, class Weight>
Weighted<Csr<Vertex, Offset, typename Exec::memory_space>, Weight> build_csr(
    Exec const& exec, Index vertices, EdgeColumns<Vertex> const& edges,
    Strided<Weight const> const& weights, Direction direction, BuildOptions const& options,
    Scratch<Exec> scratch) {
  auto const most = std::min<std::uint64_t>(std::numeric_limits<Vertex>::max(), low_bits(32));
  if (vertices < 0 || std::cmp_greater(vertices, most)) {
    fail(from_edges_name, "the number of vertices is ", vertices, ", outside [0, ", most, "]");
  }
  if constexpr (std::is_floating_point_v<Weight>) refuse_nans(exec, weights, scratch);
  Index const loops = check_edges(exec, vertices, edges, scratch);
  bool const symmetric = direction == graph::undirected;
  bool const keep_loops = options.keep_self_loops;
  Index const kept_loops = keep_loops ? loops : 0;
  Index const arcs = (edges.from.size - loops) * (symmetric ? 2 : 1) + kept_loops;

  auto const rows = build_rows<Offset>(
      exec, vertices, arcs,
      ArcCandidates<Vertex, Weight>{edges, weights, symmetric ? 1 : 0, keep_loops}, options,
      scratch);
  Csr<Vertex, Offset, typename Exec::memory_space> built(
      rows.offsets, rows.neighbors,
      {.symmetric = symmetric, .sorted = true, .simple = kept_loops == 0 && !options.keep_repeats});
  if (options.dropped != nullptr) {
    bool const counts_loops = symmetric && keep_loops && arcs > built.num_arcs();
    *options.dropped = dropped_edges(symmetric, loops, kept_loops, arcs - built.num_arcs(),
                                     counts_loops ? loops - count_looped(exec, built, scratch) : 0);
  }
  if (!symmetric && options.with_transpose) {
    auto const reversed = build_rows<Offset>(
        exec, vertices, arcs,
        ArcCandidates<Vertex, NoValue>{{edges.to, edges.from}, {}, 0, keep_loops}, options,
        scratch);
    built = built.with_transpose({reversed.offsets, reversed.neighbors});
  }
  exec.fence(from_edges_name);
  return {built, rows.weights};
}

#define KORRAL_IMPL_BUILD_CSR(Weight)                                        \
  template Weighted<Csr<>, Weight> build_csr<std::int64_t>(                  \
      DefaultExecutionSpace const&, Index, EdgeColumns<std::int32_t> const&, \
      Strided<Weight const> const&, Direction, BuildOptions const&,          \
      Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_BUILD_CSR(NoValue);
extern KORRAL_IMPL_BUILD_CSR(float);
extern KORRAL_IMPL_BUILD_CSR(double);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Builds a graph with sorted rows from an M×2 View of edges, or `Edges{from, to}`. Throws if an
/// edge names a vertex outside [0, num_vertices). Takes up to 2^32 - 1 vertices. Fences `exec`.
template <class Offset = std::int64_t, class Exec, class EdgeViews>
Csr<typename EdgeViews::non_const_value_type, Offset, typename Exec::memory_space> from_edges(
    Exec const& exec, Index num_vertices, EdgeViews const& edges, Direction direction,
    BuildOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputEdges<Exec, EdgeViews>>) {
    return detail::build_csr<Offset>(
               exec, num_vertices, detail::edge_columns<Exec>(detail::from_edges_name, edges),
               detail::Strided<detail::NoValue const>{}, direction, options, workspace)
        .graph;
  } else {
    return {};
  }
}

/// The same, with a weight for each edge. Of repeated edges the lightest stays, or, if all are
/// kept, comes first. Throws if a weight is NaN.
template <class Offset = std::int64_t, class Exec, class EdgeViews, class Weights>
Weighted<Csr<typename EdgeViews::non_const_value_type, Offset, typename Exec::memory_space>,
         typename Weights::non_const_value_type>
from_weighted_edges(Exec const& exec, Index num_vertices, EdgeViews const& edges,
                    Weights const& weights, Direction direction, BuildOptions const& options = {},
                    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputEdges<Exec, EdgeViews>,
                                detail::InputArray<Exec, Weights>, detail::HoldsWeights<Weights>>) {
    auto const columns = detail::edge_columns<Exec>(detail::from_edges_name, edges);
    auto const given = detail::strided<Exec>(weights).as_const();
    detail::require_size(detail::from_edges_name, "weights", given.size, columns.from.size);
    return detail::build_csr<Offset>(exec, num_vertices, columns, given, direction, options,
                                     workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(
    from_edges,
    "from_edges(exec, num_vertices, edges, direction[, options]), where edges is an M x 2 View");
KORRAL_IMPL_USAGE(from_weighted_edges,
                  "from_weighted_edges(exec, num_vertices, edges, weights, direction[, options])");

}  // namespace korral::graph
