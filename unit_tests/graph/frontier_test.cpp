#include <set>

#include <korral/graph/frontier.hpp>

#include "graph/graphs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

void check_three_steps(HostGraph<> const& host_side, graph::Csr<> const& graph) {
  graph::Frontier frontier(Exec{}, graph);
  EXPECT_TRUE(frontier.empty());
  frontier.assign_if("start", Exec{}, KOKKOS_LAMBDA(int v) { return v % 50 == 0; });
  std::vector<int> expected;
  for (int v = 0; v < graph.num_vertices(); v += 50) expected.push_back(v);
  auto const calls = device(std::vector<int>(graph.num_arcs()));
  std::vector<int> expected_calls(graph.num_arcs());
  for (int step = 0; step < 3; ++step) {
    ASSERT_TRUE(same(ascending(frontier.vertices()), expected));
    frontier.advance(
        "step", Exec{}, KOKKOS_LAMBDA(int v, int u, Index arc) {
          Kokkos::atomic_inc(&calls(arc));
          return (v + u) % 3 != 1;
        });
    std::set<int> next;
    for (int const v : expected) {
      for (Index arc = host_side.offsets[v]; arc < host_side.offsets[v + 1]; ++arc) {
        ++expected_calls[arc];
        if ((v + host_side.neighbors[arc]) % 3 != 1) next.insert(host_side.neighbors[arc]);
      }
    }
    expected.assign(next.begin(), next.end());
  }
  EXPECT_TRUE(same(host(calls), expected_calls));
}

TEST(Frontier, FollowsEachArcOnceAndListsEachVertexOnce) { for_each_graph(check_three_steps); }

DEVICE_TEST(Frontier, AdvancesUntilEmptyOrForSoManySteps) {
  graph::Frontier frontier(Exec{}, wrap(host_graph(1000, path(1000), true)));
  auto const onward = KOKKOS_LAMBDA(int v, int u) { return u > v; };
  frontier.assign(Exec{}, {0, 500, 0});
  EXPECT_EQ(frontier.advance_until_empty("walk", Exec{}, onward, 301).visited, 602);
  EXPECT_EQ(ascending(frontier.vertices()), (std::vector<int>{301, 801}));
  EXPECT_EQ(frontier.advance_until_empty("walk", Exec{}, onward).steps, 699);
  EXPECT_TRUE(frontier.empty());
  EXPECT_TRUE(fails_with("source 1000", [&] { frontier.assign(Exec{}, 1000); }));
}

DEVICE_TEST(Frontier, Behaves) {
  graph::Frontier frontier(Exec{}, wrap(host_graph(3000, random_edges(3000, 20'000, 3), true)));
  auto const onward = KOKKOS_LAMBDA(int v, int u) { return u > v; };
  EXPECT_TRUE(behaves([&](Exec const& exec, auto&) {
    frontier.assign(exec, 0);
    frontier.advance_until_empty("korral::test::walk", exec, onward);
  }));
}

}  // namespace
}  // namespace korral::test
