// Chooses which rank owns each vertex, and brings each arc to its source's owner.
#pragma once

#include <korral/graph/from_edges.hpp>
#include <korral/mpi/detail/namespace.hpp>
#include <korral/mpi/partitioned_graph.hpp>

namespace korral::mpi::detail {

using graph::detail::ArcCandidates;
using graph::detail::EdgeColumns;

struct SentArc {
  Index from;
  Index to;
};

template <class Weight>
struct WeightedArc : SentArc {
  Weight weight;
};

template <class Weight>
using ArcWith = std::conditional_t<has_values<Weight>, WeightedArc<Weight>, SentArc>;

template <class Vertex, class Weight>
KOKKOS_FORCEINLINE_FUNCTION ArcWith<Weight> arc_to_send(ArcCandidates<Vertex, Weight> const& arcs,
                                                        Index i) {
  SentArc const arc{arcs(i), static_cast<Index>(arcs.target(i))};
  if constexpr (has_values<Weight>) {
    return {arc, arcs.weight(i)};
  } else {
    return arc;
  }
}

template <class Vertex>
using PlainArcs = ArcCandidates<Vertex, NoValue>;

/// Each rank's first vertex, such that all have about as many ends of edges and vertices.
template <class Exec, class Vertex>
KORRAL_HOLDS_LAMBDAS std::vector<Index> balance_vertices(Exec const& exec,
                                                         Communicator const& ranks, Index vertices,
                                                         EdgeColumns<Vertex> const& edges,
                                                         Scratch<Exec> scratch) {
  constexpr Index vertex_weight = 4;
  Index const ends = 2 * edges.from.size;
  Sampling const sampling(ranks, ranks.sum(ends) + vertex_weight * vertices);
  auto samples = evaluate_to_host<Index>(
      exec, sampling.count(ends),
      KOKKOS_LAMBDA(Index s) {
        Index const k = sampling[s];
        return static_cast<Index>(k % 2 == 0 ? edges.from[k / 2] : edges.to[k / 2]);
      },
      scratch);
  for (Index k = ranks.rank() * sampling.stride; k < vertex_weight * vertices;
       k += ranks.size() * sampling.stride) {
    samples.push_back(k / vertex_weight);
  }
  return choose_starts(ranks, samples, vertices);
}

template <class Exec, class Weight = NoValue>
using UseArcs = std::function<void(ArcWith<Weight> const*, Index, Scratch<Exec>)>;

/// Calls `use` with each batch of the arcs that leave this rank's vertices.
template <class Exec, class Vertex, class Weight>
KORRAL_HOLDS_LAMBDAS void deliver_arcs(Exec const& exec, Communicator const& ranks,
                                       ArcCandidates<Vertex, Weight> const& arcs,
                                       OwnerOf const& owner_of,
                                       std::type_identity_t<UseArcs<Exec, Weight>> const& use,
                                       Scratch<Exec> scratch) {
  auto const sizes = ranks.gather(arcs.size());
  Index const batch = std::clamp<Index>(
      std::reduce(sizes.begin(), sizes.end()) / (Index{32} * ranks.size()), 1 << 15, 1 << 24);
  for (Index first = 0; first < std::ranges::max(sizes); first += batch) {
    Scratch<Exec> round(scratch);
    SendPlan const plan = plan_sends(
        exec, ranks, std::clamp<Index>(arcs.size() - first, 0, batch),
        KOKKOS_LAMBDA(Index k) {
          Index const from = arcs(first + k);
          return from < 0 ? owner_of.ranks : owner_of(from);
        },
        round);
    std::uint32_t const* const order = plan.order;
    auto const* const received = send_items<ArcWith<Weight>>(
        exec, ranks, plan.routing,
        KOKKOS_LAMBDA(Index k) { return arc_to_send(arcs, first + order[k]); }, round);
    use(received, plan.routing.received(), round);
  }
}

}  // namespace korral::mpi::detail
