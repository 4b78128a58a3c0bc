// Shortest paths from one or several sources, on a graph with weights that aren't negative.
#pragma once

#include <cmath>

#include <korral/core/detail/support/random.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/core/vector3.hpp>
#include <korral/graph/bfs.hpp>
#include <korral/graph/detail/near_far.hpp>

namespace korral::graph {

struct PathOptions {
  /// The width of the first band of distances. At 0 it is chosen from a
  /// sample of the arcs. It changes only the time.
  double delta = 0;
};

}  // namespace korral::graph

namespace korral::graph::detail {

inline constexpr char const* shortest_paths_name = "korral::graph::shortest_paths";

template <class Exec, class Graph, class Weight>
KORRAL_HOLDS_LAMBDAS void check_lengths(Exec const& exec, Graph const& graph,
                                        Strided<Weight const> const& weights,
                                        Scratch<Exec> scratch) {
  std::string const label = "korral::graph::shortest_paths::check";
  Index const arcs = graph.num_arcs();
  require_size(shortest_paths_name, "weights", weights.size, arcs);
  auto const is_bad = KOKKOS_LAMBDA(Index arc) {
    return !(static_cast<double>(weights[arc]) >= 0);
  };
  // Counting vectorises, and finding the first doesn't.
  if (korral::transform_reduce(label, exec, 0, arcs, is_bad, scratch) == 0) return;
  Index const bad = korral::transform_reduce(
      label, exec, 0, arcs, arcs, Min{},
      KOKKOS_LAMBDA(Index arc) { return is_bad(arc) ? arc : arcs; }, scratch);
  Index const from =
      *std::ranges::partition_point(std::views::iota(Index{0}, graph.num_vertices()), [&](Index v) {
        return static_cast<Index>(read_back(label, exec, graph.offsets().data() + v + 1)) <= bad;
      });
  fail(shortest_paths_name, "arc ", bad, " (", from, ", ",
       read_back(label, exec, graph.neighbors().data() + bad), ") has the weight ",
       +read_back(label, exec, &weights[bad]), ", but weights can't be negative or NaN");
}

/// About the width at which a vertex has one arc that stays within a band: a typical weight, over
/// the degree that an arc leads to. The geometric mean isn't swayed by a few huge weights.
template <class Exec, class Graph, class Weight>
KORRAL_HOLDS_LAMBDAS double choose_delta(Exec const& exec, Graph const& graph,
                                         Strided<Weight const> const& weights,
                                         Scratch<Exec> scratch) {
  auto const out = out_arcs(graph);
  auto const arcs = static_cast<std::uint64_t>(graph.num_arcs());
  auto const [count, logarithms, degrees] = korral::transform_reduce(
      "korral::graph::shortest_paths::sample", exec, 0, std::min<Index>(graph.num_arcs(), 1024),
      KOKKOS_LAMBDA(Index k) {
        auto const arc = static_cast<Index>(RandomStream(0, k).bits() % arcs);
        auto const weight = static_cast<double>(weights[arc]);
        if (weight == 0 || Kokkos::isinf(weight)) return Vector3<double>{};
        Index const degree = out.degree(static_cast<Index>(out.neighbors[arc]));
        return Vector3<double>{1, Kokkos::log2(weight), static_cast<double>(degree + 1)};
      },
      scratch);
  if (count == 0) return 1;
  return std::max(2 * std::exp2(logarithms / count) / (degrees / count),
                  std::numeric_limits<double>::min());
}

template <class Exec, class Graph, class Weight, class Distance>
KORRAL_HOLDS_LAMBDAS void find_distances(Exec const& exec, Graph const& graph,
                                         Strided<Weight const> const& weights,
                                         Sources const& sources, Strided<Distance> const& distances,
                                         PathOptions const& options, Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  std::string const name = shortest_paths_name;
  require_size(name, "distances", distances.size, graph.num_vertices());
  check_sources(name, sources, graph.num_vertices());
  if (!(options.delta >= 0)) fail(name, "delta is ", options.delta, ", but must be 0 or more");
  check_lengths(exec, graph, weights, scratch);
  double const delta = options.delta > 0 ? std::min(options.delta, 0x1p1000)
                                         : choose_delta(exec, graph, weights, scratch);

  FrontierQueues<Vertex, typename Graph::Offset> const queues(exec, graph, scratch);
  auto* const far_piles = scratch.template take<Vertex>(exec, 2 * graph.num_vertices());
  StepLoop<Vertex, Band<Distance>, Exec> const bands(exec, scratch);
  Bitmap const in_pile{scratch.template take<Bitmap::Word>(exec, queues.words)};
  queues.clear(name + "::clear", exec);
  korral::parallel_for(
      name + "::clear", exec, 0, distances.size, KOKKOS_LAMBDA(Index v) {
        distances[v] = no_path<Distance>();
        if (v % Bitmap::word_bits == 0) in_pile.clear_word(v);
      });
  Band<Distance> first;
  first.plan.limit = std::max(static_cast<Distance>(delta), std::numeric_limits<Distance>::min());
  first.plan.delta = first.plan.least_delta = delta;
  bands.reset(name + "::reset", exec, first);
  auto const near = queues.list(0, &bands.first()->near);
  for_each_source(
      name + "::seed", exec, sources, KOKKOS_LAMBDA(Index source) {
        if (!queues.members(0).claim(source)) return;
        distances[source] = 0;
        near.push(static_cast<Vertex>(source));
      });
  // Many threads lose more at a barrier than by relaxing some vertices twice, so their bands are
  // wider.
  int const width = backend::uses_teams<Exec> ? 1 : std::clamp(exec.concurrency() / 4, 1, 4);
  bands.run(name + "::step", exec,
            NearFarStep<Vertex, typename Graph::Offset, Weight, Distance>{
                queues, weights, distances, far_piles, in_pile, width * min_items_per_step(exec),
                ceil_div(graph.num_arcs(), std::max<Index>(graph.num_vertices(), 1)),
                delta * 0x1p-100, width});
}

#define KORRAL_IMPL_FIND_DISTANCES(Real)                                                         \
  template void find_distances(DefaultExecutionSpace const&, Csr<> const&,                       \
                               Strided<Real const> const&, Sources const&, Strided<Real> const&, \
                               PathOptions const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_FIND_DISTANCES(float);
extern KORRAL_IMPL_FIND_DISTANCES(double);

template <class Exec, class Graph, class Distance>
KORRAL_HOLDS_LAMBDAS void count_hops(Exec const& exec, Graph const& graph, Sources const& sources,
                                     Strided<Distance> const& out, Scratch<Exec> scratch) {
  using Depth = std::make_signed_t<typename Graph::Vertex>;
  require_size(shortest_paths_name, "distances", out.size, graph.num_vertices());
  check_sources(shortest_paths_name, sources, out.size);
  auto* const depths = scratch.template take<Depth>(exec, out.size);
  search(exec, graph, sources, BfsTree<typename Graph::Vertex, Depth>{{depths, out.size}, {}}, {},
         scratch);
  korral::parallel_for(
      "korral::graph::shortest_paths::depths", exec, 0, out.size, KOKKOS_LAMBDA(Index v) {
        out[v] = depths[v] == unreached ? no_path<Distance>() : static_cast<Distance>(depths[v]);
      });
  exec.fence(shortest_paths_name);
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// Writes each vertex's distance from the nearest source, or infinity. `weights` has a number for
/// each arc; a negative or NaN one is an error. A path is summed from its source, in the type of
/// the distances, so the result is Dijkstra's to the bit. Fences `exec`.
template <class Exec, class Graph, class Weights, class Distances>
  requires Kokkos::is_view_v<Weights>
void shortest_paths(Exec const& exec, Graph const& graph, Weights const& weights,
                    Sources const& sources, Distances const& distances,
                    PathOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::InputArray<Exec, Weights>,
                                detail::OutputArray<Exec, Distances>,
                                detail::HoldsReals<Distances>>) {
    detail::find_distances(exec, graph, detail::strided<Exec>(weights).as_const(), sources,
                           detail::writable<Exec>(distances), options, workspace);
  }
}

/// The same where every weight is 1, by breadth-first search.
template <class Exec, class Graph, class Distances>
  requires Kokkos::is_view_v<Distances>
void shortest_paths(Exec const& exec, Graph const& graph, Sources const& sources,
                    Distances const& distances, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>,
                                detail::OutputArray<Exec, Distances>,
                                detail::HoldsReals<Distances>>) {
    detail::count_hops(exec, graph, sources, detail::writable<Exec>(distances), workspace);
  }
}

KORRAL_IMPL_USAGE(shortest_paths,
                  "shortest_paths(exec, graph[, weights], sources, distances[, options])");

}  // namespace korral::graph
