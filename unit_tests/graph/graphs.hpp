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

inline EdgeList path(int vertices) {
  EdgeList edges;
  for (int v = 1; v < vertices; ++v) edges.emplace_back(v - 1, v);
  return edges;
}

inline EdgeList grid(int side) {
  EdgeList edges;
  for (int v = 0; v < side * side; ++v) {
    if (v % side > 0) edges.emplace_back(v - 1, v);
    if (v >= side) edges.emplace_back(v - side, v);
  }
  return edges;
}

inline auto edge_rows(EdgeList const& edges) {
  std::vector<int> flat;
  for (auto const& [from, to] : edges) flat.insert(flat.end(), {from, to});
  return to_device<2>(Exec{}, flat);
}

template <class View>
std::vector<int> ascending(View const& vertices) {
  auto values = host(vertices);
  std::ranges::sort(values);
  return values;
}

inline EdgeList reversed(EdgeList edges) {
  for (auto& [from, to] : edges) std::swap(from, to);
  return edges;
}

/// Calls check(host graph, graph) undirected, directed with in-edges, and directed without them.
template <class Check>
void for_each_form(int vertices, EdgeList const& edges, Check const& check) {
  SCOPED_TRACE(detail::concat(vertices, " vertices, ", edges.size(), " edges"));
  auto const both_ways = host_graph(vertices, edges, true);
  check(both_ways, wrap(both_ways, {.symmetric = true}));
  auto const one_way = host_graph(vertices, edges, false);
  check(one_way, wrap(one_way));
  check(one_way, wrap(one_way).with_transpose(wrap(host_graph(vertices, reversed(edges), false))));
}

/// The same for graphs that are empty, sparse, dense, skewed, long and thin, and a star.
template <class Check>
void for_each_graph(Check const& check) {
  for (int const vertices : {1, 2, 33, 1000, 20'000}) {
    for (Index const edges_each : {0, 1, 8}) {
      for (double const skew : {1.0, 5.0}) {
        for_each_form(vertices, random_edges(vertices, vertices * edges_each, skew), check);
      }
    }
  }
  for_each_form(1600, grid(40), check);
  for_each_form(700, reversed(path(700)), check);
  EdgeList star;
  for (int v = 0; v < 5000; ++v) star.emplace_back(2500, v);
  for_each_form(5000, star, check);
}

}  // namespace korral::test
