// Connected components, by Afforest: a union-find forest in which every vertex points at a lower
// one of its component, or at itself. Joining each vertex with two of its neighbours already
// gathers most of a large component, so only the vertices outside the largest need to follow their
// other arcs.
// Sutton, Ben-Nun and Barak, "Optimizing parallel graph connectivity computation via subgraph
// sampling", 2018.
#pragma once

#include <korral/core/detail/frontiers/step_loop.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/adjacency.hpp>
#include <korral/graph/detail/forest.hpp>

namespace korral::graph::detail {

/// Joins the ends of the listed vertices' arcs.
template <class Vertex, class Offset>
struct JoinArcs {
  Forest<Vertex> forest;
  Vertex const* neighbors;
  WorkList<Vertex, Offset> list;

  void prefetch(Vertex /*v*/, Index arc) const { backend::prefetch(neighbors + arc); }
  void prefetch_visit(Vertex /*v*/, Index /*arc*/) const {}

  KOKKOS_FORCEINLINE_FUNCTION bool test(Vertex v, Index arc) const {
    return backend::load_cached(forest.link(v)) !=
           backend::load_cached(forest.link(neighbors[arc]));
  }

  KOKKOS_FORCEINLINE_FUNCTION Destination visit(Vertex v, Index arc, Vertex& /*none*/) const {
    forest.join(v, neighbors[arc]);
    return Destination::none;
  }

  template <class Worker>
  KOKKOS_FUNCTION void operator()(Worker const& worker) const {
    worker.expand(list, *list.count, *this, Queues<Vertex, Offset>{list});
  }
};

template <class Vertex>
struct RootCount {
  int count;
  Vertex root;

  friend KOKKOS_FUNCTION bool operator<(RootCount const& a, RootCount const& b) {
    return a.count < b.count;
  }
};

/// Finds the root that most of a sample of the arcs lead to.
template <class Exec, class Graph, class Vertex>
KORRAL_HOLDS_LAMBDAS void find_largest(Exec const& exec, Graph const& graph,
                                       Forest<Vertex> const& forest, RootCount<Vertex>* winner,
                                       Scratch<Exec> scratch) {
  std::string const label = "korral::graph::components::sample";
  constexpr int samples = 64;
  auto* const roots = scratch.template take<Vertex>(exec, samples);
  auto const* const neighbors = graph.neighbors().data();
  auto const arcs = static_cast<std::uint64_t>(graph.num_arcs());
  korral::parallel_for(
      label, exec, 0, samples, KOKKOS_LAMBDA(Index k) {
        roots[k] = forest.flatten(neighbors[RandomStream(0, k).bits() % arcs]);
      });
  reduce_indices(
      label, exec, samples, RootCount<Vertex>{0, 0}, Max{},
      KOKKOS_LAMBDA(Index k) {
        RootCount<Vertex> found{0, roots[k]};
        for (int other = 0; other < samples; ++other)
          found.count += roots[other] == found.root ? 1 : 0;
        return found;
      },
      winner, scratch);
}

template <class Exec, class Graph, class Vertex>
KORRAL_HOLDS_LAMBDAS void join_two_neighbors(Exec const& exec, Graph const& graph,
                                             Forest<Vertex> const& forest, Vertex* seconds) {
  auto const out = out_arcs(graph);
  Index const vertices = graph.num_vertices();
  // Pointing at a lower neighbour needs no atomic. The row's other arc is saved for the next pass,
  // which then needn't fetch the row again.
  korral::parallel_for(
      "korral::graph::components::point", exec, 0, vertices, KOKKOS_LAMBDA(Index i) {
        auto const v = static_cast<Vertex>(i);
        Index const degree = out.degree(i);
        Vertex const first = degree > 0 ? out.neighbors[out.begin(i)] : v;
        Vertex const second = degree > 1 ? out.neighbors[out.begin(i) + 1] : v;
        *forest.link(v) = Min{}(first, v);
        seconds[i] = first < v ? second : first;
      });
  korral::parallel_for(
      "korral::graph::components::flatten", exec, 0, vertices,
      KOKKOS_LAMBDA(Index v) { forest.flatten(static_cast<Vertex>(v)); });
  korral::parallel_for(
      "korral::graph::components::join", exec, 0, vertices, KOKKOS_LAMBDA(Index i) {
        auto const v = static_cast<Vertex>(i);
        if (seconds[i] != v) forest.join(v, seconds[i]);
      });
}

template <class Exec, class Graph, class Vertex>
KORRAL_HOLDS_LAMBDAS Index label_components(Exec const& exec, Graph const& graph,
                                            Strided<Vertex> const& labels, Scratch<Exec> scratch) {
  using Offset = typename Graph::Offset;
  std::string const name = "korral::graph::components";
  Index const vertices = graph.num_vertices();
  require_size(name, "labels", labels.size, vertices);
  Forest<Vertex> const forest{labels};
  auto* const buffer = scratch.template take<Vertex>(exec, vertices);
  join_two_neighbors(exec, graph, forest, buffer);

  if (graph.num_arcs() > 0) {
    auto* const largest = scratch.template take<RootCount<Vertex>>(exec, 1);
    find_largest(exec, graph, forest, largest, scratch);
    // An arc out of the largest component is followed from its other end, if that end can see it.
    bool const can_skip = graph.has_in_edges();
    int const sides = can_skip && !graph.structure().symmetric ? 2 : 1;
    PieceStore<Vertex> const pieces(exec, vertices, graph.num_arcs(), scratch);
    auto* const counts = scratch.template take<WorkCount>(exec, 2);
    korral::parallel_for(
        name + "::reset", exec, 0, 2, KOKKOS_LAMBDA(Index side) { counts[side] = {}; });
    JoinArcs<Vertex, Offset> rest[2];
    for (int side = 0; side < sides; ++side) {
      auto const arcs = side == 0 ? out_arcs(graph) : in_arcs(graph);
      Vertex* const entries = side == 0 ? buffer : scratch.template take<Vertex>(exec, vertices);
      rest[side] = {forest, arcs.neighbors, {arcs.offsets, entries, counts + side, pieces, side}};
      list_segments(
          name + "::list", exec, vertices,
          KOKKOS_LAMBDA(Vertex v) {
            bool const inside = forest.flatten(v) == largest->root;
            return !(inside && can_skip) && arcs.degree(static_cast<Index>(v)) > 1 - side;
          },
          rest[side].list);
    }
    for (int side = 0; side < sides; ++side) {
      run_workers<Vertex>(name + "::join_rest", exec, graph.num_arcs(), rest[side]);
    }
  }
  return korral::transform_reduce(
      name + "::label", exec, 0, vertices,
      KOKKOS_LAMBDA(Index v) {
        return static_cast<Index>(forest.flatten(static_cast<Vertex>(v))) == v;
      },
      scratch);
}

extern template Index label_components(DefaultExecutionSpace const&, Csr<> const&,
                                       Strided<std::int32_t> const&,
                                       Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Labels each vertex with the smallest vertex of its component, ignoring the direction of arcs,
/// and returns the number of components. A graph with in-edges is much faster. Fences `exec`.
template <class Exec, class Graph, class Labels>
Index components(Exec const& exec, Graph const& graph, Labels const& labels,
                 OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Labels>,
                                detail::HoldsVertices<Labels, Graph>>) {
    return detail::label_components(exec, graph, detail::writable<Exec>(labels), workspace);
  } else {
    return 0;
  }
}

KORRAL_IMPL_USAGE(components, "components(exec, graph, labels)");

}  // namespace korral::graph
