#include "graph_checks.hpp"
#include "graph_problem.hpp"
#include "peers/cpu.hpp"
#include "peers/cuda.hpp"
#include "peers/plain.hpp"
#include "peers/spmv.hpp"

namespace korral::bench {
namespace {

void add(std::string const& job, std::string const& implementation, Workload const& workload,
         std::function<void(benchmark::State&, Problem const&)> const& run) {
  add_case(job, implementation, workload.name(),
           [=](benchmark::State& state) { run(state, input<Problem>(workload.name(), workload)); });
}

/// What a job must read or write for each vertex, beside its row's start, and for each arc.
struct Footprint {
  Index vertex_bytes;
  Index arc_bytes;
};

void count_memory(benchmark::State& state, Problem const& problem, Workspace<Exec> const& workspace,
                  Footprint const& least) {
  state.counters["scratch_per_vertex"] =
      static_cast<double>(workspace.bytes()) / static_cast<double>(problem.csr.num_vertices());
  count_bytes(state, problem.csr.num_vertices() * (8 + least.vertex_bytes) +
                         problem.csr.num_arcs() * least.arc_bytes);
}

/// A depth or label, and the one arc that joins the vertex to the rest.
constexpr Footprint spanning_tree{8, 0};

peers::CsrArrays arrays_of(graph::Csr<> const& csr) {
  return {csr.num_vertices(), csr.num_arcs(), csr.offsets().data(), csr.neighbors().data()};
}

void add_degree_sum_cases(Workload const& workload) {
  add("degree_sum", "korral", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int64_t> const sums("sums", problem.csr.num_vertices());
    Workspace<Exec> workspace;
    problem.measure_sums(state, sums,
                         [&] { graph::degree_sum(Exec{}, problem.csr, sums, workspace); });
    count_memory(state, problem, workspace, {8, 4});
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
    for (int const algorithm : {1, 2}) {
      add("degree_sum", "cusparse_alg" + std::to_string(algorithm), workload,
          [algorithm](benchmark::State& state, Problem const& problem) {
            // The product alone is timed. Each vertex's own degree is added for the check.
            Array<float> const sums("sums", problem.csr.num_vertices());
            auto const multiply =
                peers::cusparse_neighbor_degrees(arrays_of(problem.csr), algorithm, sums.data());
            measure(state, static_cast<double>(problem.csr.num_arcs()), multiply, [&] {
              auto const found = to_host(Exec{}, sums);
              for (std::size_t v = 0; v < found.size(); ++v) {
                auto const wanted = static_cast<double>(problem.sums[v] - problem.offsets[v + 1] +
                                                        problem.offsets[v]);
                require(std::abs(found[v] - wanted) <= 1e-2 * wanted, "a product differs");
              }
            });
          });
    }
  }
}

void add_bfs_cases(Workload const& workload) {
  add("bfs", "korral", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int32_t> const depths("depths", problem.csr.num_vertices());
    Workspace<Exec> workspace;
    auto const search = [&](Index source) {
      return graph::bfs(Exec{}, problem.csr, source, depths, {}, workspace);
    };
    problem.measure_searches(state, search, [&] { return to_host(Exec{}, depths); });
    double levels = 0;
    for (Index const source : problem.sources)
      levels += static_cast<double>(search(source).max_depth + 1);
    state.counters["levels"] = levels / source_count;
    count_memory(state, problem, workspace, spanning_tree);
  });
  auto const add_peer = [&](char const* name, auto const make) {
    add("bfs", name, workload, [=](benchmark::State& state, Problem const& problem) {
      Array<std::int32_t> const depths("depths", problem.csr.num_vertices());
      problem.measure_searches(state, make(arrays_of(problem.csr), depths.data()),
                               [&] { return to_host(Exec{}, depths); });
    });
  };
  if constexpr (peers::has_cuda) {
    // The others would wait for the host, or pass over every arc, at each of thousands of levels.
    if (workload.kind == "grid") return add_peer("cooperative", &peers::cooperative_bfs);
    add_peer("direction", &peers::cuda_direction_bfs);
    add_peer("per_edge", &peers::per_edge_bfs);
  } else if constexpr (!on_gpu) {
    add_peer("direction", &peers::cpu_direction_bfs);
    add("bfs", "plain", workload, [](benchmark::State& state, Problem const& problem) {
      peers::QueueBfs bfs(problem.csr);
      problem.measure_searches(
          state, [&](Index source) { bfs.search(source); }, [&] { return bfs.depths; });
    });
  }
}

/// A case whose run(workspace) is checked once and then timed.
void measure_job(benchmark::State& state, Problem const& problem, Footprint const& least,
                 std::function<void(Workspace<Exec>&)> const& run,
                 std::function<void()> const& check) {
  Workspace<Exec> workspace;
  measure(state, static_cast<double>(problem.csr.num_arcs()), [&] { run(workspace); }, check);
  count_memory(state, problem, workspace, least);
}

/// An iteration is 20 of PageRank's.
template <class Rank>
void measure_pagerank(benchmark::State& state, Problem const& problem) {
  constexpr graph::PageRankOptions options{.tolerance = 0, .max_iterations = 20};
  Array<Rank> const ranks("ranks", problem.csr.num_vertices());
  measure_job(
      state, problem,
      {options.max_iterations * (8 + 2 * Index{sizeof(Rank)}) - 8, options.max_iterations * 4},
      [&](auto& workspace) { graph::pagerank(Exec{}, problem.csr, ranks, options, workspace); },
      [&] {
        Array<Rank> const before("before", ranks.size());
        graph::pagerank(Exec{}, problem.csr, before,
                        {.tolerance = 0, .max_iterations = options.max_iterations - 1});
        check_rank_step(problem.csr, before, ranks);
      });
  state.counters["step_seconds"] = {
      static_cast<double>(options.max_iterations),
      benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void add_analytics_cases(Workload const& workload) {
  add("components", "korral", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int32_t> const labels("labels", problem.csr.num_vertices());
    measure_job(
        state, problem, spanning_tree,
        [&](auto& workspace) { graph::components(Exec{}, problem.csr, labels, workspace); },
        [&] { check_components(problem.csr, labels, problem.first_depths); });
  });
  add("pagerank", "korral", workload, measure_pagerank<float>);
  add("pagerank_double", "korral", workload, measure_pagerank<double>);
  add("triangles", "korral", workload, [](benchmark::State& state, Problem const& problem) {
    Array<std::int64_t> const counts("counts", problem.csr.num_vertices());
    measure_job(
        state, problem, {8, 4},
        [&](auto& workspace) { graph::triangles(Exec{}, problem.csr, counts, workspace); },
        [&] { check_triangles(problem.csr, counts); });
  });
  add("sssp", "korral", workload, [workload](benchmark::State& state, Problem const& problem) {
    auto const generated = generate(workload);
    auto const weighted = graph::from_weighted_edges(
        Exec{}, generated.num_vertices, generated.edges,
        graph::random_weights<float>(Exec{}, static_cast<Index>(generated.edges.extent(0))),
        graph::undirected);
    Array<float> const distances("distances", generated.num_vertices);
    Index const source = problem.sources[0];
    measure_job(
        state, problem, {4, 8},
        [&](auto& workspace) {
          graph::shortest_paths(Exec{}, weighted.graph, weighted.weights, source, distances, {},
                                workspace);
        },
        [&] { check_distances(weighted, source, distances); });
  });
  add("build", "korral", workload, [workload](benchmark::State& state, Problem const& problem) {
    auto const generated = generate(workload);
    graph::Csr<> built;
    measure_job(
        state, problem, {0, 8},
        [&](auto& workspace) {
          built = {};
          built = graph::from_edges(Exec{}, generated.num_vertices, generated.edges,
                                    graph::undirected, {}, workspace);
        },
        [&] { check_built(built, generated.edges); });
  });
}

}  // namespace

void add_cases() {
  constexpr int scale = on_gpu ? 24 : 21;
  for (Workload const& workload :
       {Workload{"kron", 12}, Workload{"kron", scale - 4}, Workload{"kron", scale - 2},
        Workload{"kron", scale}, Workload{"uniform", scale},
        Workload{"grid", on_gpu ? 4096 : 2048}}) {
    add_degree_sum_cases(workload);
    add_bfs_cases(workload);
    add_analytics_cases(workload);
  }
  add_degree_sum_cases({"hub", 20});
  add_degree_sum_cases({"ring", 20});
}

}  // namespace korral::bench
