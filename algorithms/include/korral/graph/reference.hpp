// Plain serial versions of the graph algorithms, to check the fast ones against.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <korral/core/index.hpp>
#include <korral/graph/bfs_types.hpp>

namespace korral::graph::reference {

/// A graph's CSR arrays, in host memory.
template <class Vertex = std::int32_t, class Offset = std::int64_t>
struct HostGraph {
  std::vector<Offset> offsets;
  std::vector<Vertex> neighbors;

  Index num_vertices() const { return offsets.empty() ? 0 : std::ssize(offsets) - 1; }
  std::span<Vertex const> row(Index v) const {
    return {neighbors.data() + offsets[v], neighbors.data() + offsets[v + 1]};
  }
};

template <class Vertex, class Offset>
std::vector<std::int64_t> degree_sum(HostGraph<Vertex, Offset> const& graph) {
  std::vector<std::int64_t> sums(graph.num_vertices());
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    sums[v] = std::ssize(graph.row(v));
    for (Index const u : graph.row(v)) {
      if (u != v) sums[v] += std::ssize(graph.row(u));
    }
  }
  return sums;
}

template <class Vertex, class Offset>
std::vector<std::int32_t> bfs(HostGraph<Vertex, Offset> const& graph,
                              std::span<Index const> sources, BfsOptions const& options = {}) {
  std::vector<std::int32_t> depths(graph.num_vertices(), unreached);
  std::vector<Index> queue(sources.begin(), sources.end());
  for (Index const source : sources) depths[source] = 0;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    Index const v = queue[next];
    if (depths[v] == options.max_depth) break;
    for (Index const u : graph.row(v)) {
      if (depths[u] != unreached) continue;
      depths[u] = depths[v] + 1;
      queue.push_back(u);
    }
  }
  return depths;
}

/// The first vertex whose parent doesn't agree with the right `depths`, or -1 if all do.
template <class Vertex, class Offset>
Index first_bad_parent(HostGraph<Vertex, Offset> const& graph,
                       std::vector<std::int32_t> const& depths,
                       std::vector<Vertex> const& parents) {
  std::vector<bool> has_arc_from_parent(graph.num_vertices());
  for (Index u = 0; u < graph.num_vertices(); ++u) {
    for (Index const v : graph.row(u)) {
      if (parents[v] == static_cast<Vertex>(u)) has_arc_from_parent[v] = true;
    }
  }
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    bool const good = depths[v] > 0
                          ? has_arc_from_parent[v] && depths[parents[v]] == depths[v] - 1
                          : parents[v] == static_cast<Vertex>(depths[v] == 0 ? v : unreached);
    if (!good) return v;
  }
  return -1;
}

}  // namespace korral::graph::reference
