// PageRank as LDBC Graphalytics defines it, by pulling: each vertex sums the shares of the vertices
// that lead to it. One pass over the arcs also leaves the next shares, the change and the sinks'
// rank, all summed in a fixed order.
// Iosup et al., "The LDBC Graphalytics benchmark", 2020.
#pragma once

#include <functional>
#include <set>

#include <korral/core/detail/segments/tiled_rows_cpu.hpp>
#include <korral/graph/detail/namespace.hpp>
#include <korral/graph/neighbor_reduce.hpp>
#include <korral/graph/pagerank_types.hpp>
#include <korral/graph/rebuild.hpp>
#include <korral/graph/sources.hpp>

namespace korral::graph::detail {

struct RankTotals {
  double change = 0;
  double in_sinks = 0;

  friend KOKKOS_FUNCTION RankTotals operator+(RankTotals const& a, RankTotals const& b) {
    return {a.change + b.change, a.in_sinks + b.in_sinks};
  }
};

template <class Offset>
struct OffsetOnce {
  Offset const* offsets;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index v) const {
    return static_cast<Index>(backend::load_streaming(offsets + v));
  }
  KOKKOS_FORCEINLINE_FUNCTION Index cached(Index v) const { return static_cast<Index>(offsets[v]); }
};

struct PullOptions : MostlyShortSegments {
  static constexpr int occupancy = 90;
  static constexpr bool sums_stores = true;
};

template <class Offset, class Rank>
struct UpdateRank {
  Offset const* out_offsets;
  Strided<Rank> ranks;
  Rank const* sent;  ///< The last iteration's shares.
  Rank* shares;      ///< What each vertex sends along each of its arcs.
  Rank base;
  Rank damping;
  RankTotals* total;
  std::uint8_t const* gets_base = nullptr;  ///< If given, only the marked vertices do.

  KOKKOS_FORCEINLINE_FUNCTION RankTotals operator()(Index v, Rank received) const {
    Rank const rank = (gets_base == nullptr || gets_base[v] != 0 ? base : 0) + damping * received;
    auto const degree = static_cast<Rank>(out_offsets[v + 1] - out_offsets[v]);
    Rank const ways = Kokkos::max(degree, Rank{1});
    Rank const share = rank / ways;
    // The old share is in cache, where the old rank isn't, and nothing else should stay there.
    Rank const change = Kokkos::abs(share - sent[v]) * ways;
    backend::store_streaming(&ranks[v], rank);
    backend::store_streaming(shares + v, share);
    return {change, degree == 0 ? rank : Rank{0}};
  }
};

/// The rows of all of a graph's vertices, or of one rank's.
template <class Vertex, class Offset, class Rank>
struct PullProblem {
  Index rows;
  Index known;     ///< The vertices that the rows may name.
  Index vertices;  ///< Of the whole graph.
  Offset const* out_offsets;
  Adjacency<Vertex, Offset> in;
  Index in_arcs;
  /// Fills in the shares of the vertices past the rows, and returns the totals of all ranks.
  std::function<RankTotals(Rank*, RankTotals)> combine = [](Rank*, RankTotals all) { return all; };
  Index first_vertex = 0;  ///< That of the first row.
};

/// Returns the vertices of `personalize`, each once.
inline std::vector<Index> check_options(std::string const& name, PageRankOptions const& options,
                                        Index vertices) {
  if (!(options.damping >= 0 && options.damping <= 1)) {
    fail(name, "damping is ", options.damping, ", outside [0, 1]");
  }
  if (!(options.tolerance >= 0) || options.max_iterations < 0) {
    fail(name, "tolerance is ", options.tolerance, " and max_iterations ", options.max_iterations,
         ", but both must be 0 or more");
  }
  std::set<Index> const chosen(options.personalize.begin(), options.personalize.end());
  check_sources(name, chosen, vertices);
  return {chosen.begin(), chosen.end()};
}

/// A mark for each row, on the `chosen` vertices.
template <class Exec>
KORRAL_HOLDS_LAMBDAS std::uint8_t const* mark_rows(Exec const& exec, Index rows, Index first_vertex,
                                                   Sources const& chosen, Scratch<Exec>& scratch) {
  std::string const label = "korral::graph::pagerank::mark";
  auto* const marks = scratch.template take<std::uint8_t>(exec, rows);
  korral::parallel_for(label, exec, 0, rows, KOKKOS_LAMBDA(Index v) { marks[v] = 0; });
  for_each_source(
      label, exec, chosen, KOKKOS_LAMBDA(Index v) {
        if (v >= first_vertex && v - first_vertex < rows) marks[v - first_vertex] = 1;
      });
  return marks;
}

