// Adds up the weights of arcs by their ends' labels, for label propagation, communities and
// coarsening. Weights are integers, so the totals are the same on every backend.
#pragma once

#include <korral/core/detail/tallies/tally.hpp>
#include <korral/graph/neighbor_reduce.hpp>

namespace korral::graph {

/// Some of a graph's vertices, as a VertexGrouping.
template <class Vertex, class MemorySpace = DefaultExecutionSpace::memory_space>
struct VertexGroups {
  Kokkos::View<Vertex const*, MemorySpace> vertices;
  /// Where each group begins among the vertices, and then their number. If it is empty, each vertex
  /// is a group.
  Kokkos::View<Index const*, MemorySpace> starts = {};

  Index size() const {
    return static_cast<Index>(starts.size() != 0 ? starts.size() - 1 : vertices.size());
  }
  KOKKOS_FUNCTION PlaceRange places(Index g) const {
    return starts.size() != 0 ? PlaceRange{starts(g), starts(g + 1)} : PlaceRange{g, g + 1};
  }
  KOKKOS_FUNCTION Vertex vertex(Index place) const { return vertices(place); }
};

namespace detail {

template <class Vertex, class Offset, class F>
struct CastVote {
  Vertex const* neighbors;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index arc) const {
    backend::prefetch(neighbors + arc);
    backend::prefetch_on_device(neighbors + arc);
  }

  KOKKOS_FORCEINLINE_FUNCTION KeyWeight operator()(Index group, Index v, Index arc) const {
    Vote const vote = f(group, static_cast<Vertex>(v), neighbors[arc], static_cast<Offset>(arc));
    return {static_cast<std::uint32_t>(vote.label), vote.weight};
  }
};

template <class Exec, class Graph>
using ListedGroups = VertexGroups<typename Graph::Vertex, typename Exec::memory_space>;

}  // namespace detail

/// For each group, adds up by label the `Vote`s that vote(group, v, u, arc) gives for its vertices'
/// arcs. It reduces score(group, label, total) over those labels, in no fixed order, and calls
/// store(group, result). Labels are below `labels`, and `score` must have no side effects. May
/// fence `exec`.
template <class Exec, class Graph, class F, class T, class Op, class Score, class Store,
          class Groups = detail::ListedGroups<Exec, Graph>>
void tally_neighbors(std::string const& label, Exec const& exec, Graph const& graph,
                     Groups const& groups, std::int32_t labels, F const& vote, T const& identity,
                     Op const& op, Score const& score, Store const& store,
                     OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>,
                                detail::GroupsVertices<Groups, Graph>,
                                detail::CastsVotes<F, Graph>>) {
    using Offset = typename Graph::Offset;
    using Cast = detail::CastVote<typename Graph::Vertex, Offset, F>;
    detail::tally_groups(label, exec,
                         detail::TallyProblem<Offset, Groups, Cast, T, Op, Score, Store>{
                             graph.offsets().data(), graph.num_arcs(), groups, labels,
                             Cast{graph.neighbors().data(), vote}, identity, op, score, store},
                         workspace);
  }
}

/// The same, but it calls visit(group, label, total) exactly once for each, from many threads at
/// once.
template <class Exec, class Graph, class F, class Visit,
          class Groups = detail::ListedGroups<Exec, Graph>>
void for_each_tally(std::string const& label, Exec const& exec, Graph const& graph,
                    Groups const& groups, std::int32_t labels, F const& vote, Visit const& visit,
                    OptionalWorkspace<Exec> workspace = {}) {
  tally_neighbors(label, exec, graph, groups, labels, vote, 0, Plus{},
                  detail::VisitTally<Visit>{visit}, detail::StoreNothing{}, workspace);
}

}  // namespace korral::graph
