#include <korral/graph/betweenness.hpp>
#include <korral/graph/clustering_coefficients.hpp>
#include <korral/graph/communities.hpp>
#include <korral/graph/cores.hpp>
#include <korral/graph/generators.hpp>
#include <korral/graph/reference_structure.hpp>
#include <korral/graph/strong_components.hpp>

#include "graph/graphs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

namespace reference = graph::reference;

testing::AssertionResult agree(std::vector<double> const& found,
                               std::vector<double> const& expected) {
  for (std::size_t v = 0; v < expected.size(); ++v) {
    if (!(std::abs(found.at(v) - expected[v]) <= 1e-10 * expected[v] + 1e-250))
      return testing::AssertionFailure()
             << "vertex " << v << " has " << found[v] << ", not " << expected[v];
  }
  return testing::AssertionSuccess();
}

/// Cliques of `size` vertices, each with one edge to the next.
EdgeList ring_of_cliques(int cliques, int size) {
  EdgeList edges;
  for (int v = 0; v < cliques * size; ++v) {
    for (int u = v / size * size; u < v; ++u) edges.emplace_back(u, v);
    if (v % size == 0) edges.emplace_back(v, (v + size + 1) % (cliques * size));
  }
  return edges;
}

TEST(Cores, MatchTheReference) {
  for_each_graph([](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    auto const cores = poisoned<int>(graph.num_vertices());
    Index const greatest = graph::core_numbers(Exec{}, graph, cores);
    auto const expected = reference::core_numbers(host_side);
    EXPECT_TRUE(same(host(cores), expected));
    EXPECT_EQ(greatest, std::ranges::max(expected));
  });
}

void check_strong_components(HostGraph<> const& host_side, graph::Csr<> const& graph) {
  auto const labels = poisoned<int>(graph.num_vertices());
  Index const count = graph::strong_components(Exec{}, graph, labels);
  auto const expected = reference::strong_components(host_side);
  EXPECT_TRUE(same(host(labels), expected));
  EXPECT_EQ(count, std::ssize(std::set(expected.begin(), expected.end())));
}

TEST(StrongComponents, MatchTheReference) {
  for_each_graph(check_strong_components);
  for_each_form(0, {}, check_strong_components);
  EdgeList streets = grid(70);
  auto const coins = random_values<int>(std::ssize(streets), 0, 1);
  for (std::size_t e = 0; e < streets.size(); ++e) {
    if (coins[e] == 1) std::swap(streets[e].first, streets[e].second);
  }
  for_each_form(4900, streets, check_strong_components);
}

TEST(StrongComponents, BreakUpALongChainOfCycles) {
  constexpr int vertices = 9000;
  EdgeList edges = path(vertices);
  for (int v = 0; v < vertices; v += 3) edges.emplace_back(v + 2, v);
  auto const labels = poisoned<int>(vertices);
  auto const graph = wrap(host_graph(vertices, edges, false));
  EXPECT_EQ(graph::strong_components(Exec{}, graph, labels), vertices / 3);
  for (int v = 0; int const label : host(labels)) ASSERT_EQ(label, v++ / 3 * 3);
}

void check_betweenness(HostGraph<> const& host_side, graph::Csr<> const& graph, Index samples) {
  graph::BetweennessOptions const options{.samples = samples, .seed = 5};
  auto const scores = poisoned<double>(graph.num_vertices());
  graph::betweenness(Exec{}, graph, scores, options);
  auto const sources = graph::betweenness_sources(graph.num_vertices(), options);
  ASSERT_EQ(std::ssize(std::set(sources.begin(), sources.end())),
            std::min(samples, graph.num_vertices()));
  double const scale =
      static_cast<double>(graph.num_vertices()) / static_cast<double>(sources.size());
  EXPECT_TRUE(agree(
      host(scores),
      reference::betweenness(host_side, sources, graph.structure().symmetric ? scale / 2 : scale)));
}

