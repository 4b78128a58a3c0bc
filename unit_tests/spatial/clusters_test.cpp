#include "spatial/scenes.hpp"

namespace korral::test {
namespace {

TEST(Dbscan, MatchesAFloodFill) {
  for_each_scene([](auto const& scene) {
    auto const rows = rows_within(scene);
    for (Index const min_points : {1, 2, 3, 14, 100}) {
      auto const expected = spatial::reference::dbscan(
          scene.brute_force(), min_points, [&](Index i) -> auto const& { return rows[i]; });
      Index clusters = 0;
      for (Index i = 0; i < scene.size(); ++i) clusters += expected[i] == i ? 1 : 0;
      for (bool const tells_radius : {false, true}) {
        auto const labels = poisoned<std::int32_t>(scene.size());
        EXPECT_EQ(
            spatial::dbscan(Exec{}, scene.index(tells_radius), scene.radius, labels, {min_points}),
            clusters);
        EXPECT_TRUE(same(host(labels), expected)) << "min_points " << min_points;
      }
    }
  });
}

TEST(Dbscan, GivesABorderPointToTheNearestCoreAndATieToTheLower) {
  std::vector<float> xyz;
  for (float const x : {4.0F, 2.0F, 0.0F, 4.5F, 5.0F, 5.5F, -0.5F, -1.0F, -1.5F, 20.0F})
    xyz.insert(xyz.end(), {x, 0, 0});
  auto const labels = poisoned<std::int32_t>(10);
  auto const run = [&] {
    EXPECT_EQ(spatial::dbscan(Exec{}, Scene<float>{"", xyz, 2}.index(), 2.2, labels, {4}), 2);
    return host(labels);
  };
  EXPECT_EQ(run(), (std::vector{0, 0, 2, 0, 0, 0, 2, 2, 2, spatial::noise}));
  xyz[3] = 1.9F;
  EXPECT_EQ(run()[1], 2);
}

// Pair by pair, this would take hours.
TEST(FriendsOfFriends, JoinsHugeHeapsWithoutMeetingEveryPair) {
  constexpr Index count = 400'000;
  auto const heaps = [](double x, Index i, Index) { return i % 2 == 0 ? 0 : 1 + x * 0.01; };
  auto const index = Scene<float>{"heaps", shaped_points<float>(count, heaps), 0.1F}.index();
  auto const labels = poisoned<std::int32_t>(count);
  std::vector<std::int32_t> expected(count);
  for (Index i = 1; i < count; i += 2) expected[i] = 1;
  EXPECT_EQ(spatial::friends_of_friends(Exec{}, index, 0.1, labels), 2);
  EXPECT_TRUE(same(host(labels), expected));
  EXPECT_EQ(spatial::dbscan(Exec{}, index, 0.1, labels, {50}), 2);
  EXPECT_EQ(host(spatial::nearest_neighbors(Exec{}, index, 1).graph.neighbors())[count - 2], 0);
}

TEST(Dbscan, NamesWhatIsWrong) {
  auto const index = Scene<float>{"", uniform_points<float>(5), 1}.index();
  EXPECT_TRUE(fails_with("min_points is 0", [&] {
    spatial::dbscan(Exec{}, index, 1, poisoned<std::int32_t>(5), {0});
  }));
  EXPECT_TRUE(fails_with("labels has 4 entries",
                         [&] { spatial::dbscan(Exec{}, index, 1, poisoned<std::int32_t>(4)); }));
}

}  // namespace
}  // namespace korral::test
