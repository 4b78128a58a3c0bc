// Generates or reads the graph that a job runs on.
#pragma once

#include <korral/graph/csr.hpp>

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/graph.hpp>
#include <korral/mpi/shortest_paths.hpp>
#endif

#include "common/summary.hpp"
#include "graph/input_ids.hpp"

namespace korral::driver {

struct GraphInput {
  InputIds names;
  bool symmetric = false;
  Index arcs = 0;
  /// The whole graph, or the rows of this rank's vertices.
  graph::Csr<> graph = {};
  Index first_vertex = 0;
  bool weighted = false;
  Kokkos::View<double*, graph::Csr<>::memory_space> weights = {};
#if defined(KORRAL_HAS_MPI)
  mpi::PartitionedGraph<> part = {};
#endif
};

/// Reads or generates the request's graph, and describes it in the summary.
GraphInput load_graph(Request const& request, Summary& summary);

/// Returns work(communicator, part) under MPI, and otherwise work(graph). One unqualified call then
/// serves korral::mpi's function and the plain one.
template <class Work>
auto on_graph([[maybe_unused]] Request const& request, GraphInput const& input, Work const& work) {
#if defined(KORRAL_HAS_MPI)
  if (request.ranks != nullptr) return work(*request.ranks, input.part);
#endif
  return work(input.graph);
}

}  // namespace korral::driver
