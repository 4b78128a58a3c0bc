// What every job shares: the host's threads, and memory.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <future>

#include <korral/core.hpp>
#include <korral/graph.hpp>
#include <korral/particles.hpp>
#include <korral/points.hpp>

#include "support/device.hpp"

namespace korral::test {
namespace {

struct Results {
  std::vector<int> sorted;
  std::vector<int> depths;
  std::vector<std::int64_t> degree_sums;
  std::vector<double> direct;
  std::vector<double> tree;
  std::vector<float> centroids;

  bool operator==(Results const&) const = default;
};

Results run_each_job(Exec const& exec, std::uint64_t seed, Workspace<Exec>& workspace) {
  Results results;
  auto const keys = to_device(exec, random_values<int>(50'000, -999, 999, seed));
  korral::sort(exec, keys, workspace);
  results.sorted = to_host(exec, keys);

  auto const edges = graph::kronecker_edges(exec, 12, seed);
  auto const csr =
      graph::from_edges(exec, edges.num_vertices, edges.edges, graph::undirected, {}, workspace);
  auto const depths = to_device(exec, std::vector<int>(csr.num_vertices()));
  graph::bfs(exec, csr, std::vector<Index>{0, 1, 2, 3}, depths, {}, workspace);
  results.depths = to_host(exec, depths);
  auto const sums = to_device(exec, std::vector<std::int64_t>(csr.num_vertices()));
  graph::degree_sum(exec, csr, sums, workspace);
  results.degree_sums = to_host(exec, sums);

  auto const bodies = particles::plummer_sphere(1000, seed);
  auto const positions = to_device<3>(exec, bodies.positions);
  auto const masses = to_device(exec, bodies.masses);
  auto const pulls = to_device<3>(exec, bodies.velocities);
  particles::accelerations(exec, positions, masses, pulls, {}, workspace);
  results.direct = to_host(exec, pulls);
  particles::accelerations(exec, positions, masses, pulls, {.method = particles::Method::tree},
                           workspace);
  results.tree = to_host(exec, pulls);

  auto const xyz = to_device<3>(exec, points::wavy_surface(30'000, seed));
  results.centroids = to_host(exec, points::decimate(exec, xyz, {.voxel = 0.2}, workspace).points);
  return results;
}

TEST(TwoHostThreads, GetWhatEachWouldGetAlone) {
#if defined(KOKKOS_ENABLE_ATOMICS_BYPASS)
  GTEST_SKIP() << "this Kokkos was built for one host thread";
#endif
  // OpenMP shares its threads out among the parts, so each instance is a part of its own.
  auto const new_instance = [] {
    return Kokkos::Experimental::partition_space(Exec{}, std::vector<int>{1})[0];
  };
  std::array const instances{new_instance(), new_instance()};
  std::array<Workspace<Exec>, 2> workspaces;
  auto const run = [&](std::size_t k) {
    return run_each_job(instances.at(k), k + 1, workspaces.at(k));
  };
  std::array const alone{run(0), run(1)};
  ASSERT_NE(alone[0].depths, alone[1].depths);
  ASSERT_TRUE(std::ranges::is_sorted(alone[0].sorted));
  auto const count_differences = [&](std::size_t k) {
    int differences = 0;
    for (int round = 0; round < 8; ++round) differences += run(k) == alone.at(k) ? 0 : 1;
    return differences;
  };
  auto first = std::async(std::launch::async, count_differences, 0);
  auto second = std::async(std::launch::async, count_differences, 1);
  EXPECT_EQ(first.get(), 0);
  EXPECT_EQ(second.get(), 0);
}

TEST(Memory, RunningOutNamesTheSizeAndSpoilsNothing) {
  Workspace<Exec> workspace;
  Results const before = run_each_job(Exec{}, 1, workspace);
  EXPECT_TRUE(fails_with("memory for 1125899906842624 more bytes", [&] {
    detail::Scratch<Exec>(workspace).take<double>(Exec{}, Index{1} << 47);
  }));
  EXPECT_TRUE(fails_with("memory for 3377699720527872 more bytes",
                         [&] { detail::allocate<Rows<double>>("rows", Exec{}, Index{1} << 47); }));
  EXPECT_THROW(points::Field<Exec>::allocate(Exec{}, points::Scalar::int8, Index{1} << 49, 2, {}),
               MemoryError);
  EXPECT_TRUE(run_each_job(Exec{}, 1, workspace) == before);
}

/// Leaves less than 32 MiB for Views, for as long as it lives.
class MemoryHog {
 public:
  MemoryHog() {
    getrlimit(RLIMIT_AS, &before_);
    if constexpr (!backend::Traits<Exec>::is_gpu) {
      rlimit limit = before_;
      std::ifstream("/proc/self/statm") >> limit.rlim_cur;
      limit.rlim_cur = limit.rlim_cur * static_cast<rlim_t>(getpagesize()) + (16 << 20);
      setrlimit(RLIMIT_AS, &limit);
    }
    for (Index bytes = Index{1} << 36; bytes >= 32 << 20;) {
      try {
        held_.push_back(uninitialized_view<Bytes>("hog", Exec{}, bytes));
      } catch (MemoryError const&) {
        bytes /= 2;
      }
    }
  }
  MemoryHog(MemoryHog const&) = delete;
  MemoryHog& operator=(MemoryHog const&) = delete;
  ~MemoryHog() { setrlimit(RLIMIT_AS, &before_); }

 private:
  using Bytes = Kokkos::View<char*, Exec::memory_space>;

  rlimit before_{};
  std::vector<Bytes> held_;
};

TEST(Memory, GraphAnalyticsSayThatTheirScratchRanOut) {
  constexpr Index count = 10'000'000;
  graph::Csr<> const lonely(device(std::vector<std::int64_t>(count + 1)),
                            device(std::vector<int>{}),
                            {.symmetric = true, .sorted = true, .simple = true});
  auto const labels = poisoned<int>(count);
  auto const scores = poisoned<double>(count);
  Workspace<Exec> workspace;
  {
    MemoryHog const hog;
    EXPECT_THROW(graph::communities(Exec{}, lonely, labels, {}, workspace), MemoryError);
    EXPECT_THROW(graph::betweenness(Exec{}, lonely, scores, {.samples = 1}, workspace),
                 MemoryError);
    EXPECT_THROW(graph::strong_components(Exec{}, lonely, labels, workspace), MemoryError);
    EXPECT_TRUE(fails_with("memory for 80000000 more bytes",
                           [&] { graph::core_numbers(Exec{}, lonely, labels, workspace); }));
  }
  EXPECT_EQ(graph::strong_components(Exec{}, lonely, labels, workspace), count);
}

}  // namespace
}  // namespace korral::test
