// Breadth-first search: each vertex's depth and parent, from one or several sources.
#pragma once

#include <korral/graph/detail/bfs_search.hpp>

namespace korral::graph::detail {

inline void check_search(char const* name, Index vertices, Sources const& sources,
                         BfsOptions const& options) {
  if (options.max_depth < 0)
    fail(name, "max_depth is ", options.max_depth, ", but can't be negative");
  check_sources(name, sources, vertices);
}

template <class Exec, class Graph, class Depth>
BfsResult search(Exec const& exec, Graph const& graph, Sources const& sources,
                 BfsTree<typename Graph::Vertex, Depth> const& tree, BfsOptions const& options,
                 Scratch<Exec> scratch) {
  char const* const name = "korral::graph::bfs";
  require_size(name, "depths", tree.depths.size, graph.num_vertices());
  check_search(name, graph.num_vertices(), sources, options);
  BfsGraph<typename Graph::Vertex, typename Graph::Offset> const whole{
      out_arcs(graph),      in_arcs(graph),  graph.has_in_edges(), graph.structure().symmetric,
      graph.num_vertices(), graph.num_arcs()};
  NoExchange alone;
  auto const result = BfsSearch(exec, whole, tree, alone, scratch).run(sources, options.max_depth);
  if (std::cmp_greater(result.max_depth, std::numeric_limits<Depth>::max())) {
    fail(name, "depth ", result.max_depth, " doesn't fit the View of depths; use 64-bit ones");
  }
  return result;
}

extern template BfsResult search(DefaultExecutionSpace const&, Csr<> const&, Sources const&,
                                 BfsTree<std::int32_t, std::int32_t> const&, BfsOptions const&,
                                 Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Writes each vertex's distance, in arcs, from the nearest source, or `unreached`. A graph without
/// in-edges is searched top-down only. Fences `exec`.
template <class Exec, class Graph, class Depths>
BfsResult bfs(Exec const& exec, Graph const& graph, Sources const& sources, Depths const& depths,
              BfsOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Depths>,
                                detail::HoldsDepths<Depths>>) {
    using Tree = detail::BfsTree<typename Graph::Vertex, typename Depths::non_const_value_type>;
    return detail::search(exec, graph, sources, Tree{detail::writable<Exec>(depths), {}}, options,
                          workspace);
  } else {
    return {};
  }
}

/// Also writes each vertex's parent: a vertex one level up with an arc to it, itself for a source,
/// or `unreached`. Where several qualify, the choice may differ from run to run.
template <class Exec, class Graph, class Depths, class Parents>
  requires Kokkos::is_view_v<Parents>
BfsResult bfs(Exec const& exec, Graph const& graph, Sources const& sources, Depths const& depths,
              Parents const& parents, BfsOptions const& options = {},
              OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Depths>,
                                detail::OutputArray<Exec, Parents>, detail::HoldsDepths<Depths>,
                                detail::HoldsVertices<Parents, Graph>>) {
    using Tree = detail::BfsTree<typename Graph::Vertex, typename Depths::non_const_value_type>;
    Tree const tree{detail::writable<Exec>(depths), detail::writable<Exec>(parents)};
    detail::require_size("korral::graph::bfs", "parents", tree.parents.size, graph.num_vertices());
    return detail::search(exec, graph, sources, tree, options, workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(bfs, "bfs(exec, graph, sources, depths[, parents][, options])");

}  // namespace korral::graph
