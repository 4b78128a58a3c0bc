// Graphs for the tests, built without the code under test.
#pragma once

#include <algorithm>

#include <korral/graph/csr.hpp>
#include <korral/graph/reference.hpp>

#include "support/device.hpp"

namespace korral::test {

using graph::reference::HostGraph;
using EdgeList = std::vector<std::pair<int, int>>;

/// Keeps the edges' order, loops and repeats.
inline HostGraph<> host_graph(int vertices, EdgeList const& edges, bool both_ways) {
  std::vector<std::vector<int>> rows(vertices);
  for (auto const& [from, to] : edges) {
    rows[from].push_back(to);
    if (both_ways && from != to) rows[to].push_back(from);
  }
  HostGraph<> graph{{0}, {}};
  for (auto const& row : rows) {
    graph.neighbors.insert(graph.neighbors.end(), row.begin(), row.end());
    graph.offsets.push_back(std::ssize(graph.neighbors));
  }
  return graph;
}

template <class Vertex = std::int32_t, class Offset = std::int64_t>
graph::Csr<Vertex, Offset> wrap(HostGraph<> const& graph, graph::Structure structure = {}) {
  return {device(std::vector<Offset>(graph.offsets.begin(), graph.offsets.end())),
          device(std::vector<Vertex>(graph.neighbors.begin(), graph.neighbors.end())), structure};
}

/// With `skew` above 1, the low vertices become hubs and many high ones stay isolated.
inline EdgeList random_edges(int vertices, Index count, double skew = 1, std::uint64_t seed = 1) {
  auto const draws = random_values<double>(2 * count, 0, 1, seed);
  auto const vertex = [&](Index k) {
    return static_cast<int>(std::pow(draws[k], skew) * vertices);
  };
  EdgeList edges;
  for (Index e = 0; e < count; ++e) edges.emplace_back(vertex(2 * e), vertex(2 * e + 1));
  return edges;
}

inline EdgeList reversed(EdgeList edges) {
  for (auto& [from, to] : edges) std::swap(from, to);
  return edges;
}

}  // namespace korral::test
