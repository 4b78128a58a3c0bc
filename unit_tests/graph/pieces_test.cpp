#include <map>
#include <set>

#include <korral/graph/common_neighbors.hpp>
#include <korral/graph/levels.hpp>
#include <korral/graph/priority_buckets.hpp>
#include <korral/graph/rebuild.hpp>
#include <korral/graph/search_frontier.hpp>
#include <korral/graph/tally_neighbors.hpp>
#include <korral/graph/union_find.hpp>

#include "graph/graphs.hpp"

namespace korral::test {
namespace {

void check_search_by_push_or_pull(HostGraph<> const& host_side, graph::Csr<> const& graph) {
  std::vector<int> start(graph.num_vertices(), -1);
  start[0] = start[7] = 0;
  auto const depths = device(start);
  graph::Frontier frontier(Exec{}, graph);
  frontier.assign(Exec{}, device(std::vector{7, 0, 7}));
  EXPECT_EQ(ascending(frontier.vertices()), (std::vector{0, 7}));
  std::set<bool> pulled;
  for (int depth = 1; !frontier.empty(); ++depth) {
    pulled.insert(frontier.push_or_pull(
        "step", Exec{}, KOKKOS_LAMBDA(int u) { return depths(u) < 0; },
        KOKKOS_LAMBDA(int, int u) {
          return Kokkos::atomic_compare_exchange(&depths(u), -1, depth) == -1;
        }));
  }
  EXPECT_TRUE(same(host(depths), graph::reference::bfs(host_side, std::vector<Index>{0, 7})));
  EXPECT_EQ(pulled.size(), graph.has_in_edges() ? 2U : 1U);
  EXPECT_TRUE(fails_with("2 of the vertices are not in",
                         [&] { frontier.assign(Exec{}, device(std::vector{-1, 0, 5000})); }));
}

TEST(GraphPieces, AFrontierPullsWhenItIsLarge) {
  for_each_form(5000, random_edges(5000, 30'000), check_search_by_push_or_pull);
}

void check_search_frontier(HostGraph<> const& host_side, graph::Csr<> const& graph) {
  graph::SearchFrontier frontier(Exec{}, graph);
  EXPECT_TRUE(frontier.has_ended());
  for (bool const only_pulls : {false, true}) {
    auto const depths = device(std::vector<int>(graph.num_vertices(), -1));
    // A vertex that was recorded twice would come out too deep.
    auto const record = KOKKOS_LAMBDA(int v, Index depth, int) {
      depths(v) += 1 + static_cast<int>(depth);
    };
    frontier.start("search", Exec{}, {7, 0, 7}, record);
    if (only_pulls && !graph.has_in_edges()) {
      EXPECT_TRUE(fails_with("to pull", [&] { frontier.pull("search", Exec{}, record); }));
      return;
    }
    while (!frontier.has_ended()) {
      if (!only_pulls) frontier.push_while_small("search", Exec{}, record);
      if (only_pulls || frontier.is_large()) frontier.pull("search", Exec{}, record);
    }
    auto const expected = graph::reference::bfs(host_side, std::vector<Index>{0, 7});
    EXPECT_TRUE(same(host(depths), expected));
    EXPECT_EQ(frontier.result().reached, 5000 - std::ranges::count(expected, -1));
    EXPECT_EQ(frontier.result().max_depth, std::ranges::max(expected));
  }
}

TEST(GraphPieces, ASearchRecordsEachVertexOnceHoweverItSteps) {
  for_each_form(5000, random_edges(5000, 12'000), check_search_frontier);
}

template <bool TestsFirst>
struct FollowAll {
  static constexpr bool tests_neighbors_first = TestsFirst;

  KOKKOS_FUNCTION bool is_open(int u) const { return u != 1; }
  KOKKOS_FUNCTION bool operator()(int /*v*/, int /*u*/) const { return true; }
};

TEST(GraphPieces, AFrontierTestsNeighborsFirstOnlyIfAsked) {
  graph::Frontier frontier(Exec{}, wrap(host_graph(3, {{0, 1}, {0, 2}}, false)));
  frontier.assign(Exec{}, 0);
  frontier.advance("all", Exec{}, FollowAll<false>{});
  EXPECT_EQ(ascending(frontier.vertices()), (std::vector{1, 2}));
  frontier.assign(Exec{}, 0);
  frontier.advance("open", Exec{}, FollowAll<true>{});
  EXPECT_EQ(ascending(frontier.vertices()), std::vector{2});
}

struct FollowOnce : FollowAll<false> {
  static constexpr bool chooses_once = true;
};

TEST(GraphPieces, AFunctionThatChoosesOnceLeavesNoMarksBehind) {
  graph::Frontier frontier(Exec{}, wrap(host_graph(2, {{0, 1}, {1, 0}}, false)));
  frontier.assign(Exec{}, 0);
  for (int round = 0; round < 3; ++round) {
    frontier.advance("once", Exec{}, FollowOnce{});
    EXPECT_EQ(ascending(frontier.vertices()), std::vector{1});
    frontier.advance("all", Exec{}, FollowAll<false>{});
    EXPECT_EQ(ascending(frontier.vertices()), std::vector{0});
  }
}

struct FollowNone {
  KOKKOS_FUNCTION bool operator()(int /*v*/, int /*u*/) const { return false; }
};

void check_buckets() {
  auto const graph = wrap(host_graph(100, {}, true));
  graph::Frontier frontier(Exec{}, graph);
  graph::PriorityBuckets buckets(Exec{}, 100);
  auto const last_digit = KOKKOS_LAMBDA(int v) {
    return v == 50 ? Kokkos::Experimental::infinity_v<double> : v % 10;
  };
  EXPECT_EQ(buckets.least("least", Exec{}, last_digit), HUGE_VAL);
  for (int round = 0; round < 2; ++round) {
    auto const insert = buckets.inserter(Exec{});
    korral::parallel_for(
        "insert", Exec{}, 0, 400,
        KOKKOS_LAMBDA(Index k) { insert(static_cast<int>(k % 4 * 12 + 14)); });
    EXPECT_EQ(buckets.least("least", Exec{}, last_digit), 4);
    buckets.take("take", Exec{}, last_digit, 8, frontier);
    EXPECT_EQ(ascending(frontier.vertices()), (std::vector{14, 26}));
    EXPECT_EQ(buckets.least("least", Exec{}, last_digit), 8);
  }
  buckets.take("take", Exec{}, last_digit, HUGE_VAL, frontier);
  EXPECT_EQ(ascending(frontier.vertices()), std::vector{38});
  buckets.insert_all(Exec{});
  buckets.take("take", Exec{}, last_digit, 9, frontier);
  EXPECT_EQ(buckets.size(Exec{}), 10);
  auto const insert = buckets.inserter(Exec{});
  korral::parallel_for(
      "insert", Exec{}, 8, 11, KOKKOS_LAMBDA(Index v) { insert(static_cast<int>(v)); });
  EXPECT_EQ(buckets.size(Exec{}), 12);  // Vertex 9 waited already.
  EXPECT_EQ(buckets.drain(
                "drain", Exec{}, KOKKOS_LAMBDA(int v) { return -0.5 * v; }, 20, frontier,
                KOKKOS_LAMBDA(double) { return FollowNone{}; }),
            -9.5);
  EXPECT_EQ(ascending(frontier.vertices()), (std::vector{8, 9, 10, 19}));
  EXPECT_EQ(buckets.size(Exec{}), 0);
}

TEST(GraphPieces, BucketsGiveEachVertexOnceAndByPriority) { check_buckets(); }

void check_union_find() {
  auto const edges = random_edges(9000, 6000);
  auto const rows = edge_rows(edges);
  auto const parents = poisoned<int>(9000);
  graph::UnionFind const sets(Exec{}, parents);
  korral::parallel_for(
      "join", Exec{}, 0, 6000, KOKKOS_LAMBDA(Index e) { sets.join(rows(e, 0), rows(e, 1)); });
  sets.flatten(Exec{});
  EXPECT_TRUE(same(host(parents), graph::reference::components(host_graph(9000, edges, true))));
}

TEST(GraphPieces, UnionFindLeavesTheSmallestVertices) { check_union_find(); }

void check_common_neighbors() {
  auto const host_side =
      graph::reference::symmetrize(host_graph(300, random_edges(300, 4000, 3), true));
  graph::Csr<> const graph = wrap(host_side, {.sorted = true, .simple = true});
  graph::CommonNeighbors const common(graph);
  auto const sums = device(std::vector<int>(90'000));
  korral::parallel_for(
      "common", Exec{}, 0, 90'000, KOKKOS_LAMBDA(Index k) {
        common.for_each(static_cast<int>(k / 300), static_cast<int>(k % 300),
                        [&](int w) { sums(k) += w + 1; });
      });
  std::vector<int> expected(90'000);
  for (int w = 0; w < 300; ++w) {
    for (int const v : host_side.row(w)) {
      for (int const u : host_side.row(w)) expected[300 * v + u] += w + 1;
    }
  }
  EXPECT_TRUE(same(host(sums), expected));
  EXPECT_TRUE(fails_with("sorted and simple",
                         [&] { graph::CommonNeighbors const refused(wrap(host_side)); }));
}

TEST(GraphPieces, CommonNeighborsAreThoseOfBoth) { check_common_neighbors(); }

void check_levels() {
  // A binary tree, whose root is vertex 1. Vertex 0 is in no level.
  EdgeList edges;
  std::vector<int> depths{-1, 0};
  for (int v = 2; v < 1024; ++v) {
    edges.emplace_back(v / 2, v);
    depths.push_back(depths[v / 2] + 1);
  }
  graph::Levels const levels(
      Exec{}, graph::with_in_edges(Exec{}, wrap(host_graph(1024, edges, false))), device(depths));
  EXPECT_EQ(levels.size(), 10);
  EXPECT_EQ(ascending(levels.vertices(2)), (std::vector{4, 5, 6, 7}));
  EXPECT_TRUE(fails_with("depth 10", [&] { levels.vertices(10); }));
  for (auto const sweep : {graph::Sweep::down, graph::Sweep::up}) {
    auto const counts = device(std::vector<int>(1024));
    levels.reduce(
        "count", Exec{}, sweep, 0, Plus{}, KOKKOS_LAMBDA(int, int u) { return counts(u) + 1; },
        KOKKOS_LAMBDA(Index v, int sum) { counts(v) = sum; });
    auto const found = host(counts);  // Of ancestors, or of descendants.
    for (int v = 2; v < 1024; ++v)
      ASSERT_EQ(found[v], sweep == graph::Sweep::down ? depths[v] : (1024 >> depths[v]) - 2);
  }
}

TEST(GraphPieces, LevelsAreSweptInOrder) { check_levels(); }

/// Of either sign, and with carries out of the low 32 bits.
KOKKOS_INLINE_FUNCTION std::int64_t weight_of(int v, int u) {
  return (v - u) * std::int64_t{0x1234567};
}

KOKKOS_INLINE_FUNCTION std::uint64_t digest(int label, std::int64_t total) {
  return static_cast<std::uint64_t>(total) * static_cast<std::uint64_t>(total + label);
}

void check_tallies(int labels) {
  constexpr int count = 40'000;
  auto const host_side = host_graph(count, random_edges(count, 4 * count, 5), true);
  std::vector<int> vertices(count);
  std::iota(vertices.rbegin(), vertices.rend(), 0);
  // Groups for a GPU's thread, its team and its whole table, in turn.
  std::vector<Index> starts{0, 1, 1, 3, 40, 100, 3000};
  while (starts.back() < count)
    starts.push_back(std::min<Index>(
        starts.back() + 1 + std::ssize(starts) % 97 / 90 * (starts.back() % 80), count));
  Index const groups = std::ssize(starts) - 1;
  auto const digests = poisoned<std::uint64_t>(groups);
  graph::tally_neighbors(
      "tally", Exec{}, wrap(host_side), {device(vertices), device(starts)}, labels,
      KOKKOS_LAMBDA(Index, int v, int u, Index) {
        return u % 7 == 0 ? graph::Vote{} : graph::Vote{u % labels, weight_of(v, u)};
      },
      std::uint64_t{0}, Plus{},
      KOKKOS_LAMBDA(Index, int label, std::int64_t total) { return digest(label, total); },
      KOKKOS_LAMBDA(Index group, std::uint64_t sum) { digests(group) = sum; });
  std::vector<std::uint64_t> expected(groups);
  for (Index group = 0; group < groups; ++group) {
    std::map<int, std::int64_t> totals;
    for (Index k = starts[group]; k < starts[group + 1]; ++k) {
      for (int const u : host_side.row(vertices[k])) {
        if (u % 7 != 0) totals[u % labels] += weight_of(vertices[k], u);
      }
    }
    for (auto const& [label, total] : totals) expected[group] += digest(label, total);
  }
  EXPECT_TRUE(same(host(digests), expected));
}

TEST(GraphPieces, TalliesAddUpByLabel) {
  for (int const labels : {1, 10, 3000, 1 << 22}) check_tallies(labels);
}

TEST(GraphPieces, GhostColumnsBecomeVerticesWithoutArcs) {
  auto const rows = wrap({{0, 2, 3}, {1, 3, 2}});
  auto const graph = graph::with_ghost_columns(Exec{}, rows, 4);
  EXPECT_EQ(host(graph.offsets()), (std::vector<std::int64_t>{0, 2, 3, 3, 3}));
  EXPECT_EQ(graph.neighbors().data(), rows.neighbors().data());
  EXPECT_TRUE(fails_with("only 1 columns", [&] { graph::with_ghost_columns(Exec{}, rows, 1); }));
  EXPECT_TRUE(fails_with("transpose", [&] { graph.reversed(); }));
}

}  // namespace
}  // namespace korral::test
