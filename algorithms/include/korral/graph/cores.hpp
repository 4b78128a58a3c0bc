// Core numbers, by peeling: remove the vertices of the least degree k, and any that this leaves
// with degree k, then go on to the next. What is left of each degree is the answer. Dasari, Desh
// and Zubair, "ParK: an efficient algorithm for k-core decomposition on multicore processors",
// 2014.
#pragma once

#include <korral/core/relaxed.hpp>
#include <korral/graph/priority_buckets.hpp>
#include <korral/graph/rebuild.hpp>

namespace korral::graph::detail {

/// Takes an arc from a neighbour's degree, and says whether that has just fallen to k.
template <class Vertex>
struct PeelArc {
  static constexpr bool tests_neighbors_first = true;
  static constexpr bool chooses_once = true;

  Strided<Vertex> degrees;
  Vertex k;

  KOKKOS_FORCEINLINE_FUNCTION bool is_open(Vertex u) const {
    return korral::load_cached(&degrees[static_cast<Index>(u)]) > k;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Vertex /*v*/, Vertex u) const {
    Vertex* const degree = &degrees[static_cast<Index>(u)];
    Vertex const before = Kokkos::atomic_fetch_add(degree, static_cast<Vertex>(-1));
    if (before <= k) Kokkos::atomic_inc(degree);  // Another arc has just peeled it.
    return before == k + 1;
  }
};

template <class Exec, class Graph, class Vertex>
KORRAL_HOLDS_LAMBDAS Index peel_cores(Exec const& exec, Graph const& graph,
                                      Strided<Vertex> const& degrees, Scratch<Exec> scratch) {
  std::string const name = "korral::graph::core_numbers";
  require_size(name, "cores", degrees.size, graph.num_vertices());
  if (degrees.size == 0) return 0;
  if (!graph.structure().symmetric || !graph.structure().simple)
    return peel_cores(exec, graph::symmetrize(exec, graph, scratch), degrees, scratch);
  auto const out = out_arcs(graph);
  korral::parallel_for(
      name + "::degrees", exec, 0, degrees.size,
      KOKKOS_LAMBDA(Index v) { degrees[v] = static_cast<Vertex>(out.degree(v)); });
  Frontier<Graph, Exec> frontier(exec, graph, scratch);
  PriorityBuckets<Vertex, Exec> buckets(exec, degrees.size, scratch);
  buckets.insert_all(exec);
  return static_cast<Index>(buckets.drain(
      name + "::peel", exec, KOKKOS_LAMBDA(Vertex v) { return degrees[static_cast<Index>(v)]; }, 1,
      frontier,
      KOKKOS_LAMBDA(double k) { return PeelArc<Vertex>{degrees, static_cast<Vertex>(k)}; },
      scratch));
}

extern template Index peel_cores(DefaultExecutionSpace const&, Csr<> const&,
                                 Strided<std::int32_t> const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Writes for each vertex the greatest k such that it lies in a subgraph whose vertices all have
/// degree k or more, and returns the greatest of those. Direction, loops and repeats are ignored:
/// for a graph that isn't marked symmetric and simple, the call builds one that is. Fences `exec`.
template <class Exec, class Graph, class Cores>
Index core_numbers(Exec const& exec, Graph const& graph, Cores const& cores,
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Cores>,
                                detail::HoldsVertices<Cores, Graph>>) {
    return detail::peel_cores(exec, graph, detail::writable<Exec>(cores), workspace);
  } else {
    return 0;
  }
}

KORRAL_IMPL_USAGE(core_numbers, "core_numbers(exec, graph, cores)");

}  // namespace korral::graph
