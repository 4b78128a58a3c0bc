#include <numeric>

#include <korral/graph/bfs.hpp>

#include "graph/graphs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

void check_search(HostGraph<> const& host_side, graph::Csr<> const& graph,
                  std::vector<Index> const& sources, graph::BfsOptions const& options = {}) {
  auto const depths = poisoned<int>(graph.num_vertices());
  auto const parents = poisoned<int>(graph.num_vertices());
  auto const result = graph::bfs(Exec{}, graph, sources, depths, parents, options);
  auto const expected = graph::reference::bfs(host_side, sources, options);
  EXPECT_TRUE(same(host(depths), expected));
  EXPECT_FALSE(
      graph::reference::check_bfs_tree(host_side, sources, expected, host(parents), options));
  EXPECT_EQ(result.reached, std::ranges::count_if(expected, [](int depth) { return depth >= 0; }));
  EXPECT_EQ(result.max_depth, std::max(std::ranges::max(expected), 0));
}

void check_each_form(int vertices, EdgeList const& edges, std::vector<Index> const& sources,
                     graph::BfsOptions const& options = {}) {
  for_each_form(vertices, edges, [&](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    check_search(host_side, graph, sources, options);
  });
}

TEST(Bfs, APathFromBothEnds) {
  auto const depths = poisoned<int>(5);
  graph::bfs(Exec{}, wrap(host_graph(5, path(5), true), {.symmetric = true}), {0, 4}, depths);
  EXPECT_EQ(host(depths), (std::vector<int>{0, 1, 2, 1, 0}));
}

