// The graphs that the benchmarks run on.
#pragma once

#include <korral/graph.hpp>
#include <korral/graph/reference.hpp>

#include "harness.hpp"
#include "peers/plain.hpp"

namespace korral::bench {

struct Workload {
  std::string kind;
  int size;

  std::string name() const { return kind + ":" + std::to_string(size); }
  bool is_deep() const {
    return kind == "grid" || kind == "road" || kind == "mesh" || kind == "path";
  }
};

/// 2^scale arcs, all from vertex 0 ("hub") or one from each vertex ("ring"), to every vertex in
/// turn.
inline graph::Csr<> one_arc_to_each_vertex(bool from_hub, int scale) {
  std::vector<std::int32_t> edges;
  for (std::int32_t v = 0; v < 1 << scale; ++v) {
    edges.insert(edges.end(), {from_hub ? 0 : v, (v + 1) % (1 << scale)});
  }
  return graph::from_edges(Exec{}, 1 << scale, to_device<2>(Exec{}, edges), graph::directed);
}

inline graph::GeneratedEdges<Exec::memory_space> generate(Workload const& workload) {
  if (workload.kind == "grid") return graph::grid_edges(Exec{}, workload.size);
  if (workload.kind == "road") return graph::road_edges(Exec{}, workload.size);
  if (workload.kind == "mesh") return graph::mesh_edges(Exec{}, workload.size);
  if (workload.kind == "path") return graph::path_edges(Exec{}, workload.size);
  return workload.kind == "kron" ? graph::kronecker_edges(Exec{}, workload.size)
                                 : graph::uniform_edges(Exec{}, workload.size);
}

inline graph::Csr<> build(Workload const& workload) {
  if (workload.kind == "hub" || workload.kind == "ring") {
    return one_arc_to_each_vertex(workload.kind == "hub", workload.size);
  }
  auto const generated = generate(workload);
  return graph::from_edges(Exec{}, generated.num_vertices, generated.edges, graph::undirected);
}

/// A graph, with the answers of the plain Kokkos loops to check the others against.
struct Problem {
  graph::Csr<> csr;
  std::vector<std::int64_t> offsets;
  std::vector<std::int64_t> sums;
  std::vector<Index> sources;
  std::vector<std::int32_t> first_depths;

  explicit Problem(Workload const& workload)
      : csr(build(workload)), offsets(to_host(Exec{}, csr.offsets())) {
    Array<std::int64_t> const plain_sums("sums", csr.num_vertices());
    peers::plain_degree_sum(Exec{}, csr, plain_sums);
    sums = to_host(Exec{}, plain_sums);
    if (!csr.structure().symmetric) return;
    Array<std::int32_t> const depths("depths", csr.num_vertices());
    // Most of a road network's components are tiny, so its sources come from the one that isn't.
    bool const is_road = workload.kind == "road";
    for (Index draw = 0; std::ssize(sources) < (workload.is_deep() ? 16 : 64); ++draw) {
      auto const v = static_cast<Index>(detail::RandomStream(7, draw).bits() % csr.num_vertices());
      if (offsets[v + 1] == offsets[v]) continue;
      if (sources.empty()) {
        first_depths = plain_depths(v, depths);
        if (is_road && 2 * std::ranges::count(first_depths, graph::unreached) > csr.num_vertices())
          continue;
      }
      if (!is_road || first_depths[v] != graph::unreached) sources.push_back(v);
    }
  }

  std::vector<std::int32_t> plain_depths(Index source, Array<std::int32_t> const& depths) const {
    if constexpr (on_gpu) {
      peers::plain_bfs_by_vertex(Exec{}, csr, source, depths);
      return to_host(Exec{}, depths);
    } else {
      peers::QueueBfs bfs(csr);
      bfs.search(source);
      return bfs.depths;
    }
  }

  /// Sums in 32 bits wrap round, and sums in float round off.
  template <class T>
  void measure_sums(benchmark::State& state, Array<T> const& result,
                    std::function<void()> const& work) const {
    measure(state, static_cast<double>(csr.num_arcs()), work, [&] {
      auto const agrees = [](T got, std::int64_t sum) {
        auto const wanted = static_cast<T>(sum);
        return std::is_integral_v<T> ? got == wanted
                                     : std::abs(1.0 * got - 1.0 * wanted) <= 1e-2 * wanted;
      };
      require(std::ranges::equal(to_host(Exec{}, result), sums, agrees), "a degree sum differs");
    });
  }

  /// An iteration is one search; they are timed in rounds of all the sources.
  void measure_searches(benchmark::State& state, std::function<void(Index)> const& search,
                        std::function<std::vector<std::int32_t>()> const& depths) const {
    double edges = 0;
    std::vector<std::int32_t> reached = first_depths;
    double component_edges = edges_reached(reached);
    search(sources[0]);
    require(depths() == first_depths, "a depth differs");
    for (Index const source : sources) {
      if (reached[source] == graph::unreached) {
        search(source);
        reached = depths();
        component_edges = edges_reached(reached);
      }
      edges += component_edges;
    }
    while (state.KeepRunningBatch(std::ssize(sources))) {
      for (Index const source : sources) search(source);
      Exec{}.fence();
    }
    state.counters["TEPS"] = {edges / static_cast<double>(sources.size()),
                              benchmark::Counter::kIsIterationInvariantRate};
  }

  double edges_reached(std::vector<std::int32_t> const& depths) const {
    Index arcs = 0;
    for (std::size_t v = 0; v < depths.size(); ++v) {
      if (depths[v] != graph::unreached) arcs += offsets[v + 1] - offsets[v];
    }
    return static_cast<double>(arcs) / 2;
  }
};

}  // namespace korral::bench
