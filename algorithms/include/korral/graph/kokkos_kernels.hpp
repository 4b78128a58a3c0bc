// Graphs to and from Kokkos Kernels' types. Both sides share the arrays; nothing is copied.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>

#include <korral/graph/csr.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph {

template <class Graph>
using StaticCrsGraphOf =
    KokkosSparse::StaticCrsGraph<typename Graph::Vertex, KokkosKernels::default_layout,
                                 typename Graph::memory_space::device_type, void,
                                 typename Graph::Offset>;

template <class Graph, class Scalar>
using CrsMatrixOf = KokkosSparse::CrsMatrix<Scalar, typename Graph::Vertex,
                                            typename Graph::memory_space::device_type, void,
                                            typename Graph::Offset>;

/// Wraps a `KokkosSparse::StaticCrsGraph`.
template <class CrsGraph>
auto from_crs_graph(CrsGraph const& crs, Structure structure = {}) {
  return Csr(crs.row_map, crs.entries, structure);
}

/// Wraps a square `KokkosSparse::CrsMatrix`. Each stored entry, zero or not, is an arc.
template <class Matrix>
auto from_crs_matrix(Matrix const& matrix, Structure structure = {}) {
  if (matrix.numRows() != matrix.numCols()) {
    detail::fail("korral::graph::from_crs_matrix", "the matrix is ", matrix.numRows(), " x ",
                 matrix.numCols(), ", but a graph's must be square");
  }
  return from_crs_graph(matrix.graph, structure);
}

/// The graph as a `KokkosSparse::StaticCrsGraph`. If the graph wraps a View of const, the result
/// doesn't keep that View alive, and must not be written through.
template <class Graph>
StaticCrsGraphOf<Graph> to_crs_graph(Graph const& graph) {
  using Entries = typename StaticCrsGraphOf<Graph>::entries_type;
  if (graph.writable_neighbors().data() == graph.neighbors().data()) {
    return {Entries(graph.writable_neighbors()), graph.offsets()};
  }
  return {Entries(const_cast<typename Graph::Vertex*>(graph.neighbors().data()),
                  graph.neighbors().size()),
          graph.offsets()};
}

/// The graph as a `KokkosSparse::CrsMatrix` with one of `values` for each arc.
template <class Graph, class Values>
CrsMatrixOf<Graph, typename Values::value_type> to_crs_matrix(Graph const& graph,
                                                              Values const& values) {
  detail::require_size("korral::graph::to_crs_matrix", "values", static_cast<Index>(values.size()),
                       graph.num_arcs());
  auto const crs = to_crs_graph(graph);
  auto const vertices = static_cast<typename Graph::Vertex>(graph.num_vertices());
  return {"korral::graph::to_crs_matrix",
          vertices,
          vertices,
          static_cast<typename Graph::Offset>(graph.num_arcs()),
          values,
          crs.row_map,
          crs.entries};
}

}  // namespace korral::graph
