#include <korral/graph.hpp>
#include <korral/graph/reference.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"
#include "peers/plain.hpp"
#include "peers/spmv.hpp"

namespace korral::bench {
namespace {

constexpr int source_count = 64;

struct Workload {
  std::string kind;
  int size;

  std::string name() const { return kind + ":" + std::to_string(size); }
};

/// 2^scale arcs, all from vertex 0 ("hub") or one from each vertex ("ring"), to every vertex in
/// turn.
graph::Csr<> one_arc_to_each_vertex(bool from_hub, int scale) {
  std::vector<std::int32_t> edges;
  for (std::int32_t v = 0; v < 1 << scale; ++v) {
    edges.insert(edges.end(), {from_hub ? 0 : v, (v + 1) % (1 << scale)});
  }
  return graph::from_edges(Exec{}, 1 << scale, to_device<2>(Exec{}, edges), graph::directed);
}

graph::Csr<> build(Workload const& workload) {
  Exec const exec;
  auto const undirected = [&](auto const& generated) {
    return graph::from_edges(exec, generated.num_vertices, generated.edges, graph::undirected);
  };
  if (workload.kind == "kron") return undirected(graph::kronecker_edges(exec, workload.size));
  if (workload.kind == "uniform") return undirected(graph::uniform_edges(exec, workload.size));
  if (workload.kind == "grid") return undirected(graph::grid_edges(exec, workload.size));
  return one_arc_to_each_vertex(workload.kind == "hub", workload.size);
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
    for (Index draw = 0; sources.size() < source_count; ++draw) {
      auto const v = static_cast<Index>(detail::RandomStream(7, draw).bits() % csr.num_vertices());
      if (offsets[v + 1] > offsets[v]) sources.push_back(v);
    }
    Array<std::int32_t> const depths("depths", csr.num_vertices());
    peers::plain_bfs_by_vertex(Exec{}, csr, sources[0], depths);
    first_depths = to_host(Exec{}, depths);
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
    while (state.KeepRunningBatch(source_count)) {
      for (Index const source : sources) search(source);
      Exec{}.fence();
    }
    state.counters["TEPS"] = {edges / source_count, benchmark::Counter::kIsIterationInvariantRate};
  }

  double edges_reached(std::vector<std::int32_t> const& depths) const {
    Index arcs = 0;
    for (std::size_t v = 0; v < depths.size(); ++v) {
      if (depths[v] != graph::unreached) arcs += offsets[v + 1] - offsets[v];
    }
    return static_cast<double>(arcs) / 2;
  }
};

void add(std::string const& job, std::string const& implementation, Workload const& workload,
         std::function<void(benchmark::State&, Problem const&)> const& run) {
  add_case(job, implementation, workload.name(),
           [=](benchmark::State& state) { run(state, input<Problem>(workload.name(), workload)); });
}

peers::CsrArrays arrays_of(graph::Csr<> const& csr) {
  return {csr.num_vertices(), csr.num_arcs(), csr.offsets().data(), csr.neighbors().data()};
}

void add_degree_sum_cases(Workload const& workload) {
  add("degree_sum", "korral", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int64_t> const sums("sums", problem.csr.num_vertices());
    Workspace<Exec> workspace;
    problem.measure_sums(state, sums,
                         [&] { graph::degree_sum(Exec{}, problem.csr, sums, workspace); });
  });
  add("degree_sum", "plain", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int64_t> const sums("sums", problem.csr.num_vertices());
    problem.measure_sums(state, sums, [&] { peers::plain_degree_sum(Exec{}, problem.csr, sums); });
  });
  add("degree_sum", "spmv", workload, [](benchmark::State& state, Problem const& problem) {
    Array<float> const sums("sums", problem.csr.num_vertices());
    problem.measure_sums(state, sums, peers::spmv_degree_sum(problem.csr, sums.data()));
  });
  if constexpr (peers::has_cuda) {
    add("degree_sum", "thrust", workload, [](benchmark::State& state, Problem const& problem) {
      Array<std::uint32_t> const sums("sums", problem.csr.num_vertices());
      problem.measure_sums(state, sums,
                           peers::thrust_degree_sum(arrays_of(problem.csr), sums.data()));
    });
  }
}

void add_bfs_cases(Workload const& workload) {
  add("bfs", "korral", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int32_t> const depths("depths", problem.csr.num_vertices());
    Workspace<Exec> workspace;
    problem.measure_searches(
        state,
        [&](Index source) { graph::bfs(Exec{}, problem.csr, source, depths, {}, workspace); },
        [&] { return to_host(Exec{}, depths); });
  });
  if constexpr (peers::has_cuda) {
    add("bfs", "per_edge", workload, [](benchmark::State& state, Problem const& problem) {
      Array<std::int32_t> const depths("depths", problem.csr.num_vertices());
      problem.measure_searches(state, peers::per_edge_bfs(arrays_of(problem.csr), depths.data()),
                               [&] { return to_host(Exec{}, depths); });
    });
  } else if constexpr (!on_gpu) {
    add("bfs", "plain", workload, [](benchmark::State& state, Problem const& problem) {
      peers::QueueBfs bfs(problem.csr);
      problem.measure_searches(
          state, [&](Index source) { bfs.search(source); }, [&] { return bfs.depths; });
    });
  }
}

}  // namespace

void add_cases() {
  constexpr int scale = on_gpu ? 24 : 21;
  for (Workload const& workload : {Workload{"kron", 12}, Workload{"kron", scale},
                                   Workload{"uniform", scale}, Workload{"grid", 512}}) {
    add_degree_sum_cases(workload);
    add_bfs_cases(workload);
  }
  add_degree_sum_cases({"hub", 20});
  add_degree_sum_cases({"ring", 20});
}

}  // namespace korral::bench
