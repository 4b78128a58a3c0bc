// Local clustering coefficients, as LDBC Graphalytics defines them.
#pragma once

#include <korral/graph/common_neighbors.hpp>
#include <korral/graph/neighbor_reduce.hpp>
#include <korral/graph/triangles.hpp>

namespace korral::graph::detail {

template <class Exec, class Graph, class Real>
KORRAL_HOLDS_LAMBDAS void find_clustering(Exec const& exec, Graph const& graph,
                                          Strided<Real> const& result, Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  std::string const name = "korral::graph::clustering_coefficients";
  require_size(name, "coefficients", result.size, graph.num_vertices());
  if (result.size == 0) return;
  Structure const structure = graph.structure();
  Graph const both_ways =
      structure.symmetric && structure.simple ? graph : graph::symmetrize(exec, graph, scratch);
  auto const links = scratch.template view<std::int64_t>(exec, result.size);
  if (structure.symmetric) {
    graph::triangles(exec, both_ways, links, scratch);
  } else {
    Graph const one_way =
        structure.sorted && structure.simple
            ? graph
            : rebuild(exec, graph, Arcs::as_they_are, directed, {.with_transpose = false}, scratch);
    CommonNeighbors const common(both_ways, one_way);
    graph::neighbor_reduce(
        name + "::count", exec, both_ways, Index{0}, Plus{},
        KOKKOS_LAMBDA(Vertex v, Vertex u) { return common.count(v, u); }, links, scratch);
    exec.fence(name);
  }
  auto const around = out_arcs(both_ways);
  double const arcs_in_link = structure.symmetric ? 2 : 1;
  korral::parallel_for(
      name + "::divide", exec, 0, result.size, KOKKOS_LAMBDA(Index v) {
        auto const degree = static_cast<double>(around.degree(v));
        result[v] = static_cast<Real>(degree < 2 ? 0
                                                 : arcs_in_link * static_cast<double>(links(v)) /
                                                       (degree * (degree - 1)));
      });
  exec.fence(name);
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// Writes for each vertex the number of arcs among its d neighbours, in either direction, over
/// d (d - 1), or 0 if d is below 2. Loops and repeats are ignored. Unless the graph is marked
/// symmetric and simple, the call builds one that is. Fences `exec`.
template <class Exec, class Graph, class Coefficients>
void clustering_coefficients(Exec const& exec, Graph const& graph, Coefficients const& coefficients,
                             OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>,
                                detail::OutputArray<Exec, Coefficients>,
                                detail::HoldsReals<Coefficients>>) {
    detail::find_clustering(exec, graph, detail::writable<Exec>(coefficients), workspace);
  }
}

KORRAL_IMPL_USAGE(clustering_coefficients, "clustering_coefficients(exec, graph, coefficients)");

}  // namespace korral::graph