TEST(Betweenness, MatchesTheReference) {
  for_each_graph([](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    check_betweenness(host_side, graph, graph.num_vertices() < 100 ? 100 : 3);
  });
}

TEST(Betweenness, CountsThePairsOnEitherSideOfAPathsVertex) {
  auto const scores = poisoned<double>(60);
  Index done = 0;
  graph::betweenness(Exec{}, wrap(host_graph(60, path(60), true), {.symmetric = true}), scores,
                     {.progress = [&](Index now) { done = now; }});
  for (int v = 0; v < 60; ++v) EXPECT_DOUBLE_EQ(host(scores)[v], v * (59 - v));
  EXPECT_EQ(done, 60);
}

TEST(Betweenness, TakesMorePathsThanADoubleCounts) {
  // Each layer of 16 vertices is joined to all of the next, so far layers are 2^1200 paths apart.
  constexpr int layers = 600;
  EdgeList edges;
  for (int v = 16; v < 16 * layers; ++v) {
    for (int u = 0; u < 16; ++u) edges.emplace_back(v / 16 * 16 - 16 + u, v);
  }
  auto const host_side = host_graph(16 * layers, edges, true);
  check_betweenness(host_side, wrap(host_side, {.symmetric = true}), 3);
}

TEST(ClusteringCoefficients, MatchTheReference) {
  auto const check = [](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    auto const shares = poisoned<double>(graph.num_vertices());
    graph::clustering_coefficients(Exec{}, graph, shares);
    std::vector<Index> all(graph.num_vertices());
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(agree(host(shares), reference::clustering_coefficients(host_side, all)));
  };
  for (int const vertices : {0, 1, 30, 2000})
    for_each_form(vertices, random_edges(vertices, Index{8} * vertices, 3), check);
}

TEST(Communities, AreConnectedAndHaveTheStatedModularity) {
  for_each_graph([](HostGraph<> const& host_side, graph::Csr<> const& graph) {
    if (graph.num_vertices() > 5000 || (graph.has_in_edges() && !graph.structure().symmetric))
      return;
    auto const label_view = poisoned<int>(graph.num_vertices());
    auto const result = graph::communities(Exec{}, graph, label_view);
    auto const both_ways =
        graph.structure().symmetric ? host_side : reference::symmetrize(host_side);
    auto const labels = host(label_view);
    ASSERT_TRUE(same(labels, reference::components_within(both_ways, labels)));
    EXPECT_EQ(result.communities, std::ssize(std::set(labels.begin(), labels.end())));
    EXPECT_NEAR(result.modularity, reference::modularity(both_ways, {}, labels), 1e-12);
  });
}

TEST(Communities, FollowTheResolutionAndTheWeights) {
  auto const host_side = host_graph(200, ring_of_cliques(20, 10), true);
  auto const graph = wrap(host_side, {.symmetric = true});
  auto const labels = poisoned<int>(200);
  graph::communities(Exec{}, graph, labels);
  for (int v = 0; int const label : host(labels)) ASSERT_EQ(label, v++ / 10 * 10);
  EXPECT_EQ(graph::communities(Exec{}, graph, labels, {.resolution = 0}).communities, 1);
  EXPECT_EQ(graph::communities(Exec{}, graph, labels, {.resolution = 100}).communities, 200);
  for (double const unit : {1e-200, 1e200}) {
    std::vector<double> weights;  // Only the two halves of each clique hold together.
    for (int v = 0; v < 200; ++v) {
      for (int const u : host_side.row(v)) weights.push_back(u / 5 == v / 5 ? unit : 1e-3 * unit);
    }
    auto const result = graph::communities(Exec{}, graph, device(weights), labels);
    for (int v = 0; int const label : host(labels)) ASSERT_EQ(label, v++ / 5 * 5);
    EXPECT_NEAR(result.modularity, reference::modularity(host_side, weights, host(labels)), 1e-8);
  }
}

