#include <map>
#include <set>

#include <korral/graph/from_edges.hpp>
#include <korral/graph/generators.hpp>
#include <korral/graph/relabel.hpp>
#include <korral/graph/validate.hpp>

#include "graph/graphs.hpp"

namespace korral::test {
namespace {

using graph::directed;
using graph::from_edges;
using graph::undirected;

void check_against_sets(int vertices, EdgeList const& edges, bool symmetric,
                        graph::BuildOptions options) {
  graph::DroppedEdges dropped;
  graph::DroppedEdges expected_dropped;
  std::multiset<std::pair<int, int>> arcs;
  for (auto const& [from, to] : edges) {
    if (from == to && !options.keep_self_loops) {
      ++expected_dropped.self_loops;
    } else if (arcs.contains({from, to}) && !options.keep_repeats) {
      ++expected_dropped.repeats;
    } else {
      arcs.emplace(from, to);
      if (symmetric && from != to) arcs.emplace(to, from);
    }
  }
  EdgeList const sorted(arcs.begin(), arcs.end());
  auto const expected = host_graph(vertices, sorted, false);
  auto const transposed = host_graph(vertices, reversed(sorted), false);

  options.dropped = &dropped;
  auto const built =
      from_edges(Exec{}, vertices, edge_rows(edges), symmetric ? undirected : directed, options);
  EXPECT_TRUE(same(host(built.offsets()), expected.offsets));
  EXPECT_TRUE(same(host(built.neighbors()), expected.neighbors));
  EXPECT_TRUE(same(host(built.in_offsets()), transposed.offsets));
  EXPECT_TRUE(same(host(built.in_neighbors()), transposed.neighbors));
  EXPECT_EQ(dropped.self_loops, expected_dropped.self_loops);
  EXPECT_EQ(dropped.repeats, expected_dropped.repeats);
  EXPECT_EQ(built.structure().symmetric, symmetric);
  EXPECT_NO_THROW(graph::validate(Exec{}, built));
}

TEST(FromEdges, MatchesASetOfArcsUnderEveryOption) {
  for (auto const& [vertices, count] : {std::pair{0, 0},
                                        {5, 0},
                                        {1, 3},
                                        {4, 40},
                                        {1024, 3000},
                                        {70'000, 30'000},
                                        {2000, 150'000}}) {
    for (unsigned flags = 0; flags < 8; ++flags) {
      SCOPED_TRACE(detail::concat(vertices, " vertices, flags ", flags));
      check_against_sets(vertices, random_edges(vertices, count, 4), (flags & 1U) != 0,
                         {.keep_self_loops = (flags & 2U) != 0,
                          .keep_repeats = (flags & 4U) != 0,
                          .frugal = flags % 3 == 0});
    }
  }
}

TEST(FromEdges, KeepsTheLightestOfRepeatsOrPutsItFirst) {
  auto const edges = random_edges(500, 140'000, 3);
  auto const weights = random_values<float>(140'000, -1, 1);
  for (bool const keep : {false, true}) {
    std::map<std::pair<int, int>, std::multiset<float>> arcs;
    for (std::size_t e = 0; e < edges.size(); ++e) {
      auto const [from, to] = edges[e];
      if (from == to) continue;
      arcs[{from, to}].insert(weights[e]);
      arcs[{to, from}].insert(weights[e]);
    }
    std::vector<float> expected;
    for (auto const& [arc, all] : arcs) {
      expected.insert(expected.end(), all.begin(), keep ? all.end() : std::next(all.begin()));
    }
    auto const built = graph::from_weighted_edges(Exec{}, 500, edge_rows(edges), device(weights),
                                                  undirected, {.keep_repeats = keep});
    EXPECT_TRUE(same(host(built.weights), expected));
    EXPECT_EQ(built.graph.num_arcs(), std::ssize(expected));
  }
  auto const build = [](std::vector<double> const& given) {
    return
        [=] { graph::from_weighted_edges(Exec{}, 3, edge_rows(path(3)), device(given), directed); };
  };
  EXPECT_TRUE(fails_with("the weight of edge 1 is NaN", build({1, std::nan("")})));
  EXPECT_TRUE(fails_with("weights has 1 entries, but needs 2", build({1})));
}

TEST(Rebuild, TransposesSymmetrizesAndListsTheArcs) {
  auto const graph = wrap(host_graph(4, {{2, 1}, {2, 0}, {0, 2}, {2, 1}, {1, 1}}, false));
  EXPECT_EQ(host(graph::to_edges(Exec{}, graph).from), (std::vector<int>{0, 1, 2, 2, 2}));
  auto const reversed_graph = graph::transpose(Exec{}, graph);
  EXPECT_EQ(host(reversed_graph.offsets()), (std::vector<Index>{0, 1, 4, 5, 5}));
  EXPECT_EQ(host(reversed_graph.neighbors()), (std::vector<int>{2, 1, 2, 2, 0}));
  auto const symmetric = graph::symmetrize(Exec{}, graph);
  EXPECT_EQ(host(symmetric.offsets()), (std::vector<Index>{0, 1, 2, 4, 4}));
  EXPECT_EQ(host(symmetric.neighbors()), (std::vector<int>{2, 2, 0, 1}));
  EXPECT_TRUE(symmetric.structure().simple);
}

TEST(Relabel, NumbersTheIdsThatOccurInOrder) {
  for (Index const count : {0, 3, 20'000}) {
    std::vector<std::int64_t> ends = random_values<std::int64_t>(2 * count, -3000, 3000);
    for (auto& id : ends) id *= 1'000'000'000'000;
    std::set<std::int64_t> const distinct(ends.begin(), ends.end());
    auto const result = graph::relabel(Exec{}, to_device<2>(Exec{}, ends));
    auto const ids = host(result.ids);
    EXPECT_TRUE(same(ids, {distinct.begin(), distinct.end()}));
    std::vector<std::int64_t> restored;
    for (int const v : host(result.edges)) restored.push_back(ids.at(v));
    EXPECT_TRUE(same(restored, ends));
  }
}

TEST(Validate, NamesTheFirstFault) {
  auto const check = [](HostGraph<> const& arrays, graph::Structure structure = {}) {
    return [=] { graph::validate(Exec{}, wrap(arrays, structure)); };
  };
  EXPECT_NO_THROW(graph::validate(Exec{}, graph::Csr<>()));
  EXPECT_NO_THROW(check({{0, 2, 3, 4}, {2, 1, 0, 0}}, {.symmetric = true, .simple = true})());
  EXPECT_TRUE(
      fails_with("offsets(0) is 1, but must be 0; the arrays look 1-based", check({{1, 2}, {1}})));
  EXPECT_TRUE(fails_with("offsets fall from 9 to 1 at vertex 1", check({{0, 9, 1}, {0}})));
  EXPECT_TRUE(fails_with("end at 4, but there are 6 arcs; without a closing entry",
                         check({{0, 2, 4}, {1, 2, 0, 2, 0, 1}})));
  EXPECT_TRUE(
      fails_with("arc 1 (1, -1) names vertex -1, outside [0, 2)", check({{0, 1, 3}, {1, -1, 2}})));
  EXPECT_TRUE(
      fails_with("marked sorted, but arc 1 (0, 0)", check({{0, 2, 2}, {1, 0}}, {.sorted = true})));
  EXPECT_TRUE(fails_with("(1, 1) is a loop", check({{0, 0, 1}, {1}}, {.simple = true})));
  EXPECT_TRUE(fails_with("(0, 2) repeats", check({{0, 3, 3, 3}, {2, 1, 2}}, {.simple = true})));
  EXPECT_TRUE(fails_with("marked symmetric, but the arc (0, 1) is not matched",
                         check({{0, 2, 3}, {1, 1, 0}}, {.symmetric = true})));
  auto const one_arc = wrap({{0, 1, 1}, {1}});
  EXPECT_TRUE(fails_with("has a transpose, but the arc (0, 1)",
                         [&] { graph::validate(Exec{}, one_arc.with_transpose(one_arc)); }));
}

TEST(FromEdges, TakesTwoArraysAndOtherIndexTypes) {
  graph::Edges const edges{device<std::int64_t>({2, 0, 0}), device<std::int64_t>({1, 2, 1})};
  auto const built =
      from_edges<std::int32_t>(Exec{}, 3, edges, directed, {.with_transpose = false});
  EXPECT_EQ(host(built.offsets()), (std::vector<std::int32_t>{0, 2, 2, 3}));
  EXPECT_EQ(host(built.neighbors()), (std::vector<std::int64_t>{1, 2, 1}));
  EXPECT_FALSE(built.has_in_edges());
}

TEST(FromEdges, NamesTheFirstBadEdge) {
  auto const build = [](Index vertices, EdgeList const& edges) {
    return [=] { from_edges(Exec{}, vertices, edge_rows(edges), undirected); };
  };
  EXPECT_TRUE(
      fails_with("edge 1 (7, 1024) names vertex 1024, outside [0, 1024); the ids look 1-based",
                 build(1024, {{1, 2}, {7, 1024}, {1024, 3}})));
  EXPECT_FALSE(fails_with("1-based", build(1024, {{0, 2}, {7, 1024}})));
  EXPECT_TRUE(fails_with("edge 0 (-1, 2) names vertex -1", build(3, {{-1, 2}})));
  EXPECT_TRUE(fails_with("the number of vertices is -2", build(-2, {})));
  EXPECT_TRUE(
      fails_with("must be M x 2", [] { from_edges(Exec{}, 3, Rows<int>("edges", 2), directed); }));
}

TEST(Csr, RefusesArraysThatCannotBeAGraph) {
  Rows<int> const table("table", 4);
  EXPECT_TRUE(fails_with(
      "stride 3", [&] { graph::Csr(Kokkos::subview(table, Kokkos::ALL, 0), device<int>({})); }));
  EXPECT_TRUE(fails_with("no offsets", [] { graph::Csr(device<int>({}), device<int>({0})); }));
  EXPECT_TRUE(fails_with("the transpose 3 and 0", [] {
    wrap(host_graph(2, {}, false)).with_transpose(wrap(host_graph(3, {}, false)));
  }));
}

std::vector<Index> degrees_of(graph::GeneratedEdges<Memory> const& generated) {
  std::vector<Index> degrees(generated.num_vertices);
  for (int const end : host(generated.edges)) ++degrees.at(end);
  return degrees;
}

TEST(Generators, KroneckerHasGraph500sSkewAndPermutedLabels) {
  auto const degrees = degrees_of(graph::kronecker_edges(Exec{}, 12));
  // The busiest vertex is the one whose 12 bits each fall in the half of probability 0.76.
  double const expected = 2 * 16 * 4096 * std::pow(0.76, 12);
  EXPECT_NEAR(std::ranges::max(degrees), expected, 4 * std::sqrt(expected));
  EXPECT_LT(degrees[0], expected / 2);
}

TEST(Generators, LabelsArePermutedOneToOne) {
  for (int const bits : {0, 1, 2, 7, 12}) {
    std::set<std::uint64_t> images;
    for (std::uint64_t v = 0; v >> bits == 0; ++v) images.insert(detail::permute_bits(v, bits, 5));
    EXPECT_EQ(images.size(), 1U << bits);
    EXPECT_EQ(*images.rbegin(), (1U << bits) - 1);
  }
}

TEST(Generators, UniformIsEven) {
  auto const degrees = degrees_of(graph::uniform_edges(Exec{}, 12));
  EXPECT_GT(std::ranges::min(degrees), 8);
  EXPECT_LT(std::ranges::max(degrees), 64);
}

TEST(Generators, GridJoinsFourNeighbours) {
  auto const generated = graph::grid_edges(Exec{}, 3);
  auto const grid = from_edges(Exec{}, generated.num_vertices, generated.edges, undirected);
  EXPECT_EQ(host(grid.neighbors()), (std::vector<int>{1, 3, 0, 2, 4, 1, 5, 0, 4, 6, 1, 3,
                                                      5, 7, 2, 4, 8, 3, 7, 4, 6, 8, 5, 7}));
  EXPECT_EQ(graph::grid_edges(Exec{}, 1).edges.size(), 0U);
}

TEST(Generators, MeshesAndPathsJoinVerticesOneStepApart) {
  auto const check = [](auto const& generated, int side) {
    EdgeList expected;
    for (int v = 0; v < generated.num_vertices; ++v) {
      for (int u = 0; u < generated.num_vertices; ++u) {
        int steps = 0;
        for (int a = v, b = u; a + b > 0; a /= side, b /= side)
          steps += std::abs(a % side - b % side);
        if (steps == 1) expected.emplace_back(v, u);
      }
    }
    auto const built = from_edges(Exec{}, generated.num_vertices, generated.edges, undirected);
    EXPECT_EQ(2 * generated.edges.extent(0), expected.size());
    EXPECT_TRUE(
        same(host(built.neighbors()),
             host_graph(static_cast<int>(generated.num_vertices), expected, false).neighbors));
  };
  for (int const side : {1, 2, 5}) {
    check(graph::mesh_edges(Exec{}, side), side);
    check(graph::path_edges(Exec{}, side), side);
  }
}

TEST(Generators, ARoadIsSixTenthsOfAGridWholeOrInShares) {
  auto const edges = host(graph::road_edges(Exec{}, 50, 3).edges);
  EXPECT_NEAR(static_cast<double>(edges.size()) / 2, 0.6 * 2 * 50 * 49, 150);
  for (std::size_t e = 0; e < edges.size(); e += 2) {
    int const step = edges[e + 1] - edges[e];
    EXPECT_TRUE(step == 50 || (step == 1 && edges[e + 1] % 50 != 0));
  }
  auto joined = host(graph::road_edges(Exec{}, 50, 3, {0, 2}).edges);
  std::ranges::copy(host(graph::road_edges(Exec{}, 50, 3, {1, 2}).edges),
                    std::back_inserter(joined));
  EXPECT_TRUE(same(joined, edges));
}

TEST(Generators, ASeedGivesTheSameEdgesOnTheHost) {
  Kokkos::DefaultHostExecutionSpace const cpu;
  auto const edges = host(graph::kronecker_edges(Exec{}, 8, 3).edges);
  EXPECT_EQ(edges, to_host(cpu, graph::kronecker_edges(cpu, 8, 3).edges));
  EXPECT_NE(edges, host(graph::kronecker_edges(Exec{}, 8, 4).edges));
}

}  // namespace
}  // namespace korral::test
