// Plain serial versions of the graph algorithms, to check the fast ones against.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <queue>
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
HostGraph<Vertex, Offset> transpose(HostGraph<Vertex, Offset> const& graph) {
  HostGraph<Vertex, Offset> in{std::vector<Offset>(graph.num_vertices() + 1), graph.neighbors};
  for (Index const u : graph.neighbors) ++in.offsets[u];
  std::partial_sum(in.offsets.begin(), in.offsets.end(), in.offsets.begin());
  for (Index v = graph.num_vertices() - 1; v >= 0; --v) {
    for (Index const u : graph.row(v)) in.neighbors[--in.offsets[u]] = static_cast<Vertex>(v);
  }
  return in;
}

/// With an arc each way wherever there is one either way, in sorted rows without loops or repeats.
template <class Vertex, class Offset>
HostGraph<Vertex, Offset> symmetrize(HostGraph<Vertex, Offset> const& graph) {
  auto const in = transpose(graph);
  HostGraph<Vertex, Offset> simple{{0}, {}};
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    std::vector<Vertex> row(graph.row(v).begin(), graph.row(v).end());
    row.insert(row.end(), in.row(v).begin(), in.row(v).end());
    std::erase(row, static_cast<Vertex>(v));
    std::ranges::sort(row);
    std::ranges::unique_copy(row, std::back_inserter(simple.neighbors));
    simple.offsets.push_back(static_cast<Offset>(simple.neighbors.size()));
  }
  return simple;
}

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

struct Breach {
  int rule;
  Index vertex;

  char const* meaning() const {
    constexpr std::array meanings{
        "its parents don't lead to a source", "it is not one level below its parent",
        "an arc to it skips a level", "it is unreached, but an arc from the tree leads to it",
        "no arc leads to it from its parent"};
    return meanings.at(rule - 1);
  }
};

/// Graph500's five rules for a search from any sources to any depth. Returns the first breach.
template <class Vertex, class Offset>
std::optional<Breach> check_bfs_tree(HostGraph<Vertex, Offset> const& graph,
                                     std::span<Index const> sources,
                                     std::vector<std::int32_t> const& depths,
                                     std::vector<Vertex> const& parents,
                                     BfsOptions const& options = {}) {
  Index const vertices = graph.num_vertices();
  auto const parent = [&](Index v) {
    return parents[v] == Vertex(unreached) ? -1 : Index(parents[v]);
  };
  enum Mark : std::uint8_t { unseen, on_path, rooted };
  std::vector<Mark> marks(vertices, unseen);
  for (Index const source : sources) {
    if (parent(source) != source || depths[source] != 0) return Breach{1, source};
    marks[source] = rooted;
  }
  for (Index v = 0; v < vertices; ++v) {
    if ((parent(v) == -1) != (depths[v] == unreached)) return Breach{1, v};
    if (parent(v) == -1) continue;
    for (Index at = v; at < 0 || at >= vertices || marks[at] != rooted; at = parent(at)) {
      if (at < 0 || at >= vertices || marks[at] == on_path) return Breach{1, v};
      marks[at] = on_path;
    }
    for (Index at = v; marks[at] != rooted; at = parent(at)) marks[at] = rooted;
    if (parent(v) != v && depths[v] != depths[parent(v)] + 1) return Breach{2, v};
  }
  std::vector<bool> joined(vertices);
  for (Index v = 0; v < vertices; ++v) {
    for (Index const u : graph.row(v)) {
      if (parent(u) == v) joined[u] = true;
      if (depths[v] == unreached) continue;
      if (depths[u] > depths[v] + 1) return Breach{3, u};
      if (depths[u] == unreached && depths[v] < options.max_depth) return Breach{4, u};
    }
  }
  for (Index v = 0; v < vertices; ++v) {
    if (depths[v] > 0 && !joined[v]) return Breach{5, v};
  }
  return {};
}

/// Floods from each vertex in turn, along arcs either way.
template <class Vertex, class Offset>
std::vector<Vertex> components(HostGraph<Vertex, Offset> const& graph) {
  auto const in = transpose(graph);
  std::vector<Vertex> labels(graph.num_vertices());
  std::vector<bool> seen(graph.num_vertices());
  for (Index first = 0; first < graph.num_vertices(); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    for (std::vector<Index> open{first}; !open.empty();) {
      Index const v = open.back();
      open.pop_back();
      labels[v] = static_cast<Vertex>(first);
      for (auto const row : {graph.row(v), in.row(v)}) {
        for (Index const u : row) {
          if (!seen[u]) open.push_back(u);
          seen[u] = true;
        }
      }
    }
  }
  return labels;
}

