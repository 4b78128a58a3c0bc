// Plain serial versions of the algorithms for a graph's structure, to check the fast ones against:
// cores, strong components, betweenness, clustering and communities.
#pragma once

#include <set>

#include <korral/graph/reference.hpp>

namespace korral::graph::reference {

/// Removes a vertex of the least degree, again and again.
template <class Vertex, class Offset>
std::vector<Vertex> core_numbers(HostGraph<Vertex, Offset> const& graph) {
  auto const simple = symmetrize(graph);
  std::vector<Vertex> degrees(graph.num_vertices());
  std::vector<std::vector<Index>> by_degree(graph.num_vertices());
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    degrees[v] = static_cast<Vertex>(simple.row(v).size());
    by_degree[degrees[v]].push_back(v);
  }
  for (Vertex k = 0; static_cast<Index>(k) < graph.num_vertices(); ++k) {
    while (!by_degree[k].empty()) {
      Index const v = by_degree[k].back();
      by_degree[k].pop_back();
      if (degrees[v] != k) continue;
      for (Index const u : simple.row(v)) {
        if (degrees[u] > k) by_degree[--degrees[u]].push_back(u);
      }
    }
  }
  return degrees;
}

/// Kosaraju's algorithm: floods against the arcs, from the vertex that a depth-first search left
/// last.
template <class Vertex, class Offset>
std::vector<Vertex> strong_components(HostGraph<Vertex, Offset> const& graph) {
  std::vector<Index> finished;
  std::vector<Index> followed(graph.num_vertices(), -1);
  for (Index first = 0; first < graph.num_vertices(); ++first) {
    if (followed[first] >= 0) continue;
    followed[first] = 0;
    for (std::vector<Index> path{first}; !path.empty();) {
      Index const v = path.back();
      if (followed[v] == std::ssize(graph.row(v))) {
        finished.push_back(v);
        path.pop_back();
      } else if (Index const u = graph.row(v)[followed[v]++]; followed[u] < 0) {
        followed[u] = 0;
        path.push_back(u);
      }
    }
  }
  auto const in = transpose(graph);
  std::vector<Vertex> labels(graph.num_vertices());
  std::vector<bool> seen(graph.num_vertices());
  for (auto first = finished.rbegin(); first != finished.rend(); ++first) {
    if (seen[*first]) continue;
    seen[*first] = true;
    std::vector<Index> members{*first};
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (Index const u : in.row(members[next])) {
        if (!seen[u]) members.push_back(u);
        seen[u] = true;
      }
    }
    auto const smallest = static_cast<Vertex>(std::ranges::min(members));
    for (Index const v : members) labels[v] = smallest;
  }
  return labels;
}

/// Brandes' algorithm, with the sum over the sources times `scale`. Path counts must fit a long
/// double.
template <class Vertex, class Offset>
std::vector<double> betweenness(HostGraph<Vertex, Offset> const& graph,
                                std::span<Index const> sources, double scale) {
  std::vector<double> scores(graph.num_vertices());
  for (Index const source : sources) {
    std::vector<long double> paths(scores.size());
    std::vector<double> dependencies(scores.size());
    std::vector<Index> depths(scores.size(), unreached);
    std::vector<Index> queue{source};
    paths[source] = 1;
    depths[source] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      Index const v = queue[next];
      for (Index const u : graph.row(v)) {
        if (depths[u] == unreached) depths[queue.emplace_back(u)] = depths[v] + 1;
        if (depths[u] == depths[v] + 1) paths[u] += paths[v];
      }
    }
    for (; queue.size() > 1; queue.pop_back()) {
      Index const v = queue.back();
      for (Index const u : graph.row(v)) {
        if (depths[u] == depths[v] + 1)
          dependencies[v] += static_cast<double>(paths[v] / paths[u]) * (1 + dependencies[u]);
      }
      scores[v] += scale * dependencies[v];
    }
  }
  return scores;
}

/// For each of `wanted`, the share of the ordered pairs of its neighbours, either way, that an arc
/// joins.
template <class Vertex, class Offset>
std::vector<double> clustering_coefficients(HostGraph<Vertex, Offset> const& graph,
                                            std::span<Index const> wanted) {
  auto const around = symmetrize(graph);
  std::vector<double> shares;
  std::vector<Index> beside(graph.num_vertices(), -1);
  for (Index const v : wanted) {
    double pairs = 0;
    for (Index const u : around.row(v)) beside[u] = v;
    for (Index const u : around.row(v)) {
      std::set<Index> ends;
      for (Index const w : graph.row(u)) {
        if (beside[w] == v && w != u) ends.insert(w);
      }
      pairs += static_cast<double>(ends.size());
    }
    auto const degree = static_cast<double>(around.row(v).size());
    shares.push_back(degree < 2 ? 0 : pairs / (degree * (degree - 1)));
  }
  return shares;
}

/// Of a symmetric graph. With no weights, each is 1. Labels are vertices.
template <class Vertex, class Offset>
double modularity(HostGraph<Vertex, Offset> const& graph, std::vector<double> const& weights,
                  std::vector<Vertex> const& labels, double resolution = 1) {
  std::vector<long double> volumes(labels.size());
  long double inside = 0;
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    for (auto arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
      Index const u = graph.neighbors[arc];
      long double const ends = (u == v ? 2.0L : 1.0L) * (weights.empty() ? 1 : weights[arc]);
      volumes[labels[v]] += ends;
      if (labels[u] == labels[v]) inside += ends;
    }
  }
  long double const total = std::reduce(volumes.begin(), volumes.end());
  if (total == 0) return 0;
  for (long double const volume : volumes) inside -= resolution * volume * (volume / total);
  return static_cast<double>(inside / total);
}

/// The components of the graph without its arcs between different labels. They are the labels
/// themselves if each names the smallest vertex of a connected set.
template <class Vertex, class Offset>
std::vector<Vertex> components_within(HostGraph<Vertex, Offset> const& graph,
                                      std::vector<Vertex> const& labels) {
  HostGraph<Vertex, Offset> inner{{0}, {}};
  for (Index v = 0; v < graph.num_vertices(); ++v) {
    std::ranges::copy_if(graph.row(v), std::back_inserter(inner.neighbors),
                         [&](Vertex u) { return labels[u] == labels[v]; });
    inner.offsets.push_back(static_cast<Offset>(inner.neighbors.size()));
  }
  return components(inner);
}

}  // namespace korral::graph::reference
