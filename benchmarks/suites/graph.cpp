#include <korral/graph/reference_structure.hpp>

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

/// The products alone are timed. Each vertex's own degree is added for the check.
[[maybe_unused]] void measure_products(benchmark::State& state, Problem const& problem,
                                       int algorithm, int products) {
  if constexpr (peers::has_cuda) {
    Array<float> const sums("sums", problem.csr.num_vertices());
    auto const multiply =
        peers::cusparse_neighbor_degrees(arrays_of(problem.csr), algorithm, sums.data());
    auto const work = [&] {
      for (int k = 0; k < products; ++k) multiply();
    };
    measure(state, static_cast<double>(problem.csr.num_arcs()), work, [&] {
      auto const found = to_host(Exec{}, sums);
      for (std::size_t v = 0; v < found.size(); ++v) {
        auto const wanted =
            static_cast<double>(problem.sums[v] - problem.offsets[v + 1] + problem.offsets[v]);
        require(std::abs(found[v] - wanted) <= 1e-2 * wanted, "a product differs");
      }
    });
  }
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
      std::string const name = "cusparse_alg" + std::to_string(algorithm);
      add("degree_sum", name, workload, [=](benchmark::State& state, Problem const& problem) {
        measure_products(state, problem, algorithm, 1);
      });
      add("pagerank", name, workload, [=](benchmark::State& state, Problem const& problem) {
        measure_products(state, problem, algorithm, 20);
      });
    }
  }
}

/// A user's own sum over the neighbours, here of their numbers' low bits.
KORRAL_HOLDS_LAMBDAS void measure_neighbor_sums(benchmark::State& state, Problem const& problem,
                                                bool is_plain) {
  Index const vertices = problem.csr.num_vertices();
  Array<float> const values("values", vertices);
  Array<float> const sums("sums", vertices);
  korral::parallel_for(
      "values", Exec{}, 0, vertices,
      KOKKOS_LAMBDA(Index v) { values(v) = static_cast<float>(v % 4); });
  auto const value = KOKKOS_LAMBDA(int, int u) { return values(u); };
  auto const out = graph::out_arcs(problem.csr);
  Workspace<Exec> workspace;
  auto const work = [&] {
    if (is_plain) return peers::plain_neighbor_sums(Exec{}, problem.csr, values, sums);
    graph::neighbor_reduce("sums", Exec{}, problem.csr, 0.F, Plus{}, value, sums, workspace);
  };
  auto const is_right = KOKKOS_LAMBDA(Index v) {
    int sum = 0;
    for (Index arc = out.begin(v); arc < out.end(v); ++arc) sum += out.neighbors[arc] % 4;
    return sums(v) == static_cast<float>(sum);
  };
  measure(state, static_cast<double>(problem.csr.num_arcs()), work,
          [&] { require_all(vertices, "a sum is wrong", is_right); });
  count_memory(state, problem, workspace, {8, 4});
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
    state.counters["levels"] = levels / static_cast<double>(problem.sources.size());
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
    if (workload.kind == "path") return add_peer("one_block", &peers::one_block_bfs);
    if (workload.is_deep()) return add_peer("cooperative", &peers::cooperative_bfs);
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

/// The lengths of a grid's or a mesh's edges may fall by some `decades` from one side to the other.
KORRAL_HOLDS_LAMBDAS void measure_paths(benchmark::State& state, Problem const& problem,
                                        Workload const& workload, float decades) {
  auto const generated = generate(workload);
  auto const edges = generated.edges;
  auto const lengths = graph::random_weights<float>(Exec{}, static_cast<Index>(edges.extent(0)));
  int const side = workload.size;
  korral::parallel_for(
      "grade", Exec{}, 0, decades > 0 ? static_cast<Index>(lengths.size()) : 0,
      KOKKOS_LAMBDA(Index e) {
        lengths(e) *= Kokkos::pow(
            10.F, -decades * static_cast<float>(edges(e, 0) % side) / static_cast<float>(side));
      });
  auto const weighted =
      graph::from_weighted_edges(Exec{}, generated.num_vertices, edges, lengths, graph::undirected);
  Array<float> const distances("distances", generated.num_vertices);
  Index const source = problem.sources[0];
  measure_job(
      state, problem, {4, 8},
      [&](auto& workspace) {
        graph::shortest_paths(Exec{}, weighted.graph, weighted.weights, source, distances, {},
                              workspace);
      },
      [&] { check_distances(weighted, source, distances); });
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
    measure_paths(state, problem, workload, 0);
  });
  if (workload.kind == "grid" || workload.kind == "mesh") {
    add("sssp_graded", "korral", workload,
        [workload](benchmark::State& state, Problem const& problem) {
          measure_paths(state, problem, workload, 8);
        });
  }
  for (bool const is_plain : {false, true}) {
    add("neighbor_reduce", is_plain ? "plain" : "korral", workload,
        [is_plain](benchmark::State& state, Problem const& problem) {
          measure_neighbor_sums(state, problem, is_plain);
        });
  }
  if constexpr (peers::has_cuda) {
    add("build", "cub", workload, [workload](benchmark::State& state, Problem const& problem) {
      auto const generated = generate(workload);
      auto const build = peers::cub_sorted_arcs(generated.num_vertices,
                                                static_cast<Index>(generated.edges.extent(0)),
                                                generated.edges.data());
      while (state.KeepRunning()) {
        state.PauseTiming();
        build.pack();
        state.ResumeTiming();
        require(build.sort() == problem.csr.num_arcs(), "the number of arcs differs");
      }
    });
  }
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

