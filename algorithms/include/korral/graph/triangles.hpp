// Counts the triangles at each vertex. Each edge is kept in one direction, towards the end of
// higher degree, which leaves no row longer than the square root of the number of arcs. A triangle
// is then found once, at its first vertex, as a neighbour that it shares with its second.
// Schank and Wagner, "Finding, counting and listing all triangles in large graphs", 2005.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/segments/intersect_segments.hpp>
#include <korral/graph/detail/namespace.hpp>
#include <korral/graph/rebuild.hpp>

namespace korral::graph::detail {

struct AddTriangles {
  Strided<std::int64_t> counts;

  template <class Vertex>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Vertex v, Index found) const {
    Kokkos::atomic_add(&counts[static_cast<Index>(v)], found);
  }
};

/// Where all rows are short, the vertices' own order serves, and sorted rows are merged as they
/// are.
template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS void merge_short_rows(Exec const& exec, Graph const& graph,
                                           AddTriangles const& add) {
  auto const out = out_arcs(graph);
  korral::parallel_for(
      "korral::graph::triangles::merge", exec, 0, graph.num_vertices(), KOKKOS_LAMBDA(Index v) {
        Index const begin = out.begin(v);
        for (Index arc = begin + 1, end = out.end(v); arc < end; ++arc) {
          auto const u = static_cast<Index>(out.neighbors[arc]);
          if (u > v) break;
          Index found = 0;
          // The row of u holds v, which is above everything that is looked for, so it ends the
          // search.
          for (Index mine = begin, theirs = out.begin(u); mine < arc; ++mine) {
            while (out.neighbors[theirs] < out.neighbors[mine]) ++theirs;
            if (out.neighbors[theirs] != out.neighbors[mine]) continue;
            add(out.neighbors[mine], 1);
            ++found;
          }
          if (found == 0) continue;
          add(u, found);
          add(v, found);
        }
      });
}

template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS void intersect_forward_rows(Exec const& exec, Graph const& graph,
                                                 AddTriangles const& add, Scratch<Exec> scratch) {
  using Vertex = typename Graph::Vertex;
  using Offset = typename Graph::Offset;
  std::string const name = "korral::graph::triangles";
  auto const out = out_arcs(graph);
  Index const vertices = graph.num_vertices();
  // A degree's leading bits order the vertices well enough, in a table small enough to stay cached.
  auto* const grades = scratch.template take<std::uint8_t>(exec, vertices);
  korral::parallel_for(
      name + "::grade", exec, 0, vertices, KOKKOS_LAMBDA(Index v) {
        auto const bits = Kokkos::bit_cast<std::uint32_t>(static_cast<float>(out.degree(v) + 1));
        grades[v] = static_cast<std::uint8_t>(Kokkos::min((bits >> 20) - 127 * 8, 255U));
      });
  auto* const is_forward = scratch.template take<bool>(exec, graph.num_arcs());
  auto* const offsets = scratch.template take<Offset>(exec, vertices + 1);
  reduce_segments(
      name + "::orient", exec, vertices, graph.num_arcs(), ReadArray<Offset>{out.offsets},
      Offset{0}, Plus{},
      KOKKOS_LAMBDA(Index v, Index arc) {
        auto const u = static_cast<Index>(out.neighbors[arc]);
        is_forward[arc] = 2 * grades[u] + (u > v ? 1 : 0) > 2 * grades[v];
        return is_forward[arc] ? 1 : 0;
      },
      WriteArray<Offset>{offsets + 1}, scratch);
  scan_indices<Offset>(
      name + "::offsets", exec, vertices, ReadArray<Offset>{offsets + 1}, Plus{},
      KOKKOS_LAMBDA(Index v, Offset, Offset through) {
        if (v == 0) offsets[0] = 0;
        offsets[v + 1] = through;
      },
      scratch);
  auto const kept = static_cast<Index>(read_back(name, exec, offsets + vertices));
  auto* const forward = scratch.template take<Vertex>(exec, kept);
  select_indices(
      name + "::select", exec, graph.num_arcs(), ReadArray<bool>{is_forward},
      KOKKOS_LAMBDA(Index arc, Index rank) { forward[rank] = out.neighbors[arc]; }, scratch);
  intersect_segments(name + "::intersect", exec, vertices, offsets, forward, add);
}

template <class Exec, class Graph>
KORRAL_HOLDS_LAMBDAS std::int64_t count_triangles(Exec const& exec, Graph const& graph,
                                                  Strided<std::int64_t> const& counts,
                                                  Scratch<Exec> scratch) {
  std::string const name = "korral::graph::triangles";
  require_size(name, "counts", counts.size, graph.num_vertices());
  Structure const structure = graph.structure();
  if (!structure.symmetric || !structure.simple) {
    return count_triangles(exec, graph::symmetrize(exec, graph, scratch), counts, scratch);
  }
  auto const out = out_arcs(graph);
  Index const longest = korral::transform_reduce(
      name + "::clear", exec, 0, counts.size, Index{0}, Max{},
      KOKKOS_LAMBDA(Index v) {
        counts[v] = 0;
        return out.degree(v);
      },
      scratch);
  constexpr Index short_row = 24;
  if (structure.sorted && longest <= short_row) {
    merge_short_rows(exec, graph, {counts});
  } else {
    intersect_forward_rows(exec, graph, {counts}, scratch);
  }
  return korral::transform_reduce(
             name + "::total", exec, 0, counts.size, KOKKOS_LAMBDA(Index v) { return counts[v]; },
             scratch) /
         3;
}

extern template std::int64_t count_triangles(DefaultExecutionSpace const&, Csr<> const&,
                                             Strided<std::int64_t> const&,
                                             Scratch<DefaultExecutionSpace>);

}  // namespace korral::graph::detail

namespace korral::graph {

/// Writes the number of triangles that each vertex is in, and returns the number in the graph.
/// Direction, loops and repeats are ignored: for a graph that isn't marked symmetric and simple,
/// the call builds one that is. Fences `exec`.
template <class Exec, class Graph, class Counts>
std::int64_t triangles(Exec const& exec, Graph const& graph, Counts const& counts,
                       OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputGraph<Exec, Graph>, detail::OutputArray<Exec, Counts>,
                                detail::HoldsCounts<Counts>>) {
    return detail::count_triangles(exec, graph, detail::writable<Exec>(counts), workspace);
  } else {
    return 0;
  }
}

KORRAL_IMPL_USAGE(triangles, "triangles(exec, graph, counts)");

}  // namespace korral::graph
