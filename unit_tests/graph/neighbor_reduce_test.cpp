#include <korral/graph/degree_sum.hpp>

#include "graph/graphs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

using Sums = std::vector<std::int64_t>;

template <class Graph>
Sums degree_sums(Graph const& graph) {
  auto const sums = poisoned<std::int64_t>(graph.num_vertices());
  graph::degree_sum(Exec{}, graph, sums);
  return host(sums);
}

TEST(DegreeSum, OfATriangleFromRowStartsWithNoClosingEntry) {
  auto const neighbors = device<int>({1, 2, 0, 2, 0, 1});
  auto const triangle = graph::from_row_starts(Exec{}, device<int>({0, 2, 4}), neighbors);
  EXPECT_EQ(triangle.neighbors().data(), neighbors.data());
  EXPECT_EQ(degree_sums(triangle), (Sums{6, 6, 6}));
}

TEST(DegreeSum, IsolatedVerticesShiftNothing) {
  EXPECT_EQ(degree_sums(wrap(host_graph(9, {{2, 3}, {3, 7}}, true))),
            (Sums{0, 0, 3, 4, 0, 0, 0, 3, 0}));
  EXPECT_EQ(degree_sums(wrap(host_graph(20'000, {}, true))), Sums(20'000, 0));
  EXPECT_EQ(degree_sums(graph::Csr<>{}), Sums{});
}

TEST(DegreeSum, ALoopCountsInTheDegreeButIsNoNeighbour) {
  EXPECT_EQ(degree_sums(wrap(host_graph(2, {{0, 0}, {0, 1}}, true))), (Sums{3, 3}));
}

TEST(DegreeSum, MatchesTheReference) {
  for (Index const count : boundary_sizes()) {
    for (double const skew : {1.0, 12.0}) {
      int const vertices = static_cast<int>(count) / 3 + 1;
      auto const graph =
          host_graph(vertices, random_edges(vertices, count - count / 3, skew), false);
      EXPECT_TRUE(same(degree_sums(wrap(graph)), graph::reference::degree_sum(graph))) << count;
    }
  }
}

TEST(DegreeSum, HubsAroundSixteenBitsAndSumsPast32) {
  for (int const spokes : {65'534, 65'535, 65'536, 300'000}) {
    // Vertex 1 has as many repeated arcs to the hub as the hub has spokes.
    EdgeList edges(spokes, {1, 0});
    for (int k = 0; k < spokes; ++k) edges.emplace_back(0, k + 2);
    Sums expected(spokes + 2, 0);
    expected[0] = spokes;
    expected[1] = spokes + std::int64_t{spokes} * spokes;
    EXPECT_TRUE(same(degree_sums(wrap(host_graph(spokes + 2, edges, false))), expected));
  }
}

TEST(DegreeSum, ChecksTheLengthAndBehaves) {
  auto const graph = wrap(host_graph(5000, random_edges(5000, 40'000), true));
  EXPECT_TRUE(fails_with("sums has 3 entries, but needs 5000",
                         [&] { graph::degree_sum(Exec{}, graph, poisoned<std::int64_t>(3)); }));
  auto const sums = poisoned<std::int64_t>(5000);
  EXPECT_TRUE(behaves(
      [&](Exec const& exec, auto& workspace) { graph::degree_sum(exec, graph, sums, workspace); }));
}

/// A polynomial hash of a sequence: joining two is associative, but their order matters.
struct Digest {
  std::uint32_t hash = 0;
  std::uint32_t power = 1;

  friend KOKKOS_FUNCTION Digest operator+(Digest a, Digest b) {
    return {a.hash * b.power + b.hash, a.power * b.power};
  }
};

DEVICE_TEST(NeighborReduce, FoldsInOrderAndPassesTheArc) {
  constexpr int vertices = 9000;
  auto const graph = host_graph(vertices, random_edges(vertices, 150'000, 10), false);
  auto const hashes = poisoned<std::uint32_t>(vertices);
  graph::neighbor_reduce(
      "digest", Exec{}, wrap<std::int64_t, std::uint32_t>(graph), Digest{}, Plus{},
      KOKKOS_LAMBDA(std::int64_t v, std::int64_t u, std::uint32_t arc) {
        return Digest{static_cast<std::uint32_t>(3 * v + 5 * u) + arc, 31};
      },
      KOKKOS_LAMBDA(Index v, Digest const& digest) { hashes(v) = digest.hash; });
  std::vector<std::uint32_t> expected(vertices);
  for (int v = 0; v < vertices; ++v) {
    for (auto arc = graph.offsets[v]; arc < graph.offsets[v + 1]; ++arc) {
      expected[v] =
          expected[v] * 31 + static_cast<std::uint32_t>(3 * v + 5 * graph.neighbors[arc] + arc);
    }
  }
  EXPECT_TRUE(same(host(hashes), expected));
}

DEVICE_TEST(NeighborReduce, WritesAStridedViewAndGivesTheIdentityToEmptyRows) {
  Rows<int> const table("table", 4);
  graph::neighbor_reduce(
      "smallest", Exec{}, wrap(host_graph(4, {{0, 3}, {0, 2}, {3, 1}}, false)), 99, Min{},
      KOKKOS_LAMBDA(int /*v*/, int u) { return u; }, Kokkos::subview(table, Kokkos::ALL, 1));
  EXPECT_EQ(host(table), (std::vector<int>{0, 2, 0, 0, 99, 0, 0, 99, 0, 0, 1, 0}));
}

/// Its members have the names that a tuning hook might.
struct StoreOccupancy {
  using Tally = double;
  using Light = float;
  Array<int> occupancy;
  int total = 0;
  KOKKOS_FUNCTION void operator()(Index v, int neighbors) const { occupancy(v) = neighbors; }
};

DEVICE_TEST(NeighborReduce, TakesNoOptionsFromAFunctorsMembers) {
  StoreOccupancy const store{poisoned<int>(4)};
  graph::neighbor_reduce(
      "count", Exec{}, wrap(host_graph(4, {{0, 1}, {1, 2}}, true)), 0, Plus{},
      KOKKOS_LAMBDA(int, int) { return 1; }, store);
  EXPECT_EQ(host(store.occupancy), (std::vector{1, 2, 1, 0}));
}

}  // namespace
}  // namespace korral::test
