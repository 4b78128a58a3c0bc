#include <numeric>

#include <korral/graph/bfs.hpp>

#include "graph/graphs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

EdgeList path(int vertices) {
  EdgeList edges;
  for (int v = 1; v < vertices; ++v) edges.emplace_back(v - 1, v);
  return edges;
}

void check_search(HostGraph<> const& host_side, graph::Csr<> const& graph,
                  std::vector<Index> const& sources, graph::BfsOptions const& options = {}) {
  auto const depths = poisoned<int>(graph.num_vertices());
  auto const parents = poisoned<int>(graph.num_vertices());
  auto const result = graph::bfs(Exec{}, graph, sources, depths, parents, options);
  auto const expected = graph::reference::bfs(host_side, sources, options);
  EXPECT_TRUE(same(host(depths), expected));
  EXPECT_EQ(graph::reference::first_bad_parent(host_side, expected, host(parents)), -1);
  EXPECT_EQ(result.reached, std::ranges::count_if(expected, [](int depth) { return depth >= 0; }));
  EXPECT_EQ(result.max_depth, std::max(std::ranges::max(expected), 0));
}

/// Undirected, directed with in-edges, and directed without them.
void check_each_form(int vertices, EdgeList const& edges, std::vector<Index> const& sources,
                     graph::BfsOptions const& options = {}) {
  SCOPED_TRACE(detail::concat(vertices, " vertices, ", edges.size(), " edges"));
  auto const both_ways = host_graph(vertices, edges, true);
  check_search(both_ways, wrap(both_ways, {.symmetric = true}), sources, options);
  auto const one_way = host_graph(vertices, edges, false);
  check_search(one_way, wrap(one_way), sources, options);
  check_search(one_way,
               wrap(one_way).with_transpose(wrap(host_graph(vertices, reversed(edges), false))),
               sources, options);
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
  constexpr int cluster = 3000;
  EdgeList edges = random_edges(cluster, 30'000);
  for (auto const& [from, to] : path(101)) edges.emplace_back(from + cluster - 1, to + cluster - 1);
  for (auto const& [from, to] : random_edges(cluster, 30'000, 1, 2)) {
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

TEST(BfsReference, CatchesEachKindOfBadParent) {
  auto const square = host_graph(5, {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {1, 3}}, true);
  auto const first_bad = [&](std::vector<int> const& parents) {
    return graph::reference::first_bad_parent(square, {0, 1, 2, 1, -1}, parents);
  };
  EXPECT_EQ(first_bad({0, 0, 3, 0, -1}), -1);
  EXPECT_EQ(first_bad({1, 0, 3, 0, -1}), 0);
  EXPECT_EQ(first_bad({0, 3, 3, 0, -1}), 1);
  EXPECT_EQ(first_bad({0, 0, 0, 0, -1}), 2);
  EXPECT_EQ(first_bad({0, 0, 1, 0, 2}), 4);
}

}  // namespace
}  // namespace korral::test
