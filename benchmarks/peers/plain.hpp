// The jobs as one would first write them: a plain loop in Kokkos, or a serial queue.
#pragma once

#include <vector>

#include <korral/graph/csr.hpp>

namespace korral::peers {

template <class Exec, class Triples, class Masses, class T>
void plain_forces(Exec const& exec, Triples const& positions, Masses const& masses,
                  Triples const& accelerations, T softening) {
  auto const count = static_cast<int>(masses.size());
  Kokkos::parallel_for(
      "plain::forces", Kokkos::RangePolicy<Exec>(exec, 0, count), KOKKOS_LAMBDA(int i) {
        T ax = 0;
        T ay = 0;
        T az = 0;
        for (int j = 0; j < count; ++j) {
          T const dx = positions(j, 0) - positions(i, 0);
          T const dy = positions(j, 1) - positions(i, 1);
          T const dz = positions(j, 2) - positions(i, 2);
          T const squared = dx * dx + dy * dy + dz * dz + softening * softening;
          T const pull = masses(j) / (squared * Kokkos::sqrt(squared));
          ax += pull * dx;
          ay += pull * dy;
          az += pull * dz;
        }
        accelerations(i, 0) = ax;
        accelerations(i, 1) = ay;
        accelerations(i, 2) = az;
      });
}

/// One thread for each vertex.
template <class Exec, class Sums>
void plain_degree_sum(Exec const& exec, graph::Csr<> const& graph, Sums const& sums) {
  auto const& offsets = graph.offsets();
  auto const& neighbors = graph.neighbors();
  Kokkos::parallel_for(
      "plain::degree_sum", Kokkos::RangePolicy<Exec>(exec, 0, graph.num_vertices()),
      KOKKOS_LAMBDA(int v) {
        std::int64_t sum = offsets(v + 1) - offsets(v);
        for (std::int64_t arc = offsets(v); arc < offsets(v + 1); ++arc) {
          int const u = neighbors(arc);
          if (u != v) sum += offsets(u + 1) - offsets(u);
        }
        sums(v) = sum;
      });
}

template <class Exec, class Values>
void plain_neighbor_sums(Exec const& exec, graph::Csr<> const& graph, Values const& values,
                         Values const& sums) {
  auto const& offsets = graph.offsets();
  auto const& neighbors = graph.neighbors();
  Kokkos::parallel_for(
      "plain::neighbor_sums", Kokkos::RangePolicy<Exec>(exec, 0, graph.num_vertices()),
      KOKKOS_LAMBDA(int v) {
        typename Values::value_type sum = 0;
        for (std::int64_t arc = offsets(v), end = offsets(v + 1); arc < end; ++arc)
          sum += values(neighbors(arc));
        sums(v) = sum;
      });
}

/// One thread for each vertex, at each level.
template <class Exec, class Depths>
void plain_bfs_by_vertex(Exec const& exec, graph::Csr<> const& graph, Index source,
                         Depths const& depths) {
  auto const& offsets = graph.offsets();
  auto const& neighbors = graph.neighbors();
  Kokkos::deep_copy(exec, depths, -1);
  Kokkos::deep_copy(exec, Kokkos::subview(depths, source), 0);
  for (int level = 0, frontier = 1; frontier > 0; ++level) {
    Kokkos::parallel_reduce(
        "plain::bfs", Kokkos::RangePolicy<Exec>(exec, 0, graph.num_vertices()),
        KOKKOS_LAMBDA(int v, int& members) {
          if (depths(v) != level) return;
          ++members;
          for (std::int64_t arc = offsets(v); arc < offsets(v + 1); ++arc) {
            if (depths(neighbors(arc)) < 0) depths(neighbors(arc)) = level + 1;
          }
        },
        frontier);
  }
}

/// The textbook search, for a graph in host memory.
struct QueueBfs {
  std::int64_t const* offsets;
  std::int32_t const* neighbors;
  std::vector<std::int32_t> depths;
  std::vector<std::int32_t> queue;

  explicit QueueBfs(graph::Csr<> const& graph)
      : offsets(graph.offsets().data()),
        neighbors(graph.neighbors().data()),
        depths(graph.num_vertices()),
        queue(graph.num_vertices()) {}

  void search(Index source) {
    std::fill(depths.begin(), depths.end(), -1);
    depths[source] = 0;
    queue[0] = static_cast<std::int32_t>(source);
    for (std::size_t head = 0, tail = 1; head < tail; ++head) {
      std::int32_t const v = queue[head];
      std::int32_t const next = depths[v] + 1;
      for (std::int64_t arc = offsets[v], end = offsets[v + 1]; arc < end; ++arc) {
        std::int32_t const u = neighbors[arc];
        if (depths[u] >= 0) continue;
        depths[u] = next;
        queue[tail++] = u;
      }
    }
  }
};

}  // namespace korral::peers
