// Transposes or symmetrises a graph, or lists its arcs. Each new graph comes from `from_edges`,
// which a user may also call for any other change, or to bring weights along.
#pragma once

#include <korral/graph/detail/namespace.hpp>
#include <korral/graph/from_edges.hpp>

namespace korral::graph::detail {

template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS void write_sources(Exec const& exec, Graph const& graph,
                                        typename Graph::Vertex* sources, Scratch<Exec> scratch) {
  for_each_item(
      "korral::graph::to_edges::sources", exec, graph.num_vertices(), graph.num_arcs(),
      graph.offsets().data(),
      KOKKOS_LAMBDA(Index v, Index arc) { sources[arc] = static_cast<typename Graph::Vertex>(v); },
      scratch);
}

extern template void write_sources(DefaultExecutionSpace const&, Csr<> const&, std::int32_t*,
                                   Scratch<DefaultExecutionSpace>);

template <class Exec, class Graph>
using GraphIn = Csr<typename Graph::Vertex, typename Graph::Offset, typename Exec::memory_space>;

enum class Arcs : bool { as_they_are, reversed };

template <class Exec, class Graph>
GraphIn<Exec, Graph> rebuild(Exec const& exec, Graph const& graph, Arcs way, Direction direction,
                             BuildOptions const& options, Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  auto* const sources = scratch.template take<Vertex>(exec, graph.num_arcs());
  write_sources(exec, graph, sources, scratch);
  EdgeColumns<Vertex> edges{{sources, graph.num_arcs()},
                            {graph.neighbors().data(), graph.num_arcs()}};
  if (way == Arcs::reversed) std::swap(edges.from, edges.to);
  return build_csr<typename Graph::Offset>(exec, graph.num_vertices(), edges,
                                           Strided<NoValue const>{}, direction, options, scratch)
      .graph;
}

inline constexpr BuildOptions keep_every_arc{
    .keep_self_loops = true, .keep_repeats = true, .with_transpose = false};

}  // namespace korral::graph::detail

namespace korral::graph {

/// The graph's arcs, in order. `to` is the graph's own array. Doesn't fence.
template <class Exec, class Graph>
Edges<typename Graph::Neighbors> to_edges(Exec const& exec, Graph const& graph,
                                          OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>>) {
    auto const sources = detail::allocate<typename Graph::Neighbors::non_const_type>(
        "korral::graph::to_edges::from", exec, graph.num_arcs());
    detail::write_sources(exec, graph, sources.data(), workspace);
    return {sources, graph.neighbors()};
  } else {
    return {};
  }
}

/// Every arc reversed, loops and repeats too, in sorted rows. Fences `exec`.
template <class Exec, class Graph>
detail::GraphIn<Exec, Graph> transpose(Exec const& exec, Graph const& graph,
                                       OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>>) {
    auto const built = detail::rebuild(exec, graph, detail::Arcs::reversed, directed,
                                       detail::keep_every_arc, workspace);
    Structure structure = graph.structure();
    structure.sorted = true;
    return {built.offsets(), built.writable_neighbors(), structure};
  } else {
    return {};
  }
}

/// The undirected graph with an edge wherever there is an arc either way, in sorted rows and
/// without loops or repeats. Fences `exec`.
template <class Exec, class Graph>
detail::GraphIn<Exec, Graph> symmetrize(Exec const& exec, Graph const& graph,
                                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>>) {
    return detail::rebuild(exec, graph, detail::Arcs::as_they_are, undirected, {}, workspace);
  } else {
    return {};
  }
}

/// The graph itself if it has in-edges, and otherwise with its transpose. Fences `exec`.
template <class Exec, class Graph>
Graph with_in_edges(Exec const& exec, Graph const& graph, OptionalWorkspace<Exec> workspace = {}) {
  return graph.has_in_edges() ? graph : graph.with_transpose(transpose(exec, graph, workspace));
}

/// For the rows of a rectangular matrix, such as an MPI rank's, whose last columns are ghosts: the
/// graph of `columns` vertices in which those have no arcs. Only the offsets are copied. Doesn't
/// fence.
template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS Graph with_ghost_columns(Exec const& exec, Graph const& rows, Index columns) {
  Index const owned = rows.num_vertices();
  if (columns < owned)
    detail::fail("korral::graph::with_ghost_columns", "there are ", owned, " rows, but only ",
                 columns, " columns");
  auto const offsets = detail::allocate<typename Graph::Offsets::non_const_type>(
      "korral::graph::with_ghost_columns::offsets", exec, columns + 1);
  auto const* const given = rows.offsets().data();
  auto const arcs = static_cast<typename Graph::Offset>(rows.num_arcs());
  korral::parallel_for(
      "korral::graph::with_ghost_columns::pad", exec, 0, columns + 1,
      KOKKOS_LAMBDA(Index v) { offsets(v) = v < owned ? given[v] : arcs; });
  return {offsets,
          rows.neighbors(),
          {.sorted = rows.structure().sorted, .simple = rows.structure().simple}};
}

KORRAL_IMPL_USAGE(to_edges, "to_edges(exec, graph)");
KORRAL_IMPL_USAGE(transpose, "transpose(exec, graph)");
KORRAL_IMPL_USAGE(symmetrize, "symmetrize(exec, graph)");

}  // namespace korral::graph
