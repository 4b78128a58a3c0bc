#include <korral/graph/components.hpp>
#include <korral/graph/validate.hpp>

#include "spatial/scenes.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

TEST(NeighborsWithin, MatchesBruteForceThroughCellsAndTheTree) {
  int in_cells = 0;
  for_each_scene([&](auto const& scene) {
    auto rows = rows_within(scene);
    std::vector<std::int32_t> lengths;
    for (auto const& row : rows) lengths.push_back(static_cast<std::int32_t>(row.size()));
    auto halves = rows;
    for (Index i = 0; i < scene.size(); ++i)
      std::erase_if(halves[i], [&](auto const& near) { return near.index < i; });
    for (bool const tells_radius : {false, true}) {
      auto const index = scene.index(tells_radius);
      in_cells += index.uses_cells() ? 1 : 0;
      auto const counts = poisoned<std::int32_t>(scene.size());
      spatial::count_neighbors(Exec{}, index, scene.radius, counts);
      EXPECT_TRUE(same(host(counts), lengths));
      EXPECT_TRUE(
          lists(spatial::neighbors_within(Exec{}, index, scene.radius, with_distances), rows));
      EXPECT_TRUE(
          lists(spatial::neighbors_within(Exec{}, index, scene.radius, {true, true}), halves));
    }
  });
  EXPECT_GT(in_cells, 20);
}