/// The references would take minutes on the largest graphs, so the checks are of what must hold.
KORRAL_HOLDS_LAMBDAS void measure_cores(benchmark::State& state, Problem const& problem) {
  Array<std::int32_t> const cores("cores", problem.csr.num_vertices());
  auto const out = graph::out_arcs(problem.csr);
  auto const is_supported = KOKKOS_LAMBDA(Index v) {
    Index as_deep = 0;
    Index deeper = 0;
    for (Index arc = out.begin(v); arc < out.end(v); ++arc) {
      as_deep += cores(out.neighbors[arc]) >= cores(v) ? 1 : 0;
      deeper += cores(out.neighbors[arc]) > cores(v) ? 1 : 0;
    }
    return deeper <= cores(v) && cores(v) <= as_deep && (cores(v) > 0) == (out.degree(v) > 0);
  };
  measure_job(
      state, problem, {4, 4},
      [&](auto& workspace) { graph::core_numbers(Exec{}, problem.csr, cores, workspace); },
      [&] { require_all(problem.csr.num_vertices(), "a core number is wrong", is_supported); });
}

graph::reference::HostGraph<> on_host(graph::Csr<> const& csr) {
  return {to_host(Exec{}, csr.offsets()), to_host(Exec{}, csr.neighbors())};
}

/// Each edge goes one way, at random.
KORRAL_HOLDS_LAMBDAS void measure_strong_components(benchmark::State& state, Problem const& problem,
                                                    Workload const& workload) {
  auto const generated = generate(workload);
  auto const edges = generated.edges;
  korral::parallel_for(
      "turn", Exec{}, 0, static_cast<Index>(edges.extent(0)), KOKKOS_LAMBDA(Index e) {
        if (detail::RandomStream(7, e).bits() % 2 == 1)
          Kokkos::kokkos_swap(edges(e, 0), edges(e, 1));
      });
  auto const one_way = graph::from_edges(Exec{}, generated.num_vertices, edges, graph::directed);
  Array<std::int32_t> const labels("labels", generated.num_vertices);
  measure_job(
      state, problem, spanning_tree,
      [&](auto& workspace) { graph::strong_components(Exec{}, one_way, labels, workspace); },
      [&] {
        require(to_host(Exec{}, labels) == graph::reference::strong_components(on_host(one_way)),
                "a label differs");
      });
}

/// An iteration has 16 sources.
void measure_betweenness(benchmark::State& state, Problem const& problem) {
  graph::BetweennessOptions const options{.samples = 16};
  Array<double> const scores("scores", problem.csr.num_vertices());
  measure_job(
      state, problem, {8, options.samples * 8},
      [&](auto& workspace) { graph::betweenness(Exec{}, problem.csr, scores, options, workspace); },
      [&] {
        // A shortest path of d arcs has d - 1 vertices within it.
        Array<std::int32_t> const depths("depths", scores.size());
        double inner = 0;
        for (Index const source : graph::betweenness_sources(problem.csr.num_vertices(), options)) {
          for (int const depth : problem.plain_depths(source, depths))
            inner += std::max(depth - 1, 0);
        }
        auto const found = to_host(Exec{}, scores);
        double const sum =
            std::reduce(found.begin(), found.end()) * 32 / static_cast<double>(found.size());
        require(std::abs(sum - inner) <= 1e-9 * inner, "the scores don't add up");
      });
}

void measure_communities(benchmark::State& state, Problem const& problem) {
  Array<std::int32_t> const labels("labels", problem.csr.num_vertices());
  double modularity = 0;
  measure_job(
      state, problem, {4, 4},
      [&](auto& workspace) {
        modularity = graph::communities(Exec{}, problem.csr, labels, {}, workspace).modularity;
      },
      [&] {
        require(std::abs(modularity - graph::reference::modularity(on_host(problem.csr), {},
                                                                   to_host(Exec{}, labels))) < 1e-9,
                "the modularity differs");
      });
  state.counters["modularity"] = modularity;
}

void add_structure_cases(Workload const& workload) {
  add("cores", "korral", workload, measure_cores);
  add("strong_components", "korral", workload,
      [workload](benchmark::State& state, Problem const& problem) {
        measure_strong_components(state, problem, workload);
      });
  add("betweenness", "korral", workload, measure_betweenness);
  add("communities", "korral", workload, measure_communities);
}

}  // namespace

void add_cases() {
  constexpr int scale = on_gpu ? 24 : 21;
  constexpr int side = on_gpu ? 4096 : 2048;
  for (Workload const& workload :
       {Workload{"kron", 12}, Workload{"kron", 14}, Workload{"kron", scale - 4},
        Workload{"kron", scale - 2}, Workload{"kron", scale}, Workload{"uniform", scale},
        Workload{"grid", side}, Workload{"road", side}, Workload{"mesh", on_gpu ? 256 : 160}}) {
    add_degree_sum_cases(workload);
    add_bfs_cases(workload);
    add_analytics_cases(workload);
  }
  for (Workload const& workload :
       {Workload{"kron", 12}, Workload{"kron", 21}, Workload{"road", 2048}})
    add_structure_cases(workload);
  add_analytics_cases({"grid", 64});
  add_bfs_cases({"path", 100'000});
  add_degree_sum_cases({"hub", 20});
  add_degree_sum_cases({"ring", 20});
}

}  // namespace korral::bench
