// The tree of shortest paths, from their distances. An arc is tight if it gives its end's distance.
// A vertex's parent is its smallest strictly nearer neighbour along a tight arc. Where there is
// none, as after weights of 0, tight arcs may form cycles, so those vertices are searched breadth
// first.
#pragma once

#include <korral/core/relaxed.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/bfs_types.hpp>
#include <korral/graph/frontier.hpp>

namespace korral::graph::detail {

template <class Exec, class Graph, class Distances, class Parents>
using TreeArguments =
    All<InputGraph<Exec, Graph>, InputArray<Exec, Distances>, HoldsReals<Distances>,
        OutputArray<Exec, Parents>, HoldsVertices<Parents, Graph>>;

template <class Weight, class Distance>
struct TightArcs {
  Strided<Weight const> weights;  ///< Empty if all are 1.
  Strided<Distance const> distances;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Index v, Index u, Index arc) const {
    Distance const through =
        distances[v] + (weights.size != 0 ? static_cast<Distance>(weights[arc]) : 1);
    return through == distances[u] && Kokkos::isfinite(through);
  }
};

template <class Exec, class Graph, class Weight, class Distance, class Vertex>
KORRAL_HOLDS_LAMBDAS void find_parents(Exec const& exec, Graph const& graph,
                                       Strided<Weight const> const& weights, Sources const& sources,
                                       Strided<Distance const> const& distances,
                                       Strided<Vertex> const& parents, Scratch<Exec> scratch) {
  using Offset = typename Graph::Offset;
  std::string const name = "korral::graph::shortest_path_tree";
  require_size(name, "distances", distances.size, graph.num_vertices());
  require_size(name, "parents", parents.size, graph.num_vertices());
  check_sources(name, sources, parents.size);
  Vertex const none = std::numeric_limits<Vertex>::max();
  // How many tight arcs between equal distances lead to a vertex, at the least.
  auto* const hops = scratch.template take<Vertex>(exec, parents.size);
  korral::parallel_for(
      name + "::clear", exec, 0, parents.size, KOKKOS_LAMBDA(Index v) { parents[v] = none; });
  for_each_source(
      name + "::seed", exec, sources,
      KOKKOS_LAMBDA(Index v) { parents[v] = static_cast<Vertex>(v); });
  TightArcs<Weight, Distance> const is_tight{weights, distances};
  Frontier<Graph, Exec> frontier(exec, graph, scratch);
  frontier.assign_if(
      name + "::reached", exec, KOKKOS_LAMBDA(Vertex v) { return Kokkos::isfinite(distances[v]); });
  frontier.advance(
      name + "::nearer", exec, KOKKOS_LAMBDA(Vertex v, Vertex u, Offset arc) {
        if (distances[v] < distances[u] && is_tight(v, u, arc)) Kokkos::atomic_min(&parents[u], v);
        return false;
      });
  Index const orphans = korral::transform_reduce(
      name + "::count", exec, 0, parents.size,
      KOKKOS_LAMBDA(Index v) {
        hops[v] = parents[v] == none ? none : 0;
        return parents[v] == none && Kokkos::isfinite(distances[v]);
      },
      scratch);
  if (orphans > 0) {
    frontier.assign_if(name + "::placed", exec, KOKKOS_LAMBDA(Vertex v) { return hops[v] == 0; });
    frontier.advance_until_empty(
        name + "::level", exec, KOKKOS_LAMBDA(Vertex v, Vertex u, Offset arc) {
          Vertex const next = hops[v] + 1;
          if (korral::load_cached(hops + u) < next || !is_tight(v, u, arc)) return false;
          korral::store_relaxed(hops + u, next);
          Kokkos::atomic_min(&parents[u], v);
          return true;
        });
  }
  korral::parallel_for(
      name + "::finish", exec, 0, parents.size, KOKKOS_LAMBDA(Index v) {
        if (parents[v] == none) parents[v] = static_cast<Vertex>(unreached);
      });
  exec.fence(name);
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// From what `shortest_paths` took and wrote, writes each vertex's parent on a shortest path:
/// itself for a source, or `unreached`. They form a tree even with weights of 0, and are the same
/// on every backend. Fences `exec`.
template <class Exec, class Graph, class Weights, class Distances, class Parents>
  requires Kokkos::is_view_v<Weights>
void shortest_path_tree(Exec const& exec, Graph const& graph, Weights const& weights,
                        Sources const& sources, Distances const& distances, Parents const& parents,
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputArray<Exec, Weights>,
                                detail::TreeArguments<Exec, Graph, Distances, Parents>>) {
    auto const given = detail::strided<Exec>(weights).as_const();
    detail::require_size("korral::graph::shortest_path_tree", "weights", given.size,
                         graph.num_arcs());
    detail::find_parents(exec, graph, given, sources, detail::strided<Exec>(distances).as_const(),
                         detail::writable<Exec>(parents), workspace);
  }
}

/// The same where every weight is 1.
template <class Exec, class Graph, class Distances, class Parents>
  requires Kokkos::is_view_v<Distances>
void shortest_path_tree(Exec const& exec, Graph const& graph, Sources const& sources,
                        Distances const& distances, Parents const& parents,
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::TreeArguments<Exec, Graph, Distances, Parents>>) {
    detail::find_parents(exec, graph, detail::Strided<typename Distances::const_value_type>{},
                         sources, detail::strided<Exec>(distances).as_const(),
                         detail::writable<Exec>(parents), workspace);
  }
}

KORRAL_IMPL_USAGE(shortest_path_tree,
                  "shortest_path_tree(exec, graph[, weights], sources, distances, parents)");

}  // namespace korral::graph