TEST(NeighborsWithin, TakesOtherPointsAndARadiusForEach) {
  for_each_scene([]<class T>(Scene<T> const& scene) {
    auto const points = scene.brute_force();
    // Some of its own points, and some far outside.
    std::vector<T> xyz = uniform_points<T>(40, -3, 3);
    xyz.insert(xyz.end(), scene.xyz.begin(), scene.xyz.begin() + scene.size() / 8 * 3);
    auto const radii = random_values<T>(std::ssize(xyz) / 3, 0, scene.radius);
    NeighborRows<T> within;
    NeighborRows<T> nearest;
    for (std::size_t i = 0; i < radii.size(); ++i) {
      std::array<T, 3> const from{xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
      within.push_back(points.within(from, -1, radii[i]));
      nearest.push_back(points.nearest(from, -1, 5));
    }
    for (bool const tells_radius : {false, true}) {
      auto const queries = scene.index(tells_radius).at(to_device<3>(Exec{}, xyz));
      EXPECT_TRUE(
          lists(spatial::neighbors_within(Exec{}, queries, device(radii), with_distances), within));
      EXPECT_TRUE(lists(spatial::nearest_neighbors(Exec{}, queries, 5, with_distances), nearest));
    }
  });
}

TEST(NeighborsWithin, TakesAnyRadiusWhateverTheIndexWasTold) {
  Scene<float> scene{"cube", uniform_points<float>(1500), 0.12F};
  auto const index = scene.index();
  ASSERT_TRUE(index.uses_cells());
  for (float const radius : {0.01F, 0.17F, 0.4F}) {
    scene.radius = radius;
    EXPECT_TRUE(lists(spatial::neighbors_within(Exec{}, index, radius, with_distances),
                      rows_within(scene)));
  }
}

TEST(NeighborsWithin, GivesAGraphThatTheAlgorithmsTake) {
  Scene<float> const scene{"cube", uniform_points<float>(3000), 0.06F};
  auto const index = scene.index();
  auto const list = spatial::neighbors_within(Exec{}, index, scene.radius);
  EXPECT_EQ(list.distances.size(), 0U);
  graph::validate(Exec{}, list.graph);
  auto const components = poisoned<std::int32_t>(scene.size());
  auto const groups = poisoned<std::int32_t>(scene.size());
  graph::components(Exec{}, list.graph, components);
  EXPECT_GT(spatial::friends_of_friends(Exec{}, index, scene.radius, groups), 10);
  EXPECT_TRUE(same(host(components), host(groups)));
}

TEST(NeighborsWithin, RefusesAListThatCannotFitBeforeAllocatingIt) {
  Rows<float> const heap("heap", 1'000'000);
  spatial::NeighborIndex const index(Exec{}, heap);
  EXPECT_LT(largest_allocation([&] {
              EXPECT_TRUE(fails_with("a list of 999999000000 neighbours needs 4000 GB",
                                     [&] { spatial::neighbors_within(Exec{}, index, 1); }));
            }),
            10'000'000U);
}

TEST(NearestNeighbors, MatchesBruteForceWithTiesToTheLowerPoint) {
  for_each_scene([](auto const& scene) {
    auto rows = rows_nearest(scene, 33);
    for (Index const k : {33, 20, 16, 1}) {
      for (auto& row : rows) row.resize(std::min(k, std::ssize(row)));
      auto const index = scene.index(k == 20);
      EXPECT_TRUE(lists(spatial::nearest_neighbors(Exec{}, index, k, with_distances), rows)) << k;
    }
  });
}

TEST(NearestNeighbors, TakesKUpTo256) {
  Scene<float> const scene{"periodic", uniform_points<float>(1100), 0, {1, 1, 1}};
  for (Index const k : {128, 256}) {
    EXPECT_TRUE(lists(spatial::nearest_neighbors(Exec{}, scene.index(), k, with_distances),
                      rows_nearest(scene, k)));
  }
}

// Enough for three levels, and for several batches on a CPU.
TEST(NearestNeighbors, AndThoseWithinMatchSamplesOfALargeSet) {
  auto const clumped = [](double x, Index i, Index) { return i % 3 == 0 ? x : x * x * x * 0.1; };
  Scene<float> const scene{"large", shaped_points<float>(50'000, clumped), 0.001F};
  auto const index = scene.index();
  auto const points = scene.brute_force();
  auto const nearest = host(spatial::nearest_neighbors(Exec{}, index, 8).graph.neighbors());
  auto const counts = poisoned<std::int32_t>(scene.size());
  spatial::count_neighbors(Exec{}, index, scene.radius, counts);
  auto const found = host(counts);
  for (Index i = 0; i < scene.size(); i += 331) {
    ASSERT_EQ(found[i], std::ssize(points.within(points[i], i, scene.radius)));
    Index arc = 8 * i;
    for (auto const& near : points.nearest(points[i], i, 8)) ASSERT_EQ(nearest[arc++], near.index);
  }
}

TEST(NeighborLists, NameWhatIsWrong) {
  Scene<float> const scene{"box", uniform_points<float>(10), 0.1F, {0, 1, 0}};
  auto const index = scene.index();
  auto const within = [&](auto const& radius, spatial::ListOptions options = {}) {
    return [=] { spatial::neighbors_within(Exec{}, index, radius, options); };
  };
  EXPECT_TRUE(fails_with("more than half the periodic box's side of 1", within(0.51)));
  EXPECT_TRUE(fails_with("the radius is -1", within(-1)));
  EXPECT_TRUE(fails_with("the radius is nan", within(std::nan(""))));
  EXPECT_TRUE(fails_with("radius has 3 entries, but needs 10", within(poisoned<float>(3))));
  EXPECT_TRUE(fails_with("a radius is negative", within(device(std::vector<float>(10, -1)))));
  EXPECT_TRUE(
      fails_with("a half list needs one radius", within(Array<float>("radii", 10), {false, true})));
  EXPECT_TRUE(fails_with("k is 0", [&] { spatial::nearest_neighbors(Exec{}, index, 0); }));
  EXPECT_TRUE(fails_with("from 1 to 256", [&] { spatial::nearest_neighbors(Exec{}, index, 257); }));
  EXPECT_TRUE(fails_with("no half list",
                         [&] { spatial::nearest_neighbors(Exec{}, index, 1, {false, true}); }));
}

}  // namespace
}  // namespace korral::test
