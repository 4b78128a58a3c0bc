// Reduces a user's function over each vertex's neighbours, with an even load on all threads.
#pragma once

#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/graph/adjacency.hpp>

namespace korral::graph::detail {

/// Calls the user's function with (v, u), or with (v, u, arc) if it takes that.
template <class Vertex, class Offset, class F>
struct VisitArc {
  Vertex const* neighbors;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index v, Index arc) const {
    return call(v, backend::load_streaming(neighbors + arc), arc);
  }

  KOKKOS_FORCEINLINE_FUNCTION auto cached(Index v, Index arc) const {
    return call(v, neighbors[arc], arc);
  }

  KOKKOS_FORCEINLINE_FUNCTION auto call(Index v, Vertex u, [[maybe_unused]] Index arc) const {
    if constexpr (std::is_invocable_v<F const&, Vertex, Vertex, Offset>) {
      return f(static_cast<Vertex>(v), u, static_cast<Offset>(arc));
    } else {
      return f(static_cast<Vertex>(v), u);
    }
  }
};

template <class T>
struct WriteStrided {
  Strided<T> out;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Value const& value) const {
    out[i] = static_cast<T>(value);
  }
};

template <class Exec, class Graph, class T, class Op, class F, class Store>
void reduce_neighbors(std::string const& label, Exec const& exec, Graph const& graph,
                      T const& identity, Op const& op, F const& f, Store const& store,
                      Scratch<Exec> scratch) {
  using Offset = typename Graph::Offset;
  reduce_segments<MostlyShortSegments>(
      label, exec, graph.num_vertices(), graph.num_arcs(),
      ReadArray<Offset>{graph.offsets().data()}, identity, op,
      VisitArc<typename Graph::Vertex, Offset, F>{graph.neighbors().data(), f}, store, scratch);
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// For each vertex v, reduces f(v, u) over its neighbours u, in their order, starting from
/// `identity`.
///
/// `f` may take the arc's index as a third argument, to look up a weight; it must have no side
/// effects. `op` must be associative. `result` is a View with an entry for each vertex, or a
/// function (v, total). The cost depends on the number of vertices and arcs, not on how they are
/// spread. Floating-point results repeat bit for bit on one device and thread count. Doesn't fence.
template <class Exec, class Graph, class Identity, class Op, class F, class Result>
void neighbor_reduce(std::string const& label, Exec const& exec, Graph const& graph,
                     Identity const& identity, Op const& op, F const& f, Result const& result,
                     OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>,
                                detail::ReducesNeighbors<Exec, Graph, Identity, Op, F, Result>>) {
    using Vertex = typename Graph::Vertex;
    using Offset = typename Graph::Offset;
    using Visit = detail::VisitArc<Vertex, Offset, F>;
    using T = detail::Accumulator<Identity, detail::ResultOf<Visit, Index, Index>>;
    if constexpr (Kokkos::is_view_v<Result>) {
      using Out = typename Result::non_const_value_type;
      auto const out = detail::writable<Exec>(result);
      detail::require_size("korral::graph::neighbor_reduce", "result", out.size,
                           graph.num_vertices());
      neighbor_reduce(label, exec, graph, static_cast<detail::Accumulator<T, Out>>(identity), op, f,
                      detail::WriteStrided<Out>{out}, workspace);
    } else {
      detail::reduce_neighbors(label, exec, graph, static_cast<T>(identity), op, f, result,
                               workspace);
    }
  }
}

KORRAL_IMPL_USAGE(neighbor_reduce, "neighbor_reduce(label, exec, graph, identity, op, f, result)");

}  // namespace korral::graph