TEST(Bfs, MatchesTheReferenceOnRandomGraphs) {
  for (int const vertices : {1, 2, 31, 32, 33, 1000, 4096, 4097, 40'000}) {
    for (Index const edges_each : {0, 1, 8}) {
      for (double const skew : {1.0, 5.0}) {
        check_each_form(vertices, random_edges(vertices, vertices * edges_each, skew),
                        {vertices / 50});
      }
    }
  }
}

TEST(Bfs, SwitchesDirectionMoreThanOnce) {
  // A resident grid takes even middling levels top-down.
  constexpr int cluster = backend::Traits<Exec>::has_grid_barrier ? 100'000 : 3000;
  constexpr Index each = 10 * Index{cluster};
  EdgeList edges = random_edges(cluster, each);
  for (auto const& [from, to] : path(101)) edges.emplace_back(from + cluster - 1, to + cluster - 1);
  for (auto const& [from, to] : random_edges(cluster, each, 1, 2)) {
    edges.emplace_back(from + cluster + 99, to + cluster + 99);
  }
  check_each_form(2 * cluster + 500, edges, {0});
}

TEST(Bfs, FindsAHubWhoseOnlyWayInComesLateInItsRow) {
  // Vertex 0 reaches 1..2000 at once, which turns the search bottom-up. Each of the last three
  // vertices has 1000 unreached neighbours first; two then have some in the frontier.
  EdgeList edges;
  for (int v = 1; v <= 2000; ++v) edges.emplace_back(0, v);
  for (int hub = 0; hub < 3; ++hub) {
    for (int k = 1; k <= 1000; ++k) edges.emplace_back(2000 + 1000 * hub + k, 5001 + hub);
    for (int k = 1; k <= 300 * hub; ++k) edges.emplace_back(k, 5001 + hub);
  }
  check_each_form(5004, edges, {0});
}

TEST(Bfs, TakesManyRepeatedOrNoSources) {
  std::vector<Index> sources(700);
  std::iota(sources.begin(), sources.end(), 0);
  sources.insert(sources.end(), {3, 3, 699});
  check_each_form(20'000, random_edges(20'000, 30'000), sources);
  check_each_form(50, path(50), {});
}

TEST(Bfs, StopsAtTheDepthLimit) {
  for (Index const limit : {0, 1, 3}) {
    check_each_form(5000, random_edges(5000, 30'000), {1}, {.max_depth = limit});
  }
}

TEST(Bfs, TakesOtherIndexTypesAndAStridedOutput) {
  Rows<std::int64_t> const table("table", 3);
  graph::bfs(Exec{},
             wrap<std::uint32_t, std::int32_t>(host_graph(3, {{1, 0}}, true), {.symmetric = true}),
             1, Kokkos::subview(table, Kokkos::ALL, 2));
  EXPECT_EQ(host(table), (std::vector<std::int64_t>{0, 0, 1, 0, 0, 0, 0, 0, graph::unreached}));
}

TEST(Bfs, RefusesBadArguments) {
  auto const graph = wrap(host_graph(3, path(3), true));
  auto const depths = poisoned<int>(3);
  EXPECT_TRUE(fails_with("source 3 is not in a graph of 3 vertices",
                         [&] { graph::bfs(Exec{}, graph, 3, depths); }));
  EXPECT_TRUE(fails_with("source -1", [&] { graph::bfs(Exec{}, graph, {0, -1}, depths); }));
  EXPECT_TRUE(
      fails_with("depths has 2 entries", [&] { graph::bfs(Exec{}, graph, 0, poisoned<int>(2)); }));
  EXPECT_TRUE(fails_with("parents has 0 entries",
                         [&] { graph::bfs(Exec{}, graph, 0, depths, poisoned<int>(0)); }));
  EXPECT_TRUE(fails_with("max_depth is -1",
                         [&] { graph::bfs(Exec{}, graph, 0, depths, {.max_depth = -1}); }));
}

TEST(Bfs, BehavesWhateverTheNextSource) {
  auto const graph =
      wrap(host_graph(30'001, random_edges(30'000, 200'000), true), {.symmetric = true});
  auto const depths = poisoned<int>(30'001);
  int source = 30'000;  // Isolated, so the first search does far less than the second.
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    graph::bfs(exec, graph, std::exchange(source, 0), depths, {}, workspace);
  }));
}

TEST(Bfs, ALongSearchWaitsForNoLevel) {
  check_each_form(10'000, grid(100), {5050});
  auto const graph = wrap(host_graph(5000, path(5000), true), {.symmetric = true});
  auto const depths = poisoned<int>(5000);
  EXPECT_LT(count_fences([&] { graph::bfs(Exec{}, graph, 0, depths); }), 20);
}

TEST(Bfs, NeedsAtMost16BytesAVertex) {
  for (Index const edges_each : {1, 400}) {
    auto const edges = host_graph(3000, random_edges(3000, 3000 * edges_each, 3), true);
    Workspace<Exec> workspace;
    graph::bfs(Exec{}, wrap(edges, {.symmetric = true}), 0, poisoned<int>(3000), {}, workspace);
    EXPECT_LE(workspace.bytes(), 16U * 3000);
  }
}

TEST(BfsReference, NamesEachOfGraph500sRules) {
  auto const square = host_graph(5, {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {1, 3}}, true);
  auto const broken = [&](std::vector<int> const& depths, std::vector<int> const& parents) {
    auto const breach =
        graph::reference::check_bfs_tree(square, std::vector<Index>{0}, depths, parents);
    return breach ? breach->rule : 0;
  };
  EXPECT_EQ(broken({0, 1, 2, 1, -1}, {0, 0, 3, 0, -1}), 0);
  EXPECT_EQ(broken({0, 1, 2, 1, -1}, {0, 3, 3, 1, -1}), 1);
  EXPECT_EQ(broken({0, 1, 2, 1, 0}, {0, 0, 3, 0, 4}), 1);
  EXPECT_EQ(broken({0, 1, 2, 1, -1}, {0, 0, 4, 0, -1}), 1);
  EXPECT_EQ(broken({0, 1, 2, 1, -1}, {0, 3, 3, 0, -1}), 2);
  EXPECT_EQ(broken({0, 1, 2, 2, -1}, {0, 0, 1, 1, -1}), 3);
  EXPECT_EQ(broken({0, 1, -1, 1, -1}, {0, 0, -1, 0, -1}), 4);
  EXPECT_EQ(broken({0, 1, 1, 1, -1}, {0, 0, 0, 0, -1}), 5);
}

}  // namespace
}  // namespace korral::test
