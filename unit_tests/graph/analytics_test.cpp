#include <numeric>

#include <korral/graph/components.hpp>
#include <korral/graph/pagerank.hpp>
#include <korral/graph/shortest_path_tree.hpp>
#include <korral/graph/shortest_paths.hpp>
#include <korral/graph/triangles.hpp>
#include <korral/graph/weighted_pagerank.hpp>

#include "graph/graphs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

namespace reference = graph::reference;
constexpr double infinity = std::numeric_limits<double>::infinity();

void check_components(HostGraph<> const& host_side, graph::Csr<> const& graph) {
  auto const labels = poisoned<int>(graph.num_vertices());
  Index const count = graph::components(Exec{}, graph, labels);
  auto expected = reference::components(host_side);
  EXPECT_TRUE(same(host(labels), expected));
  std::ranges::sort(expected);
  EXPECT_EQ(count, std::unique(expected.begin(), expected.end()) - expected.begin());
}

TEST(Components, MatchTheReference) {
  for_each_graph(check_components);
  for_each_form(0, {}, check_components);
}

TEST(Components, JoinAlongAnArcThatComesLastInItsRow) {
  // Two clusters, and one arc from the larger to the smaller that no first pass follows.
  EdgeList edges = random_edges(3000, 30'000);
  for (auto const& [from, to] : random_edges(100, 1000)) edges.emplace_back(from + 3000, to + 3000);
  edges.emplace_back(5, 3050);
  for_each_form(3100, edges, check_components);
}

template <class Real>
void check_distances(HostGraph<> const& host_side, graph::Csr<> const& graph,
                     std::vector<Real> const& weights, graph::PathOptions const& options = {}) {
  std::vector<Index> const sources{graph.num_vertices() / 2, graph.num_vertices() - 1};
  auto const distances = poisoned<Real>(graph.num_vertices());
  graph::shortest_paths(Exec{}, graph, device(weights), sources, distances, options);
  EXPECT_TRUE(same(host(distances), reference::shortest_paths(host_side, weights, sources)));
}

TEST(ShortestPaths, AreDijkstrasToTheBit) {
  for_each_graph([](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    check_distances(host_side, graph, random_values<float>(graph.num_arcs(), 0, 1));
  });
}

TEST(ShortestPaths, TakeAnySpreadOfWeightsAndAnyDelta) {
  auto const host_side = host_graph(3000, random_edges(3000, 9000, 2), true);
  auto const graph = wrap(host_side);
  std::vector<double (*)(double)> const spreads{
      [](double) { return 0.0; }, [](double x) { return std::floor(3 * x); },
      [](double x) { return std::pow(10, 600 * x - 300); },
      [](double x) { return x < 0.3 ? infinity : x; }};
  for (auto const spread : spreads) {
    auto weights = random_values<double>(graph.num_arcs(), 0, 1);
    std::ranges::transform(weights, weights.begin(), spread);
    for (double const delta : {0.0, 1e-300, infinity})
      check_distances(host_side, graph, weights, {delta});
  }
}

TEST(ShortestPaths, NarrowTheirBandsWhereLengthsShrink) {
  // A strip that is long enough for many bands to be given up. The sources are at its coarse end.
  constexpr int length = 4000;
  constexpr int width = 4;
  EdgeList edges;
  for (int v = 0; v < length * width; ++v) {
    if (v % width > 0) edges.emplace_back(v - 1, v);
    if (v >= width) edges.emplace_back(v - width, v);
  }
  edges.emplace_back(0, 600);
  auto const host_side = host_graph(length * width, edges, true);
  for (double const decades : {0.0, 12.0, -12.0}) {
    auto weights = random_values<double>(std::ssize(host_side.neighbors), 0, 1);
    for (std::size_t arc = 0; arc < weights.size(); ++arc)
      weights[arc] *= std::pow(10, decades * host_side.neighbors[arc] / (length * width));
    for (double const delta : {0.0, infinity})
      check_distances(host_side, wrap(host_side), weights, {delta});
  }
}

TEST(ShortestPaths, NarrowTheirBandsWhereThoseSwallowAVolume) {
  // A cube is crossed in few hops, so its bands are given up for their arcs alone. Lengths shrink
  // from the sources' two faces to the middle.
  constexpr int side = 40;
  constexpr int vertices = side * side * side;
  EdgeList edges;
  for (int v = 0; v < vertices; ++v) {
    for (int const stride : {1, side, side * side})
      if (v / stride % side > 0) edges.emplace_back(v - stride, v);
  }
  auto const host_side = host_graph(vertices, edges, true);
  auto weights = random_values<double>(std::ssize(host_side.neighbors), 0, 1);
  for (std::size_t arc = 0; arc < weights.size(); ++arc) {
    int const x = host_side.neighbors[arc] % side;
    weights[arc] *= std::pow(0.5, std::min(x, side - 1 - x));
  }
  check_distances(host_side, wrap(host_side), weights, {});
}

TEST(ShortestPaths, TakeIntegerWeightsOrNone) {
  auto const graph = wrap(host_graph(4, {{0, 1}, {0, 2}, {1, 2}}, false));
  auto const distances = poisoned<double>(4);
  graph::shortest_paths(Exec{}, graph, device<int>({2, 9, 3}), 0, distances);
  EXPECT_EQ(host(distances), (std::vector<double>{0, 2, 5, infinity}));
  graph::shortest_paths(Exec{}, graph, 0, distances);
  EXPECT_EQ(host(distances), (std::vector<double>{0, 1, 1, infinity}));
}

TEST(ShortestPaths, HaveATreeEvenWhereWeightsAreZero) {
  for_each_graph([](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    auto weights = random_values<float>(graph.num_arcs(), 0, 2);
    for (float& weight : weights) weight = std::floor(weight);
    std::vector<Index> const sources{0, graph.num_vertices() / 2};
    auto const distances = reference::shortest_paths(host_side, weights, sources);
    auto const parents = poisoned<int>(graph.num_vertices());
    graph::shortest_path_tree(Exec{}, graph, device(weights), sources, device(distances), parents);
    EXPECT_FALSE(reference::check_path_tree(host_side, weights, sources, distances, host(parents)));
  });
  // The check itself must see a cycle of tight arcs.
  auto const line = host_graph(3, path(3), true);
  EXPECT_EQ(reference::check_path_tree(line, std::vector<float>(4), std::vector<Index>{0},
                                       std::vector<float>(3), {0, 2, 1}),
            1);
}

TEST(ShortestPaths, RefuseBadArguments) {
  auto const search = [](std::vector<double> const& weights, Index source = 0, double delta = 0) {
    return [=] {
      graph::shortest_paths(Exec{}, wrap(host_graph(4, {{0, 1}, {2, 3}}, false)), device(weights),
                            source, poisoned<double>(4), {delta});
    };
  };
  EXPECT_TRUE(fails_with("arc 1 (2, 3) has the weight -0.5", search({1, -0.5})));
  EXPECT_TRUE(fails_with("arc 0 (0, 1) has the weight nan", search({std::nan(""), 1})));
  EXPECT_TRUE(fails_with("weights has 1 entries, but needs 2", search({1})));
  EXPECT_TRUE(fails_with("source 4 is not in a graph of 4", search({1, 1}, 4)));
  EXPECT_TRUE(fails_with("delta is -1", search({1, 1}, 0, -1)));
}

template <class Rank>
void check_ranks(HostGraph<> const& host_side, graph::Csr<> const& graph, double tolerance) {
  auto const ranks = poisoned<Rank>(graph.num_vertices());
  graph::PageRankOptions const options{.tolerance = 0, .max_iterations = 5};
  auto const result = graph::pagerank(Exec{}, graph, ranks, options);
  auto const found = host(ranks);
  auto const expected = reference::pagerank(host_side, 5);
  auto const before = reference::pagerank(host_side, 4);
  double change = 0;
  for (std::size_t v = 0; v < found.size(); ++v) {
    ASSERT_NEAR(found[v], expected[v], tolerance * expected[v]) << v;
    change += std::abs(expected[v] - before[v]);
  }
  EXPECT_NEAR(result.change, change, tolerance);
  graph::pagerank(Exec{}, graph, ranks, options);
  EXPECT_TRUE(same(host(ranks), found));
}

TEST(PageRank, MatchesTheReferenceAndRepeats) {
  for_each_graph([](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    check_ranks<double>(host_side, graph, 1e-11);
    check_ranks<float>(host_side, graph, 2e-4);
  });
}

TEST(PageRank, MatchesTheReferenceWhereTheRanksOutgrowTheCache) {
  constexpr int vertices = 270'001;
  EdgeList edges = random_edges(vertices, 400'000);
  // Two hubs, of which one has its neighbours in order.
  for (int v = 0; v < vertices; v += 7)
    edges.insert(edges.end(), {{v, 70'000}, {edges[v].first, vertices - 1}});
  auto const host_side = host_graph(vertices, edges, true);
  check_ranks<float>(host_side, wrap(host_side, {.symmetric = true}), 2e-4);
}

TEST(PageRank, SpreadsTheRankOfASinkAndStopsAtTheTolerance) {
  auto const one_arc = wrap(host_graph(2, {{0, 1}}, false));
  auto const ranks = poisoned<double>(2);
  auto const result = graph::pagerank(Exec{}, one_arc, ranks, {.tolerance = 1e-12});
  EXPECT_NEAR(host(ranks)[0], 20.0 / 57, 1e-12);  // r = 0.075 + 0.425 (1 - r)
  EXPECT_TRUE(result.converged);
  EXPECT_EQ(result.iterations, 33);  // The k-th changes the ranks by 0.425^k.
  EXPECT_FALSE(graph::pagerank(Exec{}, one_arc, ranks, {.max_iterations = 0}).converged);
  EXPECT_EQ(host(ranks), (std::vector<double>{0.5, 0.5}));
  EXPECT_TRUE(
      fails_with("damping is 2", [&] { graph::pagerank(Exec{}, one_arc, ranks, {.damping = 2}); }));
}

TEST(PageRank, TeleportsToTheChosenVertices) {
  // Along 0 -> 1 -> 2, only 1 and 2 get any rank, and 2 gets what follows the arc.
  auto const graph = wrap(host_graph(3, path(3), false));
  auto const ranks = poisoned<double>(3);
  std::vector<Index> chosen{1, 1};
  graph::pagerank(Exec{}, graph, ranks,
                  {.tolerance = 1e-14, .damping = 0.5, .personalize = chosen});
  EXPECT_EQ(host(ranks)[0], 0);
  EXPECT_NEAR(host(ranks)[1], 2.0 / 3, 1e-13);
  EXPECT_NEAR(host(ranks)[2], 1.0 / 3, 1e-13);
  chosen[0] = 3;
  EXPECT_TRUE(
      fails_with("3", [&] { graph::pagerank(Exec{}, graph, ranks, {.personalize = chosen}); }));
}

TEST(PageRank, FollowsTheWeights) {
  auto const edges = host_graph(3000, random_edges(3000, 9000), false);
  // A third are 0, so that some vertices with arcs are sinks.
  auto const drawn = random_values<int>(std::ssize(edges.neighbors), 0, 2);
  std::vector<double> weights(drawn.begin(), drawn.end());
  auto const ranks = poisoned<double>(3000);
  for (auto const& chosen : {std::vector<Index>{}, std::vector<Index>{5, 2999, 5, 17}}) {
    graph::weighted_pagerank(Exec{}, wrap(edges), to_device(Exec{}, weights), ranks,
                             {.tolerance = 0, .max_iterations = 3, .personalize = chosen});
    auto const found = host(ranks);
    auto const expected = reference::weighted_pagerank(edges, weights, 3, 0.85, chosen);
    for (std::size_t v = 0; v < found.size(); ++v)
      ASSERT_NEAR(found[v], expected[v], 1e-11 * expected[v]) << v;
  }
  weights[7] = -1;
  EXPECT_TRUE(fails_with("must be 0 or more", [&] {
    graph::weighted_pagerank(Exec{}, wrap(edges), to_device(Exec{}, weights), ranks);
  }));
}

TEST(Triangles, MatchTheReference) {
  auto const check = [](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    std::vector<Index> all(graph.num_vertices());
    std::iota(all.begin(), all.end(), 0);
    auto const counts = poisoned<std::int64_t>(graph.num_vertices());
    std::int64_t const total = graph::triangles(Exec{}, graph, counts);
    auto const expected = reference::triangles(host_side, all);
    EXPECT_TRUE(same(host(counts), expected));
    EXPECT_EQ(3 * total, std::reduce(expected.begin(), expected.end()));
  };
  for_each_graph(check);
  for_each_form(20, random_edges(20, 100), check);
  for_each_form(0, {}, check);
}

DEVICE_TEST(Triangles, AreFoundInRowsLongerThanTheTable) {
  // Row 0 holds 1 to 5000, and each of those the next, which makes a fan.
  constexpr int last = 5000;
  EdgeList edges = path(last + 1);
  for (int v = 2; v <= last; ++v) edges.emplace_back(0, v);
  auto const fan = wrap(host_graph(last + 1, edges, false));
  auto const counts = device(std::vector<std::int64_t>(last + 1));
  detail::intersect_segments("korral::test::fan", Exec{}, last + 1, fan.offsets().data(),
                             fan.neighbors().data(),
                             graph::detail::AddTriangles{detail::strided<Exec>(counts)});
  std::vector<std::int64_t> expected(last + 1, 2);
  expected[0] = last - 1;
  expected[1] = expected[last] = 1;
  EXPECT_TRUE(same(host(counts), expected));
}

TEST(Analytics, TakeOtherIndexTypesAndStridedOutputs) {
  auto const graph = wrap<std::int64_t, std::uint32_t>(
      host_graph(4, {{3, 1}, {1, 2}, {2, 3}}, true), {.symmetric = true});
  Rows<std::int64_t> const table("table", 4);
  graph::components(Exec{}, graph, Kokkos::subview(table, Kokkos::ALL, 0));
  graph::triangles(Exec{}, graph, Kokkos::subview(table, Kokkos::ALL, 2));
  EXPECT_EQ(host(table), (std::vector<std::int64_t>{0, 0, 0, 1, 0, 1, 1, 0, 1, 1, 0, 1}));
}

TEST(Analytics, Behave) {
  constexpr int vertices = 5000;
  auto const graph = graph::symmetrize(
      Exec{}, wrap(host_graph(vertices, random_edges(vertices, 40'000, 3), false)));
  auto const weights = device(random_values<float>(graph.num_arcs(), 0, 1));
  auto const labels = poisoned<int>(vertices);
  auto const reals = poisoned<float>(vertices);
  auto const counts = poisoned<std::int64_t>(vertices);
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    graph::components(exec, graph, labels, workspace);
    graph::shortest_paths(exec, graph, weights, 0, reals, {}, workspace);
    graph::pagerank(exec, graph, reals, {}, workspace);
    graph::triangles(exec, graph, counts, workspace);
  }));
}

}  // namespace
}  // namespace korral::test
