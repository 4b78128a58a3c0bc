// Breadth-first search: each vertex's depth and parent, from one or several sources. While the
// frontier is small, its arcs are followed top-down, shared evenly among the threads. While it is
// large, each unvisited vertex instead looks bottom-up for a visited neighbour and stops at the
// first, which skips most of the arcs. Beamer, Asanović and Patterson, "Direction-optimizing
// breadth-first search", 2012.
#pragma once

#include <korral/core/relaxed.hpp>
#include <korral/graph/search_frontier.hpp>

namespace korral::graph::detail {

template <class Vertex, class Depth>
struct BfsTree {
  Strided<Depth> depths;
  Strided<Vertex> parents;  ///< Empty if they aren't wanted.

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Vertex v, Index depth, Vertex parent) const {
    depths[static_cast<Index>(v)] = static_cast<Depth>(depth);
    if (parents.size != 0) parents[static_cast<Index>(v)] = parent;
  }

  void prefetch(Vertex v) const {
    korral::prefetch(&depths[static_cast<Index>(v)]);
    if (parents.size != 0) korral::prefetch(&parents[static_cast<Index>(v)]);
  }
};

/// `frontier` is a SearchFrontier, or korral::mpi's like.
template <class Exec, class Search, class Vertex, class Depth>
KORRAL_HOLDS_LAMBDAS BfsResult grow_tree(Exec const& exec, Search& frontier, Sources const& sources,
                                         BfsTree<Vertex, Depth> const& tree, Index max_depth) {
  std::string const name = "korral::graph::bfs";
  // Four vertices a quarter of the graph apart keep more stores in flight.
  Index const quarter = ceil_div(tree.depths.size, 4);
  korral::parallel_for(
      name + "::clear", exec, 0, quarter, KOKKOS_LAMBDA(Index i) {
        for (Index v = i; v < tree.depths.size; v += quarter)
          tree(static_cast<Vertex>(v), unreached, static_cast<Vertex>(unreached));
      });
  frontier.start(name, exec, sources, tree, max_depth);
  while (!frontier.has_ended()) {
    if (frontier.is_large()) {
      frontier.pull(name, exec, tree);
    } else {
      frontier.push_while_small(name, exec, tree);
    }
  }
  return frontier.result();
}

template <class Exec, class Graph, class Depth>
BfsResult search(Exec const& exec, Graph const& graph, Sources const& sources,
                 BfsTree<typename Graph::Vertex, Depth> const& tree, BfsOptions const& options,
                 Scratch<Exec> scratch) {
  char const* const name = "korral::graph::bfs";
  require_size(name, "depths", tree.depths.size, graph.num_vertices());
  check_search(name, graph.num_vertices(), sources, options.max_depth);
  SearchFrontier frontier(exec, graph, scratch);
  BfsResult const result = grow_tree(exec, frontier, sources, tree, options.max_depth);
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
