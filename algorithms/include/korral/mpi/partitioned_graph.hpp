// A graph whose vertices are divided among MPI ranks.
#pragma once

#include <korral/mpi/detail/graph/graph_part.hpp>

namespace korral::mpi {

/// One rank's part of a graph: the rows of a range of vertices. The rows use local numbers, which
/// are 0 to num_owned() for that range, and from first_ghost() on for the other ranks' vertices
/// that they name. Like a View, it is a handle.
template <class MemorySpace = DefaultExecutionSpace::memory_space>
class PartitionedGraph {
 public:
  PartitionedGraph() = default;
  explicit PartitionedGraph(detail::GraphPart<MemorySpace> part) : part_(std::move(part)) {}

  /// These are of the whole graph. The last is each rank's first vertex, and then their number.
  Index num_vertices() const { return part_.starts.back(); }
  Index num_arcs() const { return part_.arcs; }
  bool is_symmetric() const { return part_.symmetric; }
  std::vector<Index> const& starts() const { return part_.starts; }

  Index first_vertex() const { return part_.starts[part_.rank]; }
  Index num_owned() const { return part_.owned(); }
  Index first_ghost() const { return part_.first_ghost(); }
  /// The length of an array with a value for each local number.
  Index num_local() const { return part_.num_local(); }
  /// The vertex of each local number from first_ghost() on. They ascend, and some repeat.
  Kokkos::View<Index const*, MemorySpace> ghosts() const { return part_.ghosts; }
  /// For `graph::neighbor_reduce`, or loops of the caller's own.
  graph::Csr<std::int32_t, std::int64_t, MemorySpace> const& rows() const { return part_.out; }

  detail::GraphPart<MemorySpace> const& impl_part() const { return part_; }

 private:
  detail::GraphPart<MemorySpace> part_;
};

}  // namespace korral::mpi
