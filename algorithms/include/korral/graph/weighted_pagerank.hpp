// PageRank in which a vertex's rank leaves along its arcs in proportion to their weights. Each
// arc's part of its source's weight is found once, and then ranks are pulled as without weights.
#pragma once

#include <korral/core/scan.hpp>
#include <korral/graph/pagerank.hpp>

namespace korral::graph::detail {

template <class Exec, class Graph, class Weight, class Rank>
KORRAL_HOLDS_LAMBDAS PageRankResult rank_weighted_pages(Exec const& exec, Graph const& graph,
                                                        Strided<Weight const> const& weights,
                                                        Strided<Rank> const& ranks,
                                                        PageRankOptions const& options,
                                                        Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  std::string const name = "korral::graph::weighted_pagerank";
  Index const vertices = graph.num_vertices();
  Index const arcs = graph.num_arcs();
  require_size(name, "weights", weights.size, arcs);
  require_size(name, "ranks", ranks.size, vertices);
  if (vertices == 0) return {.converged = true};
  auto const strengths = scratch.template view<double>(exec, vertices);
  graph::neighbor_reduce(
      name + "::strengths", exec, graph, 0.0, Plus{},
      KOKKOS_LAMBDA(Vertex, Vertex, Offset arc) {
        auto const weight = static_cast<double>(weights[arc]);
        return weight >= 0 ? weight : Kokkos::Experimental::infinity_v<double>;
      },
      strengths, scratch);
  Index const faulty = korral::transform_reduce(
      name + "::check", exec, 0, vertices, vertices, Min{},
      KOKKOS_LAMBDA(Index v) { return Kokkos::isfinite(strengths[v]) ? vertices : v; }, scratch);
  if (faulty < vertices)
    fail(name, "the weights out of vertex ", faulty, " must be 0 or more, with a finite sum");

  // To the iteration, a vertex has one share to send, or none if it is a sink.
  auto const senders = scratch.template view<Offset>(exec, vertices + 1);
  auto const shares = KOKKOS_LAMBDA(Index v) {
    return static_cast<Offset>(v < vertices && strengths[v] > 0);
  };
  korral::exclusive_scan(exec, transformed(counting(Index{0}, vertices + 1), shares), senders,
                         Offset{0}, scratch);
  auto* const sources = scratch.template take<Vertex>(exec, arcs);
  auto* const parts = scratch.template take<Rank>(exec, arcs);
  write_sources(exec, graph, sources, scratch);
  korral::parallel_for(
      name + "::parts", exec, 0, arcs, KOKKOS_LAMBDA(Index arc) {
        double const strength = strengths[sources[arc]];
        parts[arc] =
            static_cast<Rank>(strength > 0 ? static_cast<double>(weights[arc]) / strength : 0);
      });
  auto const reversed = build_csr<Offset>(
      exec, vertices, EdgeColumns<Vertex>{{graph.neighbors().data(), arcs}, {sources, arcs}},
      Strided<Rank const>{parts, arcs}, directed, keep_every_arc, scratch);
  PullProblem<Vertex, Offset, Rank> problem{
      vertices, vertices, vertices, senders.data(), out_arcs(reversed.graph), arcs};
  problem.in_parts = reversed.weights.data();
  return pull_ranks(exec, problem, ranks, options, scratch);
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// As `pagerank`, with a weight of 0 or more for each arc. A vertex whose weights are all 0 is a
/// sink. Each call builds the weighted transpose. Fences `exec`.
template <class Exec, class Graph, class Weights, class Ranks>
PageRankResult weighted_pagerank(Exec const& exec, Graph const& graph, Weights const& weights,
                                 Ranks const& ranks, PageRankOptions const& options = {},
                                 OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::InputArray<Exec, Weights>,
                                detail::OutputArray<Exec, Ranks>, detail::HoldsReals<Ranks>>) {
    return detail::rank_weighted_pages(exec, graph, detail::strided<Exec>(weights).as_const(),
                                       detail::writable<Exec>(ranks), options, workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(weighted_pagerank, "weighted_pagerank(exec, graph, weights, ranks[, options])");

}  // namespace korral::graph
