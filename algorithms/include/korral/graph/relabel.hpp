// Renumbers sparse vertex ids from 0. The ends of the edges are sorted with their places, and each
// gets the number of distinct ids below it.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/loops.hpp>
#include <korral/graph/detail/edge_columns.hpp>

namespace korral::graph {

template <class Id, class Vertex, class MemorySpace>
struct Relabeled {
  Kokkos::View<Id*, MemorySpace> ids;  ///< Vertex v had the id ids(v). They ascend.
  Kokkos::View<Vertex* [2], Kokkos::LayoutRight, MemorySpace> edges;

  Index num_vertices() const { return static_cast<Index>(ids.size()); }
};

}  // namespace korral::graph

namespace korral::graph::detail {

template <class Vertex, class Exec, class Id>
KORRAL_HOLDS_LAMBDAS Relabeled<Id, Vertex, typename Exec::memory_space> relabel_ends(
    Exec const& exec, EdgeColumns<Id> const& edges, Scratch<Exec> scratch) {
  std::string const name = "korral::graph::relabel";
  Index const ends = 2 * edges.from.size;
  auto ids = take_double_buffer<Id>(exec, ends, scratch);
  auto places = take_double_buffer<Index>(exec, ends, scratch);
  korral::parallel_for(
      name + "::list", exec, 0, ends, KOKKOS_LAMBDA(Index i) {
        ids.current[i] = i % 2 == 0 ? edges.from[i / 2] : edges.to[i / 2];
        places.current[i] = i;
      });
  radix_sort(name + "::sort", exec, ends, {0, 8 * sizeof(Id)}, scratch, ids, places);
  auto const is_new = KOKKOS_LAMBDA(Index i) {
    return i == 0 || ids.current[i] != ids.current[i - 1];
  };
  Index const vertices = korral::transform_reduce(name + "::count", exec, 0, ends, is_new, scratch);
  if (std::cmp_greater(vertices, std::numeric_limits<Vertex>::max())) {
    fail(name, vertices, " ids don't fit ", 8 * sizeof(Vertex), "-bit vertices");
  }

  Relabeled<Id, Vertex, typename Exec::memory_space> result;
  result.ids = allocate<decltype(result.ids)>(name + "::ids", exec, vertices);
  result.edges = allocate<decltype(result.edges)>(name + "::edges", exec, edges.from.size);
  Id* const distinct = result.ids.data();
  Vertex* const numbered = result.edges.data();
  scan_indices<Index>(
      name + "::number", exec, ends, is_new, Plus{},
      KOKKOS_LAMBDA(Index i, Index before, Index through) {
        if (through != before) distinct[before] = ids.current[i];
        numbered[places.current[i]] = static_cast<Vertex>(through - 1);
      },
      scratch);
  return result;
}

}  // namespace korral::graph::detail

namespace korral::graph {

/// Numbers the ids that occur in an M×2 View of edges, or `Edges{from, to}`, from 0 in ascending
/// order. Ids may be any 32- or 64-bit integers. Fences `exec`.
template <class Vertex = std::int32_t, class Exec, class EdgeViews>
Relabeled<typename EdgeViews::non_const_value_type, Vertex, typename Exec::memory_space> relabel(
    Exec const& exec, EdgeViews const& edges, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputEdges<Exec, EdgeViews>>) {
    return detail::relabel_ends<Vertex>(
        exec, detail::edge_columns<Exec>("korral::graph::relabel", edges), workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(relabel, "relabel(exec, edges), where edges is an M x 2 View");

}  // namespace korral::graph
