#include <korral/spatial/verlet_list.hpp>

#include "spatial/scenes.hpp"

namespace korral::test {
namespace {

/// Counts the neighbours, and adds up their numbers.
template <class T>
struct TallyNeighbors {
  Array<T> tallies;

  KOKKOS_FUNCTION Kokkos::Array<T, 1> operator()(Index i) const {
    return {static_cast<T>(i % 101)};
  }
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 2> operator()(Kokkos::Array<Real, 1> const& /*own*/,
                                                    Kokkos::Array<Real, 1> const& other,
                                                    Vector3<Real> const& /*displacement*/,
                                                    Real const& /*distance_squared*/) const {
    return {Real(T(1)), other[0]};
  }
  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<T, 2> const& sums) const {
    tallies(2 * i) = sums[0];
    tallies(2 * i + 1) = sums[1];
  }
};

std::vector<float> tallies_of(spatial::VerletList<float> const& list) {
  TallyNeighbors<float> const tally{poisoned<float>(2 * list.size())};
  spatial::pairs_in_list("tally", Exec{}, list, tally, tally, tally, tally);
  return host(tally.tallies);
}

TEST(VerletList, HoldsThePairsOfAnySceneAsItsPointsMove) {
  for (auto scene : hard_scenes<float>()) {
    if (scene.radius == 0) continue;
    SCOPED_TRACE(scene.name);
    spatial::VerletList<float> list({scene.radius, {}, {scene.box[0], scene.box[1], scene.box[2]}});
    for (float const jolt : {0.F, 0.03F, 0.3F}) {
      auto const moves = random_values(std::ssize(scene.xyz), -jolt, jolt);
      for (std::size_t k = 0; k < moves.size(); ++k) scene.xyz[k] += moves[k] * scene.radius;
      list.update(Exec{}, to_device<3>(Exec{}, scene.xyz));
      auto const points = scene.brute_force();
      auto const found = tallies_of(list);
      for (Index i = 0; i < points.size(); i += 13) {
        std::array<float, 2> expected{};
        for (auto const& near : points.within(points[i], i, scene.radius))
          expected = {expected[0] + 1, expected[1] + static_cast<float>(near.index % 101)};
        ASSERT_EQ((std::array{found[2 * i], found[2 * i + 1]}), expected) << i << " after " << jolt;
      }
    }
  }
}

TEST(VerletList, IsBuiltOnlyWhenAPointHasMovedHalfTheSkin) {
  spatial::VerletList<float> list({1, 0.5, {10, 0, 0}});
  auto const update = [&](float a, float b) {
    return list.update(Exec{}, to_device<3>(Exec{}, std::vector<float>{a, 0, 0, b, 0, 0}));
  };
  EXPECT_TRUE(update(9.875F, 1.375F));
  EXPECT_EQ(tallies_of(list)[0], 0);
  EXPECT_FALSE(update(0.125F, 1.125F));
  EXPECT_EQ(tallies_of(list)[0], 1);
  EXPECT_TRUE(update(0.125F, 1.12F));
  EXPECT_FALSE(update(10.125F, 1.12F));
  EXPECT_TRUE(list.update(Exec{}, Rows<float>("none", 0)));
  EXPECT_TRUE(tallies_of(list).empty());
}

TEST(VerletList, GivesADenseClumpsLongRowsOnlyToIt) {
  auto xyz = random_values(3 * 20'000, 0.F, 100.F);
  for (std::size_t k = 0; k < 1500; ++k) xyz[k] /= 200;
  spatial::VerletList<float> list({1});
  list.update(Exec{}, to_device<3>(Exec{}, xyz));
  EXPECT_GE(tallies_of(list)[0], 499);
  EXPECT_LT(list.bytes(), 20'000 * 250);
}

}  // namespace
}  // namespace korral::test