TEST(Communities, DependOnTheSeedAlone) {
  auto const graph = wrap(host_graph(10'000, grid(100), true), {.symmetric = true});
  auto const digest = [&](std::uint64_t seed) {
    auto const labels = poisoned<int>(10'000);
    EXPECT_GT(graph::communities(Exec{}, graph, labels, {.seed = seed}).modularity, 0.9);
    std::uint32_t sum = 0;
    for (int const label : host(labels)) sum = 31 * sum + static_cast<std::uint32_t>(label);
    return sum;
  };
  EXPECT_EQ(digest(1), 3726884865U);  // What one thread gives. Every other build must give it too.
  EXPECT_NE(digest(2), digest(1));
}

TEST(GraphStructure, TakesAtMostTwiceTheGraphsBytesOfScratch) {
  auto const edges = graph::road_edges(Exec{}, 1200);
  Index const count = edges.num_vertices;
  auto const graph = graph::from_edges(Exec{}, count, edges.edges, graph::undirected);
  auto const labels = poisoned<int>(count);
  auto const share_of_graph = [&](auto const& run) {
    Workspace<Exec> workspace;
    run(workspace);
    return static_cast<double>(workspace.bytes()) /
           static_cast<double>(8 * count + 4 * graph.num_arcs());
  };
  EXPECT_LT(
      share_of_graph([&](auto& memory) { graph::core_numbers(Exec{}, graph, labels, memory); }), 2);
  EXPECT_LT(share_of_graph([&](auto& memory) {
              graph::betweenness(Exec{}, graph, poisoned<double>(count), {.samples = 1}, memory);
            }),
            2);
  EXPECT_LT(share_of_graph([&](auto& memory) {
              graph::communities(Exec{}, graph, labels, {.iterations = 1}, memory);
            }),
            2);
}

TEST(GraphStructure, NamesWhatIsWrong) {
  auto const graph = wrap(host_graph(3, path(3), true), {.symmetric = true});
  auto const labels = poisoned<int>(3);
  EXPECT_TRUE(fails_with("cores", [&] { graph::core_numbers(Exec{}, graph, poisoned<int>(2)); }));
  EXPECT_TRUE(
      fails_with("labels", [&] { graph::strong_components(Exec{}, graph, poisoned<int>(2)); }));
  EXPECT_TRUE(fails_with("samples is -1", [&] {
    graph::betweenness(Exec{}, graph, poisoned<double>(3), {.samples = -1});
  }));
  EXPECT_TRUE(fails_with("resolution is -1",
                         [&] { graph::communities(Exec{}, graph, labels, {.resolution = -1}); }));
  for (double const bad : {-1.0, HUGE_VAL, std::nan("")})
    EXPECT_TRUE(fails_with("weight", [&] {
      graph::communities(Exec{}, graph, device(std::vector{1.0, 1.0, bad, bad}), labels);
    }));
  EXPECT_TRUE(fails_with("marked symmetric", [&] {
    graph::communities(Exec{}, wrap(host_graph(3, path(3), false)), device(std::vector{1.0, 1.0}),
                       labels);
  }));
}

TEST(GraphStructure, StaysOnItsInstanceAndInItsWorkspace) {
  auto const graph = wrap(host_graph(400, grid(20), true), {.symmetric = true, .simple = true});
  auto const labels = poisoned<int>(400);
  auto const scores = poisoned<double>(400);
  EXPECT_TRUE(behaves([&](Exec const& exec, Workspace<Exec>& workspace) {
    graph::core_numbers(exec, graph, labels, workspace);
    graph::strong_components(exec, graph, labels, workspace);
    graph::betweenness(exec, graph, scores, {.samples = 4}, workspace);
    graph::clustering_coefficients(exec, graph, scores, workspace);
    graph::communities(exec, graph, labels, {}, workspace);
  }));
}

}  // namespace
}  // namespace korral::test
