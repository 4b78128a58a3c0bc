// Shortest paths on a graph that is partitioned among the ranks, by Δ-stepping. In each round every
// rank relaxes its vertices below a common limit until none improves, and then sends its ghosts'
// distances to their owners. Meyer and Sanders, "Δ-stepping: a parallelizable shortest path
// algorithm", 2003.
#pragma once

#include <korral/graph/priority_buckets.hpp>
#include <korral/graph/rebuild.hpp>
#include <korral/graph/shortest_paths.hpp>
#include <korral/mpi/detail/graph/deliver_arcs.hpp>

namespace korral::mpi::detail {

/// Gives an arc that has arrived its weight, in the rows that hold it.
template <class Weight>
struct LowerWeights {
  LocalNumbers local;
  Index ghosts;
  graph::Adjacency<std::int32_t, std::int64_t> rows;
  Weight* weights;
  ArcWith<Weight> const* arcs;

  KOKKOS_FUNCTION void operator()(Index k) const {
    ArcWith<Weight> const sent = arcs[k];
    Index const v = sent.from - local.first_vertex;
    Index u = sent.to - local.first_vertex;
    if (u < 0 || u >= local.owned) {
      Index const ghost =
          partition_point(Index{0}, ghosts, [&](Index g) { return local.ghosts[g] < sent.to; });
      if (ghost == ghosts || local.ghosts[ghost] != sent.to) return;
      u = local.first_ghost + ghost;
    }
    for (Index arc = partition_point(rows.begin(v), rows.end(v),
                                     [&](Index a) { return rows.neighbors[a] < u; });
         arc < rows.end(v) && rows.neighbors[arc] == u; ++arc)
      Kokkos::atomic_min(weights + arc, sent.weight);
  }
};

template <class Exec, class Vertex, class Weight>
KORRAL_HOLDS_LAMBDAS void place_weights(Exec const& exec, Communicator const& ranks,
                                        GraphPart<typename Exec::memory_space> const& part,
                                        EdgeColumns<Vertex> const& edges,
                                        Strided<Weight const> const& given, Weight* weights,
                                        Scratch<Exec> scratch) {
  char const* const name = "korral::mpi::arc_weights";
  require_same_ranks<Exec>(name, ranks, part);
  require_size(name, "weights", given.size, edges.from.size);
  graph::detail::check_edges(exec, part.starts.back(), edges, scratch);
  graph::detail::refuse_nans(exec, given, scratch);
  backend::for_each_index(
      name, exec, part.out.num_arcs(),
      KOKKOS_LAMBDA(Index arc) { weights[arc] = Kokkos::Experimental::infinity_v<Weight>; });
  LowerWeights<Weight> lower{part.numbers(), static_cast<Index>(part.ghosts.size()),
                             graph::out_arcs(part.out), weights, nullptr};
  deliver_arcs(
      exec, ranks, ArcCandidates<Vertex, Weight>{edges, given, part.symmetric ? 1 : 0, true},
      OwnerOf{upload(exec, part.starts, scratch), ranks.size()},
      [&](ArcWith<Weight> const* batch, Index size, Scratch<Exec> /*room*/) {
        lower.arcs = batch;
        backend::for_each_index(name, exec, size, lower);
      },
      scratch);
  exec.fence(name);
}

template <class Exec, class Weight, class Distance>
KORRAL_HOLDS_LAMBDAS void find_distances_on_ranks(
    Exec const& exec, Communicator const& ranks, GraphPart<typename Exec::memory_space> const& part,
    Strided<Weight const> const& weights, graph::Sources const& sources,
    Strided<Distance> const& result, Scratch<Exec> scratch) {
  std::string const name = "korral::mpi::shortest_paths";
  require_same_ranks<Exec>(name.c_str(), ranks, part);
  if (ranks.size() == 1)
    return graph::detail::find_distances(exec, part.out, weights, sources, result, {}, scratch);
  require_size(name, "distances", result.size, part.owned());
  graph::detail::check_sources(name, sources, part.starts.back());
  auto const rows = graph::with_ghost_columns(exec, part.out, part.num_local());
  graph::detail::check_lengths(exec, rows, weights, scratch);
  LocalNumbers const local = part.numbers();
  auto* const distances = scratch.template take<Distance>(exec, part.num_local());
  graph::Frontier<decltype(part.out), Exec> frontier(exec, rows, scratch);
  graph::PriorityBuckets<std::int32_t, Exec> buckets(exec, local.owned, scratch);
  backend::for_each_index(
      name + "::clear", exec, part.num_local(),
      KOKKOS_LAMBDA(Index v) { distances[v] = graph::detail::no_path<Distance>(); });
  auto const start = buckets.inserter(exec);
  graph::detail::for_each_source(
      name + "::seed", exec, sources, KOKKOS_LAMBDA(Index source) {
        Index const v = source - local.first_vertex;
        if (v < 0 || v >= local.owned) return;
        distances[v] = 0;
        start(static_cast<std::int32_t>(v));
      });
  auto const distance_of = KOKKOS_LAMBDA(std::int32_t v) { return double{distances[v]}; };
  std::int32_t const* const halo_sends = part.halo_sends.data();
  auto* const offered = scratch.template take<Distance>(exec, part.routing.sent());
  double const own_delta =
      rows.num_arcs() > 0 ? graph::detail::choose_delta(exec, rows, weights, scratch) : HUGE_VAL;
  double delta = std::min(std::ranges::min(ranks.gather(own_delta)), 0x1p1000);
  // A round should be worth its messages, which carry every ghost.
  Index const enough = ranks.sum(part.routing.sent() / 8 + 1024);
  for (;;) {
    double const nearest =
        std::ranges::min(ranks.gather(buckets.least(name + "::least", exec, distance_of, scratch)));
    if (std::isinf(nearest)) break;
    double const limit = std::max(nearest + delta, std::nextafter(nearest, HUGE_VAL));
    buckets.take(name + "::take", exec, distance_of, limit, frontier);
    auto const defer = buckets.inserter(exec);
    constexpr Index most_steps = 256;  // More would mean that Δ is far too wide.
    auto const done = frontier.advance_until_empty(
        name + "::relax", exec,
        KOKKOS_LAMBDA(std::int32_t v, std::int32_t u, std::int64_t arc) {
          Distance const through =
              backend::load_cached(distances + v) + static_cast<Distance>(weights[arc]);
          if (!(through < backend::load_cached(distances + u) &&
                through < backend::fetch_min_nonnegative(distances + u, through)) ||
              u >= local.owned)
            return false;
          if (through >= limit) defer(u);
          return through < limit;
        },
        most_steps);
    std::int32_t const* const unfinished = frontier.vertices().data();
    backend::for_each_index(
        name + "::defer", exec, frontier.size(), KOKKOS_LAMBDA(Index k) { defer(unfinished[k]); });
    all_to_all(exec, ranks, part.routing.reversed(), distances + local.first_ghost, offered);
    backend::for_each_index(
        name + "::halo", exec, part.routing.sent(), KOKKOS_LAMBDA(Index k) {
          Distance* const own = distances + halo_sends[k];
          if (offered[k] < backend::load_cached(own) &&
              offered[k] < backend::fetch_min_nonnegative(own, offered[k]))
            defer(halo_sends[k]);
        });
    std::array<Index, 7> const counts{done.visited,
                                      frontier.size()};  // nvcc garbles it as an argument.
    auto const totals = ranks.impl_check(counts);
    if (totals[1] > 0 || totals[0] > 8 * enough) {
      delta /= 2;
    } else if (totals[0] < enough) {
      delta = std::clamp(2 * delta, limit - nearest, 0x1p1023);
    }
  }
  backend::for_each_index(
      name + "::store", exec, local.owned, KOKKOS_LAMBDA(Index v) { result[v] = distances[v]; });
  exec.fence(name);
}

}  // namespace korral::mpi::detail

