// Core numbers, by peeling: remove the vertices of the least degree k, and any that this leaves
// with degree k, then go on to the next. What is left of each degree is the answer. Dasari, Desh
// and Zubair, "ParK: an efficient algorithm for k-core decomposition on multicore processors",
// 2014.
#pragma once

#include <korral/graph/priority_buckets.hpp>
#include <korral/graph/rebuild.hpp>

namespace korral::graph::detail {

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
  auto frontier = Frontier<Graph, Exec>::impl_in(exec, graph, scratch);
  auto buckets = PriorityBuckets<Vertex, Exec>::impl_in(exec, degrees.size, scratch);
  buckets.insert_all(exec);
  for (Index peeled = 0;;) {
    auto const degree_left = KOKKOS_LAMBDA(Vertex v) {
      auto const degree = static_cast<Index>(degrees[static_cast<Index>(v)]);
      return degree > peeled ? static_cast<double>(degree)
                             : Kokkos::Experimental::infinity_v<double>;
    };
    double const least = buckets.least(name + "::least", exec, degree_left, scratch);
    if (std::isinf(least)) return peeled;
    buckets.take(name + "::take", exec, degree_left, least + 1, frontier);
    peeled = static_cast<Index>(least);
    auto const k = static_cast<Vertex>(peeled);
    frontier.advance_until_empty(
        name + "::peel", exec, KOKKOS_LAMBDA(Vertex, Vertex u) {
          Vertex* const degree = &degrees[static_cast<Index>(u)];
          if (backend::load_cached(degree) <= k) return false;
          Vertex const before = Kokkos::atomic_fetch_sub(degree, Vertex{1});
          if (before <= k) Kokkos::atomic_inc(degree);  // Another thread has just peeled it.
          return before == k + 1;
        });
  }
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