/// Dijkstra's algorithm. With no weights, each is 1.
template <class Vertex, class Offset, class Real>
std::vector<Real> shortest_paths(HostGraph<Vertex, Offset> const& graph,
                                 std::vector<Real> const& weights, std::span<Index const> sources) {
  using Entry = std::pair<Real, Index>;
  std::vector<Real> distances(graph.num_vertices(), std::numeric_limits<Real>::infinity());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  for (Index const source : sources) open.emplace(distances[source] = 0, source);
  while (!open.empty()) {
    auto const [distance, v] = open.top();
    open.pop();
    if (distance > distances[v]) continue;
    for (auto arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
      Index const u = graph.neighbors[arc];
      Real const through = distance + (weights.empty() ? 1 : weights[arc]);
      if (through < distances[u]) open.emplace(distances[u] = through, u);
    }
  }
  return distances;
}

/// The first vertex whose parents don't lead to a source along a shortest path, if there is one.
/// With no weights, each is 1.
template <class Vertex, class Offset, class Real>
std::optional<Index> check_path_tree(HostGraph<Vertex, Offset> const& graph,
                                     std::vector<Real> const& weights,
                                     std::span<Index const> sources,
                                     std::vector<Real> const& distances,
                                     std::vector<Vertex> const& parents) {
  std::vector<bool> is_rooted(graph.num_vertices());
  std::vector<Index> open(sources.begin(), sources.end());
  for (Index const source : sources)
    is_rooted[source] = static_cast<Index>(parents[source]) == source;
  while (!open.empty()) {
    Index const v = open.back();
    open.pop_back();
    for (auto arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
      Index const u = graph.neighbors[arc];
      if (is_rooted[u] || static_cast<Index>(parents[u]) != v ||
          distances[v] + (weights.empty() ? 1 : weights[arc]) != distances[u])
        continue;
      is_rooted[open.emplace_back(u)] = true;
    }
  }
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    if (distances[v] < std::numeric_limits<Real>::infinity() ? !is_rooted[v]
                                                             : parents[v] != Vertex(unreached))
      return v;
  }
  return {};
}

/// Each vertex pushes its rank along its arcs, `iterations` times. If any vertices are `chosen`,
/// the teleports go to those alone.
template <class Vertex, class Offset>
std::vector<double> weighted_pagerank(HostGraph<Vertex, Offset> const& graph,
                                      std::vector<double> const& weights, Index iterations,
                                      double damping = 0.85, std::span<Index const> chosen = {}) {
  std::vector<double> teleports(graph.num_vertices(), chosen.empty() ? 1 : 0);
  for (Index const v : chosen) teleports[v] = 1;
  double const targets = std::reduce(teleports.begin(), teleports.end());
  for (double& share : teleports) share /= targets;
  std::vector<double> ranks = teleports;
  for (Index k = 0; k < iterations; ++k) {
    std::vector<double> received(ranks.size());
    double in_sinks = 0;
    for (Index v = 0; v < graph.num_vertices(); ++v) {
      double strength = 0;
      for (Offset arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc)
        strength += weights[arc];
      if (strength == 0) in_sinks += ranks[v];
      for (Offset arc = graph.offsets[v]; strength > 0 && arc < graph.offsets[v + 1]; ++arc)
        received[graph.neighbors[arc]] += ranks[v] * weights[arc] / strength;
    }
    for (Index v = 0; v < graph.num_vertices(); ++v) {
      ranks[v] = (1 - damping) * teleports[v] + damping * (received[v] + in_sinks * teleports[v]);
    }
  }
  return ranks;
}

template <class Vertex, class Offset>
std::vector<double> pagerank(HostGraph<Vertex, Offset> const& graph, Index iterations,
                             double damping = 0.85) {
  return weighted_pagerank(graph, std::vector<double>(graph.neighbors.size(), 1), iterations,
                           damping);
}

/// For each of `wanted`, the number of pairs of its neighbours that are neighbours, either way.
template <class Vertex, class Offset>
std::vector<std::int64_t> triangles(HostGraph<Vertex, Offset> const& graph,
                                    std::span<Index const> wanted) {
  auto const around = symmetrize(graph);
  std::vector<std::int64_t> counts;
  std::vector<Index> beside(graph.num_vertices(), -1);
  for (Index const v : wanted) {
    std::int64_t ordered_pairs = 0;
    for (Index const u : around.row(v)) beside[u] = v;
    for (Index const u : around.row(v)) {
      ordered_pairs +=
          std::ranges::count_if(around.row(u), [&](Index w) { return beside[w] == v; });
    }
    counts.push_back(ordered_pairs / 2);
  }
  return counts;
}

}  // namespace korral::graph::reference
