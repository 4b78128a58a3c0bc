// The double-buffered frontier of `Frontier` and shortest paths.
#pragma once

#include <korral/core/detail/frontiers/step_loop.hpp>
#include <korral/core/detail/support/bitmap.hpp>
#include <korral/graph/adjacency.hpp>

namespace korral::graph::detail {

/// Two lists of vertices that take turns as the frontier, for searches that may come to a vertex
/// again. A bitmap for each keeps a vertex from being in it twice.
template <class Vertex, class Offset>
struct FrontierQueues {
  Adjacency<Vertex, Offset> out;
  Index vertices;
  Index words;
  Vertex* entries;
  Bitmap::Word* bits;
  PieceStore<Vertex> pieces;

  template <class Exec, class Graph>
  FrontierQueues(Exec const& exec, Graph const& graph, Scratch<Exec>& scratch)
      : out(out_arcs(graph)),
        vertices(graph.num_vertices()),
        words(ceil_div(vertices, Bitmap::word_bits)),
        entries(scratch.template take<Vertex>(exec, 2 * vertices)),
        bits(scratch.template take<Bitmap::Word>(exec, 2 * words)),
        pieces(exec, vertices, graph.num_arcs(), scratch) {}

  template <class Exec>
  KORRAL_HOLDS_LAMBDAS void clear(std::string const& label, Exec const& exec) const {
    auto* const all = bits;
    korral::parallel_for(label, exec, 0, 2 * words, KOKKOS_LAMBDA(Index w) { all[w] = 0; });
  }

  KOKKOS_FUNCTION Bitmap members(int side) const { return {bits + side * words}; }

  KOKKOS_FUNCTION WorkList<Vertex, Offset> list(int side, WorkCount* count = nullptr) const {
    return {out.offsets, entries + side * vertices, count, pieces, side};
  }

  /// Empties a side's bitmap, in the time that its list takes to read.
  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void clear_members(Worker const& worker, int side,
                                                 Index count) const {
    worker.for_each(count, [listed = list(side).entries, bitmap = members(side)](Index e) {
      bitmap.clear_word(static_cast<Index>(listed[e]));
    });
  }
};

}  // namespace korral::graph::detail
