#include <set>

#include <korral/graph/generators.hpp>
#include <korral/graph/reference.hpp>
#include <korral/mpi/graph.hpp>
#include <korral/mpi/shortest_paths.hpp>

#include "mpi/shares.hpp"

namespace korral::test {
namespace {

using Ends = std::vector<std::int32_t>;

struct Sample {
  Index vertices;
  Ends ends;
};

std::vector<Sample> samples() {
  constexpr int length = 700;
  Ends shuffled(length);
  std::iota(shuffled.begin(), shuffled.end(), 0);
  std::ranges::shuffle(shuffled, std::mt19937(std::size(shuffled)));
  Ends path;
  Ends star;
  for (int k = 1; k < length; ++k) path.insert(path.end(), {shuffled[k - 1], shuffled[k]});
  for (int v = 0; v < 5000; ++v) star.insert(star.end(), {v, 4999, 4999, v});
  return {{1, {}},
          {3, {2, 0, 1, 1, 1, 1, 0, 2}},
          {length, path},
          {5000, star},
          {4000, random_values<std::int32_t>(4400, 0, 3999)},
          {1 << 12, host(graph::kronecker_edges(Exec{}, 12).edges)},
          {900, host(graph::grid_edges(Exec{}, 30).edges)}};
}

template <class Id>
std::vector<std::int32_t> narrowed(std::vector<Id> const& ids) {
  return {ids.begin(), ids.end()};
}

template <class Id>
void check_searches(Ranks const& ranks, mpi::PartitionedGraph<> const& part,
                    graph::reference::HostGraph<> const& whole) {
  Index const last = part.num_vertices() - 1;
  auto const depths = poisoned<std::int32_t>(part.num_owned());
  auto const parents = poisoned<Id>(part.num_owned());
  for (auto const& [sources, options] : {std::pair{std::vector<Index>{last}, graph::BfsOptions{}},
                                         {{0, last / 2, 0}, {.max_depth = 2}}}) {
    auto const expected = graph::reference::bfs(whole, sources, options);
    auto const result = mpi::bfs(Exec{}, ranks.world, part, sources, depths, options);
    EXPECT_TRUE(same(ranks.whole(depths), expected));
    EXPECT_EQ(result.reached, std::ssize(expected) - std::ranges::count(expected, -1));
    EXPECT_EQ(result.max_depth, std::ranges::max(expected));
    mpi::bfs(Exec{}, ranks.world, part, sources, depths, parents, options);
    EXPECT_FALSE(graph::reference::check_bfs_tree(whole, sources, expected,
                                                  narrowed(ranks.whole(parents)), options));
  }
}

template <class Id>
void check_analytics(Ranks const& ranks, Sample const& sample, graph::Direction direction,
                     graph::BuildOptions options) {
  graph::DroppedEdges dropped;
  options.dropped = &dropped;
  auto const plain = graph::from_edges(Exec{}, sample.vertices, to_device<2>(Exec{}, sample.ends),
                                       direction, options);
  graph::reference::HostGraph<> const whole{host(plain.offsets()), host(plain.neighbors())};
  auto const expected = std::exchange(dropped, {-1, -1});
  auto const own = ranks.own(sample.ends, 2);
  auto const part = mpi::from_edges(Exec{}, ranks.world, sample.vertices,
                                    to_device<2>(Exec{}, std::vector<Id>(own.begin(), own.end())),
                                    direction, options);
  EXPECT_EQ(std::tuple(part.num_arcs(), dropped.self_loops, dropped.repeats),
            std::tuple(plain.num_arcs(), expected.self_loops, expected.repeats));

  auto const sums = poisoned<std::int64_t>(part.num_owned());
  mpi::degree_sum(Exec{}, ranks.world, part, sums);
  EXPECT_TRUE(same(ranks.whole(sums), graph::reference::degree_sum(whole)));
  check_searches<Id>(ranks, part, whole);
  auto const labels = poisoned<Id>(part.num_owned());
  auto const components = graph::reference::components(whole);
  EXPECT_EQ(mpi::components(Exec{}, ranks.world, part, labels),
            std::ssize(std::set(components.begin(), components.end())));
  EXPECT_TRUE(same(narrowed(ranks.whole(labels)), components));

  auto const shares = poisoned<double>(part.num_owned());
  auto const rank_pages = [&] { mpi::pagerank(Exec{}, ranks.world, part, shares, {0, 5}); };
  if (!plain.has_in_edges()) {
    EXPECT_TRUE(fails_with("without its transpose", rank_pages));
    return;
  }
  rank_pages();
  EXPECT_TRUE(std::ranges::equal(ranks.whole(shares), graph::reference::pagerank(whole, 5, 0.85),
                                 [](double a, double b) { return std::abs(a - b) < 1e-12 * b; }));
}

TEST(RanksGraph, MatchesTheReferences) {
  auto const spreads = each_spread();
  for (std::size_t turn = 0; Sample const& sample : samples()) {
    SCOPED_TRACE(sample.vertices);
    auto const next = [&]() -> Ranks const& { return spreads[turn++ % spreads.size()]; };
    check_analytics<std::int32_t>(next(), sample, graph::undirected, {});
    check_analytics<std::int64_t>(next(), sample, graph::undirected, {.keep_self_loops = true});
    check_analytics<std::int32_t>(next(), sample, graph::directed, {true, true});
    check_analytics<std::int64_t>(next(), sample, graph::directed, {.with_transpose = false});
  }
}

TEST(RanksGraph, FindsDijkstrasDistances) {
  auto const spreads = each_spread();
  for (std::size_t turn = 0; Sample const& sample : samples()) {
    SCOPED_TRACE(sample.vertices);
    for (auto const direction : {graph::undirected, graph::directed}) {
      Ranks const& ranks = spreads[turn++ % spreads.size()];
      auto lengths = random_values<double>(std::ssize(sample.ends) / 2, -30, 30);
      for (double& length : lengths) length = length < -20 ? 0 : std::exp(length);
      auto const plain = graph::from_weighted_edges(
          Exec{}, sample.vertices, to_device<2>(Exec{}, sample.ends), device(lengths), direction);
      auto const edges = to_device<2>(Exec{}, ranks.own(sample.ends, 2));
      auto const part = mpi::from_edges(Exec{}, ranks.world, sample.vertices, edges, direction);
      auto const weights =
          mpi::arc_weights(Exec{}, ranks.world, part, edges, device(ranks.own(lengths)));
      std::vector<Index> const sources{0, sample.vertices / 2};
      auto const distances = poisoned<double>(part.num_owned());
      mpi::shortest_paths(Exec{}, ranks.world, part, weights, sources, distances);
      graph::reference::HostGraph<> const whole{host(plain.graph.offsets()),
                                                host(plain.graph.neighbors())};
      EXPECT_TRUE(same(ranks.whole(distances),
                       graph::reference::shortest_paths(whole, host(plain.weights), sources)));
    }
  }
}

TEST(RanksGraph, BalancesArcsAndUpdatesGhosts) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  // All the edges are among the lowest tenth of the vertices.
  auto const part =
      mpi::from_edges(Exec{}, world, 40'000,
                      graph::uniform_edges(Exec{}, 12, 1, world.share()).edges, graph::undirected);
  EXPECT_LT(part.rows().num_arcs() + 4 * part.num_owned(),
            (part.num_arcs() + 160'000) * 12 / 10 / world.size());
  std::vector<Index> values(part.num_local(), -1);
  std::iota(values.begin(), values.begin() + part.num_owned(), part.first_vertex());
  auto const view = device(values);
  mpi::update_ghosts(Exec{}, world, part, view);
  std::ranges::copy(host(part.ghosts()), values.begin() + part.first_ghost());
  EXPECT_TRUE(same(host(view), values));
}

TEST(RanksGraph, GeneratorsMakeTheSameEdges) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  auto const edges_of = [](Share const& share) {
    return std::array{host(graph::kronecker_edges(Exec{}, 7, 3, share).edges),
                      host(graph::uniform_edges(Exec{}, 7, 3, share).edges),
                      host(graph::grid_edges(Exec{}, 6, share).edges)};
  };
  auto const own = edges_of(world.share());
  for (std::size_t k = 0; auto const& all : edges_of({}))
    EXPECT_TRUE(same(world.join(own.at(k++)), all));
}

TEST(RanksGraph, OneBadEdgeFailsEverywhere) {
  Ranks const ranks = each_spread()[0];
  auto const edges = to_device<2>(Exec{}, ranks.own(Ends{0, 1, 1, 2, 2, 3, 3, 9}, 2));
  EXPECT_TRUE(fails_with("names vertex 9", [&] {
    mpi::from_edges(Exec{}, ranks.world, 4, edges, graph::undirected);
  }));
}

}  // namespace
}  // namespace korral::test