template <class Exec, class Vertex, class Offset, class Rank>
KORRAL_HOLDS_LAMBDAS PageRankResult pull_ranks(Exec const& exec,
                                               PullProblem<Vertex, Offset, Rank> const& problem,
                                               Strided<Rank> const& ranks,
                                               PageRankOptions const& options,
                                               Scratch<Exec> scratch) {
  std::string const name = "korral::graph::pagerank";
  require_size(name, "ranks", ranks.size, problem.rows);
  std::vector<Index> const chosen = check_options(name, options, problem.vertices);
  if (problem.vertices == 0) return {.converged = true};
  auto const in = problem.in;
  auto shares = take_double_buffer<Rank>(exec, problem.known, scratch);
  auto* const total = scratch.template take<RankTotals>(exec, 1);
  double const even =
      1 / static_cast<double>(chosen.empty() ? problem.vertices : std::ssize(chosen));
  UpdateRank<Offset, Rank> update{problem.out_offsets,     ranks, shares.current, shares.current,
                                  static_cast<Rank>(even), 0,     total};
  if (!chosen.empty())
    update.gets_base = mark_rows(exec, problem.rows, problem.first_vertex, chosen, scratch);
  RankTotals totals = korral::transform_reduce(
      name + "::start", exec, 0, problem.rows,
      KOKKOS_LAMBDA(Index v) {
        update.shares[v] = 0;
        return update(v, 0);
      },
      scratch);
  totals = problem.combine(shares.current, totals);

  constexpr Index iterations_worth_tiling = 5;
  auto const tiled =
      options.max_iterations < iterations_worth_tiling
          ? std::nullopt
          : TiledRows<Exec>::if_worthwhile(
                name + "::pull", exec,
                SparseRows<Offset, Vertex>{problem.rows, problem.known, problem.in_arcs, in.offsets,
                                           in.neighbors},
                scratch);
  PageRankResult result;
  update.damping = static_cast<Rank>(options.damping);
  for (; result.iterations < options.max_iterations && !result.converged; ++result.iterations) {
    update.shares = shares.spare;
    update.base =
        static_cast<Rank>((1 - options.damping + options.damping * totals.in_sinks) * even);
    Rank const* const sent = update.sent = shares.current;
    auto const pull = KOKKOS_LAMBDA(Vertex, Vertex u) { return sent[u]; };
    if (tiled) {
      tiled->sum(name + "::pull", exec, sent, update, scratch);
    } else {
      reduce_segments<PullOptions>(name + "::pull", exec, problem.rows, problem.in_arcs,
                                   OffsetOnce<Offset>{in.offsets}, Rank{0}, Plus{},
                                   VisitArc<Vertex, Offset, decltype(pull)>{in.neighbors, pull},
                                   update, scratch);
    }
    totals = problem.combine(
        shares.spare, problem.rows == 0 ? RankTotals{} : read_back(name + "::pull", exec, total));
    result.change = totals.change;
    result.converged = totals.change < options.tolerance;
    shares.flip();
  }
  return result;
}

template <class Exec, class Graph, class Rank>
PageRankResult rank_pages(Exec const& exec, Graph const& graph, Strided<Rank> const& ranks,
                          PageRankOptions const& options, Scratch<Exec> scratch) {
  Index const vertices = graph.num_vertices();
  GraphIn<Exec, Graph> reversed;
  if (vertices > 0 && !graph.has_in_edges()) reversed = graph::transpose(exec, graph, scratch);
  PullProblem<typename Graph::Vertex, typename Graph::Offset, Rank> const problem{
      vertices,
      vertices,
      vertices,
      graph.offsets().data(),
      graph.has_in_edges() ? in_arcs(graph) : out_arcs(reversed),
      graph.num_arcs()};
  return pull_ranks(exec, problem, ranks, options, scratch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `prefix` is a keyword or nothing
#define KORRAL_IMPL_RANK_PAGES(prefix, Rank)                                              \
  prefix template PageRankResult pull_ranks(                                              \
      DefaultExecutionSpace const&, PullProblem<std::int32_t, std::int64_t, Rank> const&, \
      Strided<Rank> const&, PageRankOptions const&, Scratch<DefaultExecutionSpace>);      \
  prefix template PageRankResult rank_pages(DefaultExecutionSpace const&, Csr<> const&,   \
                                            Strided<Rank> const&, PageRankOptions const&, \
                                            Scratch<DefaultExecutionSpace>)
// NOLINTEND(bugprone-macro-parentheses)

KORRAL_IMPL_RANK_PAGES(extern, float);
KORRAL_IMPL_RANK_PAGES(extern, double);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Writes each vertex's PageRank. Ranks start at 1/n, and that of vertices without out-arcs is
/// spread over all. Each arc counts, loops and repeats too. For a graph without in-edges, the call
/// builds the transpose. Results repeat bit for bit on one device and thread count. Fences `exec`.
template <class Exec, class Graph, class Ranks>
PageRankResult pagerank(Exec const& exec, Graph const& graph, Ranks const& ranks,
                        PageRankOptions const& options = {},
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Ranks>,
                                detail::HoldsReals<Ranks>>) {
    return detail::rank_pages(exec, graph, detail::writable<Exec>(ranks), options, workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(pagerank, "pagerank(exec, graph, ranks[, options])");

}  // namespace korral::graph