namespace korral::mpi {

/// A weight for each arc of `graph.rows()`: the least of those of the edges that gave it, or
/// infinity if there is none. Each rank passes any of the edges, as for `from_edges`, with a float
/// or a double for each.
template <class Exec, class Memory, class EdgeViews, class Weights>
Kokkos::View<typename Weights::non_const_value_type*, Memory> arc_weights(
    Exec const& exec, Communicator const& ranks, PartitionedGraph<Memory> const& graph,
    EdgeViews const& edges, Weights const& weights, OptionalWorkspace<Exec> workspace = {}) {
  using Result = Kokkos::View<typename Weights::non_const_value_type*, Memory>;
  if constexpr (detail::accepts<graph::detail::InputEdges<Exec, EdgeViews>,
                                detail::InputArray<Exec, Weights>,
                                graph::detail::HoldsReals<Weights>>) {
    return ranks.together([&] {
      auto result = detail::allocate<Result>("korral::mpi::arc_weights::weights", exec,
                                             graph.rows().num_arcs());
      detail::place_weights(exec, ranks, graph.impl_part(),
                            graph::detail::edge_columns<Exec>("korral::mpi::arc_weights", edges),
                            detail::strided<Exec>(weights).as_const(), result.data(), workspace);
      return result;
    });
  } else {
    return {};
  }
}

/// As `graph::shortest_paths`, to the bit, with a weight for each arc of `graph.rows()` and a
/// distance for each vertex that this rank owns. Every rank passes all the sources. Fences `exec`.
template <class Exec, class Memory, class Weights, class Distances>
void shortest_paths(Exec const& exec, Communicator const& ranks,
                    PartitionedGraph<Memory> const& graph, Weights const& weights,
                    graph::Sources const& sources, Distances const& distances,
                    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputArray<Exec, Weights>,
                                detail::OutputArray<Exec, Distances>,
                                graph::detail::HoldsReals<Distances>>) {
    ranks.together([&] {
      detail::find_distances_on_ranks(exec, ranks, graph.impl_part(),
                                      detail::strided<Exec>(weights).as_const(), sources,
                                      detail::writable<Exec>(distances), workspace);
    });
  }
}

KORRAL_IMPL_USAGE(arc_weights, "arc_weights(exec, ranks, graph, edges, weights)");
KORRAL_IMPL_USAGE(shortest_paths,
                  "shortest_paths(exec, ranks, graph, weights, sources, distances)");

}  // namespace korral::mpi
