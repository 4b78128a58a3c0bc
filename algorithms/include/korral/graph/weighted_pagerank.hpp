// PageRank in which a vertex's rank leaves along its arcs in proportion to their weights. Each
// arc's part of its source's weight is found once. Then, in each iteration, a vertex pulls those
// parts of the ranks that lead to it.
#pragma once

#include <korral/core/transfer.hpp>
#include <korral/core/transform.hpp>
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
  require_size(name, "weights", weights.size, graph.num_arcs());
  require_size(name, "ranks", ranks.size, vertices);
  std::vector<Index> const chosen = check_options(name, options, vertices);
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

  auto const edges = graph::to_edges(exec, graph, scratch);
  auto const parts = scratch.template view<Rank>(exec, graph.num_arcs());
  korral::parallel_for(
      name + "::parts", exec, 0, graph.num_arcs(), KOKKOS_LAMBDA(Index arc) {
        double const strength = strengths[edges.from(arc)];
        parts[arc] =
            static_cast<Rank>(strength > 0 ? static_cast<double>(weights[arc]) / strength : 0);
      });
  auto const reversed = graph::from_weighted_edges<Offset>(
      exec, vertices, Edges{edges.to, edges.from}, parts, directed,
      {.keep_self_loops = true, .keep_repeats = true, .with_transpose = false}, scratch);
  auto const in_parts = reversed.weights;

  // The rank that teleports is shared among the chosen vertices, or among all.
  auto const even =
      static_cast<Rank>(1 / static_cast<double>(chosen.empty() ? vertices : std::ssize(chosen)));
  auto const teleports = scratch.template view<Rank>(exec, vertices);
  korral::fill(exec, teleports, chosen.empty() ? even : Rank{0});
  auto const listed = to_device(exec, chosen);
  korral::parallel_for(
      name + "::mark", exec, 0, std::ssize(chosen),
      KOKKOS_LAMBDA(Index k) { teleports[listed[k]] = even; });
  double in_sinks = korral::transform_reduce(
      name + "::start", exec, 0, vertices,
      KOKKOS_LAMBDA(Index v) {
        ranks[v] = teleports[v];
        return strengths[v] == 0 ? static_cast<double>(ranks[v]) : 0.0;
      },
      scratch);

  auto const received = scratch.template view<Rank>(exec, vertices);
  auto const damping = static_cast<Rank>(options.damping);
  PageRankResult result;
  for (; result.iterations < options.max_iterations && !result.converged; ++result.iterations) {
    graph::neighbor_reduce(
        name + "::pull", exec, reversed.graph, Rank{0}, Plus{},
        KOKKOS_LAMBDA(Vertex, Vertex u, Offset arc) { return ranks[u] * in_parts[arc]; }, received,
        scratch);
    auto const teleported = static_cast<Rank>(1 - options.damping + options.damping * in_sinks);
    RankTotals const totals = korral::transform_reduce(
        name + "::update", exec, 0, vertices,
        KOKKOS_LAMBDA(Index v) {
          Rank const rank = teleported * teleports[v] + damping * received[v];
          Rank const change = Kokkos::abs(rank - ranks[v]);
          ranks[v] = rank;
          return RankTotals{change, strengths[v] == 0 ? rank : Rank{0}};
        },
        scratch);
    in_sinks = totals.in_sinks;
    result.change = totals.change;
    result.converged = totals.change < options.tolerance;
  }
  return result;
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
