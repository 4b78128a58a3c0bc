// The neighbours that two vertices share, from within a kernel: for triangles, similarities and the
// like. Each neighbour in the shorter row is searched for in what is left of the longer.
#pragma once

#include <korral/graph/adjacency.hpp>

namespace korral::graph {

/// Capture it by value in a kernel. The graphs must outlive it.
template <class Vertex = std::int32_t, class Offset = std::int64_t>
class CommonNeighbors {
 public:
  /// The first vertex of each pair has its row in `first`, and the other in `second`. Throws unless
  /// both are marked sorted and simple.
  template <class Memory>
  CommonNeighbors(Csr<Vertex, Offset, Memory> const& first,
                  Csr<Vertex, Offset, Memory> const& second)
      : first_(out_arcs(first)), second_(out_arcs(second)) {
    for (Structure const structure : {first.structure(), second.structure()}) {
      if (!structure.sorted || !structure.simple)
        detail::fail("korral::graph::CommonNeighbors",
                     "the graph must be marked sorted and simple");
    }
  }

  template <class Memory>
  explicit CommonNeighbors(Csr<Vertex, Offset, Memory> const& graph)
      : CommonNeighbors(graph, graph) {}

  /// Calls visit(w) for each neighbour w of both v and u, in ascending order.
  template <class Visit>
  KOKKOS_FUNCTION void for_each(Vertex v, Vertex u, Visit const& visit) const {
    Row const a = row(first_, static_cast<Index>(v));
    Row const b = row(second_, static_cast<Index>(u));
    Row const shorter = a.size < b.size ? a : b;
    Row const longer = a.size < b.size ? b : a;
    for (Index k = 0, at = 0; k < shorter.size && at < longer.size; ++k) {
      Vertex const w = shorter.neighbors[k];
      // Doubling steps find a near place sooner than halving the whole row would.
      Index step = 1;
      for (; at + step < longer.size && longer.neighbors[at + step] < w; step *= 2) at += step;
      at = detail::partition_point(at, Kokkos::min(at + step, longer.size),
                                   [&](Index i) { return longer.neighbors[i] < w; });
      if (at < longer.size && longer.neighbors[at] == w) visit(w);
    }
  }

  KOKKOS_FUNCTION Index count(Vertex v, Vertex u) const {
    Index found = 0;
    for_each(v, u, [&](Vertex) { ++found; });
    return found;
  }

 private:
  struct Row {
    Vertex const* neighbors;
    Index size;
  };

  KOKKOS_FUNCTION static Row row(Adjacency<Vertex, Offset> const& arcs, Index v) {
    return {arcs.neighbors + arcs.begin(v), arcs.degree(v)};
  }

  Adjacency<Vertex, Offset> first_;
  Adjacency<Vertex, Offset> second_;
};

}  // namespace korral::graph
