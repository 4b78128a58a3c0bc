// Betweenness centrality, by Brandes' two passes over each source's BFS levels. Going down, a
// vertex adds up the shortest paths to its parents; going up, the shares of its children. Both
// pull, so no sum needs an atomic. A small graph is laid out many times side by side, with a source
// in each copy, so that one search fills the machine. Brandes, "A faster algorithm for betweenness
// centrality", 2001.
#pragma once

#include <functional>
#include <numeric>
#include <set>

#include <korral/core/detail/support/random.hpp>
#include <korral/graph/bfs.hpp>
#include <korral/graph/detail/path_counts.hpp>
#include <korral/graph/levels.hpp>
#include <korral/graph/rebuild.hpp>

namespace korral::graph {

struct BetweennessOptions {
  /// How many different sources to draw. The result is then scaled by n / samples. With 0, or n or
  /// more, every vertex is a source.
  Index samples = 0;
  std::uint64_t seed = 1;
  /// Called on the host now and then, with the number of sources that are done.
  std::function<void(Index)> progress = {};
};

/// The sources that `betweenness` takes under these options, ascending.
inline std::vector<Index> betweenness_sources(Index vertices, BetweennessOptions const& options) {
  if (options.samples < 0)
    detail::fail("korral::graph::betweenness", "samples is ", options.samples,
                 ", but can't be negative");
  if (options.samples == 0 || options.samples >= vertices) {
    std::vector<Index> all(vertices);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::set<Index> drawn;  // By Floyd's method.
  for (Index last = vertices - options.samples; last < vertices; ++last) {
    auto const v = static_cast<Index>(detail::RandomStream(options.seed, last).bits() %
                                      static_cast<std::uint64_t>(last + 1));
    drawn.insert(drawn.contains(v) ? last : v);
  }
  return {drawn.begin(), drawn.end()};
}

namespace detail {

/// `copies` of one direction of a graph's arcs, side by side.
template <class Exec, class Vertex, class Offset>
KORRAL_HOLDS_LAMBDAS Csr<Vertex, Offset, typename Exec::memory_space> side_by_side(
    Exec const& exec, Adjacency<Vertex, Offset> const& one, Index vertices, Index arcs,
    Index copies, bool symmetric, Scratch<Exec>& scratch) {
  using Graph = Csr<Vertex, Offset, typename Exec::memory_space>;
  std::string const name = "korral::graph::betweenness::copy";
  auto* const offsets = scratch.template take<Offset>(exec, copies * vertices + 1);
  auto* const neighbors = scratch.template take<Vertex>(exec, copies * arcs);
  korral::parallel_for(
      name, exec, 0, copies * vertices + 1, KOKKOS_LAMBDA(Index v) {
        offsets[v] = static_cast<Offset>(v / vertices * arcs + one.begin(v % vertices));
      });
  korral::parallel_for(
      name, exec, 0, copies * arcs, KOKKOS_LAMBDA(Index arc) {
        neighbors[arc] = static_cast<Vertex>(arc / arcs * vertices) + one.neighbors[arc % arcs];
      });
  return {typename Graph::Offsets(offsets, copies * vertices + 1),
          typename Graph::Neighbors(neighbors, copies * arcs),
          {.symmetric = symmetric}};
}

/// Adds to `sums` how much the shortest paths from some sources depend on each vertex, unless their
/// counts are too large for `Count`. Returns whether they fit.
///
/// A vertex has one number: 0, then its paths, and then its share, (1 + dependency) / paths. The
/// number's tag says which, and the parity of its depth. That tells the neighbours of the level
/// before from all the others, so no depth is looked up.
template <class Count, class Exec, class Graph, class Depths>
KORRAL_HOLDS_LAMBDAS bool add_dependencies(Exec const& exec, Levels<Graph, Exec> const& levels,
                                           Depths const& depths, double* sums,
                                           Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  std::string const name = "korral::graph::betweenness";
  auto const count = static_cast<Index>(depths.size());
  auto* const numbers = scratch.template take<Count>(exec, count);
  korral::parallel_for(
      name + "::start", exec, 0, count, KOKKOS_LAMBDA(Index v) {
        numbers[v] = (depths(v) == 0 ? Count::one() : Count{}).tagged(depths(v) & CountTag::odd);
      });
  levels.reduce(
      name + "::count", exec, Sweep::down, Count{}, Plus{},
      KOKKOS_LAMBDA(Vertex v, Vertex u) {
        return numbers[u].if_tagged(numbers[v].tag() ^ CountTag::odd);
      },
      KOKKOS_LAMBDA(Index v, Count const& paths) { numbers[v] = paths.tagged(numbers[v].tag()); },
      scratch);
  if (korral::transform_reduce(
          name + "::check", exec, 0, count,
          KOKKOS_LAMBDA(Index v) { return numbers[v].is_too_large(); }, scratch) != 0)
    return false;
  levels.reduce(
      name + "::share", exec, Sweep::up, Count{}, Plus{},
      KOKKOS_LAMBDA(Vertex v, Vertex u) {
        return numbers[u].if_tagged((numbers[v].tag() ^ CountTag::odd) | CountTag::share);
      },
      KOKKOS_LAMBDA(Index v, Count const& shares) {
        std::uint64_t const tag = numbers[v].tag();
        Count const paths = numbers[v].if_tagged(tag);
        double const dependency = paths.times(shares);
        sums[v] += dependency;
        numbers[v] = paths.dividing(1 + dependency).tagged(tag | CountTag::share);
      },
      scratch);
  return true;
}

template <class Exec, class Graph, class Score>
KORRAL_HOLDS_LAMBDAS void score_betweenness(Exec const& exec, Graph const& given,
                                            Strided<Score> const& scores,
                                            BetweennessOptions const& options,
                                            Scratch<Exec> scratch) {
  std::string const name = "korral::graph::betweenness";
  Index const vertices = given.num_vertices();
  require_size(name, "scores", scores.size, vertices);
  auto const sources = betweenness_sources(vertices, options);
  if (vertices == 0) return;
  bool const symmetric = given.structure().symmetric;
  Graph graph = with_in_edges(exec, given, scratch);
  Index const arcs = graph.num_arcs();
  Index const filling = std::min(Index{exec.concurrency()} << 16, Index{1} << 23);
  Index const copies = std::clamp<Index>(filling / (4 * vertices + arcs), 1, std::ssize(sources));
  if (copies > 1) {
    Graph const many =
        side_by_side(exec, out_arcs(graph), vertices, arcs, copies, symmetric, scratch);
    graph = symmetric ? many
                      : many.with_transpose(side_by_side(exec, in_arcs(graph), vertices, arcs,
                                                         copies, false, scratch));
  }
  auto* const sums = scratch.template take<double>(exec, copies * vertices);
  korral::parallel_for(
      name + "::clear", exec, 0, copies * vertices, KOKKOS_LAMBDA(Index v) { sums[v] = 0; });
  auto const depths = scratch.template view<std::int32_t>(exec, copies * vertices);
  bool counts_fit = true;
  for (Index done = 0; done < std::ssize(sources);) {
    std::vector<Index> some(std::min(copies, std::ssize(sources) - done));
    for (Index copy = 0; Index & source : some) source = vertices * copy++ + sources[done++];
    Scratch<Exec> round(scratch);
    graph::bfs(exec, graph, some, depths, {}, round);
    Levels const levels(exec, graph, depths, round);
    counts_fit = counts_fit && add_dependencies<PlainCount>(exec, levels, depths, sums, round);
    if (!counts_fit) add_dependencies<WideCount>(exec, levels, depths, sums, round);
    if (options.progress) options.progress(done);
  }
  double const scale =
      static_cast<double>(vertices) / static_cast<double>(sources.size()) / (symmetric ? 2 : 1);
  korral::parallel_for(
      name + "::scale", exec, 0, vertices, KOKKOS_LAMBDA(Index v) {
        double sum = 0;
        for (Index copy = 0; copy < copies; ++copy) sum += sums[copy * vertices + v];
        scores[v] = static_cast<Score>(scale * sum);
      });
  exec.fence(name);
}

extern template void score_betweenness(DefaultExecutionSpace const&, Csr<> const&,
                                       Strided<double> const&, BetweennessOptions const&,
                                       Scratch<DefaultExecutionSpace>);

}  // namespace detail

/// Writes for each vertex the sum, over the pairs of other vertices, of the share of their shortest
/// paths by hops that pass through it. A pair of a symmetric graph counts once, and each repeat of
/// an arc makes a path of its own. For a graph without in-edges, the call builds the transpose.
/// Results repeat bit for bit on one device and thread count. Fences `exec`.
template <class Exec, class Graph, class Scores>
void betweenness(Exec const& exec, Graph const& graph, Scores const& scores,
                 BetweennessOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Scores>,
                                detail::HoldsReals<Scores>>) {
    detail::score_betweenness(exec, graph, detail::writable<Exec>(scores), options, workspace);
  }
}

KORRAL_IMPL_USAGE(betweenness, "betweenness(exec, graph, scores[, options])");

}  // namespace korral::graph
