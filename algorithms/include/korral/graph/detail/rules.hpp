// The compile-time rules for the arguments of the graph algorithms.
#pragma once

#include <cstdint>
#include <type_traits>

#include <korral/core/detail/support/rules.hpp>
#include <korral/graph/concepts.hpp>
#include <korral/graph/detail/namespace.hpp>
#include <korral/graph/edges.hpp>

namespace korral::graph::detail {

template <class Graph>
struct IsGraph {
  static constexpr bool value = requires(Graph const& graph) {
    typename Graph::Vertex;
    graph.num_arcs();
  };
  static_assert(value,
                "korral::graph: pass a korral::graph::Csr after the instance; of a Weighted, pass "
                "its .graph");
};

template <class Exec, class Graph>
using InputGraph = All<IsInstance<Exec>, IsGraph<Graph>, Reaches<Exec, Graph>>;

template <class View>
struct HoldsDepths {
  static constexpr bool value =
      std::signed_integral<ElementOf<View>> && sizeof(ElementOf<View>) >= 4;
  static_assert(value,
                "korral::graph::bfs: depths must be a View of signed 32- or 64-bit integers");
};

template <class View, class Graph>
struct HoldsVertices {
  static constexpr bool value = std::is_same_v<ElementOf<View>, typename Graph::Vertex>;
  static_assert(value,
                "korral::graph: parents and labels must be a View of the graph's vertex type");
};

template <class View>
struct HoldsCounts {
  static constexpr bool value = std::is_same_v<ElementOf<View>, std::int64_t>;
  static_assert(value,
                "korral::graph: degree sums and triangle counts outgrow 32 bits, so pass a View of "
                "std::int64_t");
};

template <class View>
struct HoldsReals {
  static constexpr bool value = std::is_floating_point_v<ElementOf<View>>;
  static_assert(value, "korral::graph: ranks and distances must be a View of float or double");
};

template <class View>
struct HoldsWeights {
  static constexpr bool value = std::is_arithmetic_v<ElementOf<View>> &&
                                (sizeof(ElementOf<View>) == 4 || sizeof(ElementOf<View>) == 8);
  static_assert(value, "korral::graph::from_weighted_edges: weights must be 32- or 64-bit numbers");
};

template <class View>
struct HoldsIds {
  static constexpr bool value = std::is_integral_v<ElementOf<View>>;
  static_assert(value, "korral::graph: edges must hold integers");
};

template <class T>
struct IsEdgeTable {
  static constexpr bool value = ViewOfRank<T, 2>;
  static_assert(value, "korral::graph: pass an M x 2 View, or korral::graph::Edges{from, to}");
};

template <class Exec, class View>
struct InputEdges : All<IsInstance<Exec>, IsEdgeTable<View>, Reaches<Exec, View>, HoldsIds<View>> {
};
template <class Exec, class View>
struct InputEdges<Exec, Edges<View>>
    : All<IsInstance<Exec>, InputArray<Exec, View>, HoldsIds<View>> {};

/// What a user's function of an arc returns: f(v, u, arc) if it takes that, and otherwise f(v, u).
template <class F, class Graph, class Vertex = typename Graph::Vertex,
          class Offset = typename Graph::Offset>
struct ArcCall {
  static constexpr bool takes_arc = std::is_invocable_v<F const&, Vertex, Vertex, Offset>;
  using Result = typename std::conditional_t<takes_arc, Returned<F, Vertex, Vertex, Offset>,
                                             Returned<F, Vertex, Vertex>>::type;
};

template <class F, class Graph>
struct TakesArcs {
  static constexpr bool value = ArcFunction<F, typename Graph::Vertex, typename Graph::Offset>;
  static_assert(value,
                "korral::graph: the function must be const, and take (vertex, neighbor) or "
                "(vertex, neighbor, arc)");
};

template <class F, class Graph>
struct ChoosesNeighbors {
  static constexpr bool value = std::is_same_v<typename ArcCall<F, Graph>::Result, bool>;
  static_assert(value,
                "korral::graph::advance: the function must return a bool, which says whether the "
                "neighbour joins the next frontier");
};

template <class F, class Vertex>
struct TestsVertices {
  static constexpr bool value = VertexPredicate<F, Vertex>;
  static_assert(value,
                "korral::graph: the predicate must be const, take a vertex and return a bool");
};

template <class F, class Vertex>
struct GivesPriorities {
  static constexpr bool value = VertexPriority<F, Vertex>;
  static_assert(value,
                "korral::graph: the priority must be const, take a vertex and return a number");
};

template <class F, class Vertex>
struct RecordsSearch {
  static constexpr bool value = SearchRecorder<F, Vertex>;
  static_assert(value,
                "korral::graph: the recorder must be const, and take (vertex, depth, parent)");
};

template <class F, class Graph>
struct CastsVotes {
  static constexpr bool value = VoteFunction<F, typename Graph::Vertex, typename Graph::Offset>;
  static_assert(value,
                "korral::graph: the function must be const, take (group, vertex, neighbor, arc) "
                "and return a Vote");
};

template <class Groups, class Graph>
struct GroupsVertices {
  static constexpr bool value = VertexGrouping<Groups, typename Graph::Vertex>;
  static_assert(value,
                "korral::graph: pass VertexGroups, or a type with size(), places(group) and "
                "vertex(place)");
};

template <class Exec, class Graph, class Identity, class Op, class F, class Result>
struct ReducesNeighbors {
  using Value = typename ArcCall<F, Graph>::Result;
  static constexpr bool value =
      accepts<TakesArcs<F, Graph>, HasResult<Value>, Reduces<Op, Identity, Value>,
              std::conditional_t<Kokkos::is_view_v<Result>, OutputArray<Exec, Result>,
                                 Callable<Result, Index, Accumulator<Identity, Value> const&>>>;
};

}  // namespace korral::graph::detail
