// Sums each vertex's degree and its neighbours' degrees.
#pragma once

#include <korral/core/transform.hpp>
#include <korral/graph/detail/namespace.hpp>
#include <korral/graph/neighbor_reduce.hpp>

namespace korral::graph::detail {

template <class Arcs>
struct AddOwnDegree {
  Arcs arcs;
  Strided<std::int64_t> sums;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index v, std::int64_t total) const {
    sums[v] = total + arcs.degree(v);
  }
};

/// The time goes into looking up a random neighbour's degree for each arc. So the degrees are first
/// packed into 16 bits, a table that stays in cache far longer than the offsets would; the few
/// vertices that overflow it are looked up in the offsets. With few arcs, the table wouldn't pay.
template <class Degree, class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS void sum_degrees_as(Exec const& exec, Graph const& graph,
                                         Strided<std::int64_t> const& sums, Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  constexpr std::uint16_t overflow = 0xffff;
  auto const arcs = out_arcs(graph);
  AddOwnDegree<decltype(out_arcs(graph))> const store{arcs, sums};
  if (graph.num_arcs() <= 8 * graph.num_vertices()) {
    reduce_neighbors(
        "korral::graph::degree_sum::reduce", exec, graph, std::int64_t{0}, Plus{},
        KOKKOS_LAMBDA(Vertex v, Vertex u) {
          auto const degree = static_cast<Degree>(arcs.degree(u));
          return u == v ? Degree{0} : degree;
        },
        store, scratch);
    return;
  }
  auto* const packed = scratch.template take<std::uint16_t>(exec, graph.num_vertices());
  auto const pack = KOKKOS_LAMBDA(Index v) {
    return static_cast<std::uint16_t>(Kokkos::min(arcs.degree(v), Index{overflow}));
  };
  copy_items("korral::graph::degree_sum::pack", exec, graph.num_vertices(),
             transformed(counting(Index{0}), pack), packed);
  reduce_neighbors(
      "korral::graph::degree_sum::reduce", exec, graph, std::int64_t{0}, Plus{},
      KOKKOS_LAMBDA(Vertex v, Vertex u) {
        Degree degree = packed[u];
        if (degree == overflow) degree = static_cast<Degree>(arcs.degree(u));
        return u == v ? Degree{0} : degree;
      },
      store, scratch);
}

template <class Exec, class Graph>
void sum_degrees(Exec const& exec, Graph const& graph, Strided<std::int64_t> const& sums,
                 Scratch<Exec> scratch) {
  require_size("korral::graph::degree_sum", "sums", sums.size, graph.num_vertices());
  if constexpr (sizeof(typename Graph::Offset) == 8) {
    if (graph.num_arcs() >> 32 != 0)
      return sum_degrees_as<std::int64_t>(exec, graph, sums, scratch);
  }
  sum_degrees_as<std::uint32_t>(exec, graph, sums, scratch);
}

extern template void sum_degrees(DefaultExecutionSpace const&, Csr<> const&,
                                 Strided<std::int64_t> const&, Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// sums(v) = deg(v) + the sum of deg(u) over the neighbours u != v, where deg is a row's length.
/// Doesn't fence.
template <class Exec, class Graph, class Sums>
void degree_sum(Exec const& exec, Graph const& graph, Sums const& sums,
                OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Sums>,
                                detail::HoldsCounts<Sums>>) {
    detail::sum_degrees(exec, graph, detail::writable<Exec>(sums), workspace);
  }
}

KORRAL_IMPL_USAGE(degree_sum, "degree_sum(exec, graph, sums)");

}  // namespace korral::graph
