#include "spatial/scenes.hpp"

namespace korral::test {
namespace {

template <class T>
void expect_planes(Scene<T> const& scene, spatial::NormalOptions const& options,
                   NeighborRows<T> const& rows) {
  Rows<T> const normals("normals", scene.size());
  auto const curvatures = poisoned<T>(scene.size());
  spatial::normals(Exec{}, scene.index(options.k == 0), normals, curvatures, options);
  auto const n = host(normals);
  auto const c = host(curvatures);
  auto const points = scene.brute_force();
  for (Index i = 0; i < scene.size(); i += 7) {
    spatial::reference::Spread const spread(rows[i]);
    std::array<double, 3> const normal{n[3 * i], n[3 * i + 1], n[3 * i + 2]};
    if (!spread.has_plane()) {
      ASSERT_TRUE(std::isnan(normal[0] + c[i])) << i;
      continue;
    }
    ASSERT_NEAR(std::hypot(normal[0], normal[1], normal[2]), 1, 1e-6) << i;
    ASSERT_NEAR(spread.share_along(normal), spread.curvature(), 1e-6) << i;
    ASSERT_NEAR(c[i], spread.curvature(), 1e-6) << i;
    auto const [x, y, z] = points[i];
    ASSERT_LE(normal[0] * x + normal[1] * y + normal[2] * z, 1e-6 * std::hypot(x, y, z)) << i;
  }
}

TEST(Normals, AreWhereTheNeighboursSpreadLeast) {
  for_each_scene([](auto const& scene) {
    if (scene.name == "the largest numbers") return;  // Their squares overflow.
    expect_planes(scene, {10}, rows_nearest(scene, 9));
    if (scene.radius > 0) expect_planes(scene, {0, scene.radius}, rows_within(scene));
  });
}

TEST(Normals, OfAFarPlaneAreExactAndFaceTheViewpoint) {
  std::vector<double> xyz = uniform_points<double>(500, 5e6, 5e6 + 10);
  for (Index i = 0; i < 500; ++i) xyz[3 * i + 2] = 0.75 * (xyz[3 * i] - 5e6);
  auto const index = Scene<double>{"", xyz, 0}.index();
  Rows<double> const normals("normals", 500);
  auto const expect_side = [&](auto const& where, double side) {
    spatial::normals(Exec{}, where, normals, Array<double>(), {12, 0, {5e6, 5e6, 100 * side}});
    auto const n = host(normals);
    std::array const upwards{-0.6, 0.0, 0.8};
    for (Index k = 0; k < 1500; ++k) ASSERT_NEAR(n[k], side * upwards[k % 3], 1e-9);
  };
  expect_side(index, 1);
  for (double& x : xyz) x += 0.3;  // Off the plane, which they must not tilt.
  expect_side(index.at(to_device<3>(Exec{}, xyz)), -1);
}

TEST(Normals, NameWhatIsWrong) {
  Rows<float> const points("points", 4);
  spatial::NeighborIndex index(Exec{}, points);
  auto const with = [&](spatial::NormalOptions const& options, Index curvatures = 0) {
    return [=] { spatial::normals(Exec{}, index, points, poisoned<float>(curvatures), options); };
  };
  EXPECT_TRUE(fails_with("set either k or radius", with({})));
  EXPECT_TRUE(fails_with("set either k or radius", with({3, 1})));
  EXPECT_TRUE(fails_with("k is -1", with({-1})));
  EXPECT_TRUE(fails_with("curvatures has 2 entries", with({3}, 2)));
  index.rebuild(Exec{}, Kokkos::View<float* [2], Memory>("flat", 4));
  EXPECT_TRUE(fails_with("a surface needs 3", with({3})));
}

TEST(Outliers, MatchBruteForce) {
  for_each_scene([](auto const& scene) {
    auto const index = scene.index();
    std::vector<std::int32_t> crowded;
    auto const within = rows_within(scene);
    for (std::int32_t i = 0; i < scene.size(); ++i) {
      if (within[i].size() >= 12) crowded.push_back(i);
    }
    EXPECT_TRUE(same(host(spatial::radius_inliers(Exec{}, index, scene.radius, 12)), crowded));

    auto const statistical = [&] {
      return host(spatial::statistical_inliers(Exec{}, index, 6, 0.5));
    };
    if (scene.name == "the largest numbers") {
      EXPECT_TRUE(fails_with("overflows", statistical));
      return;
    }
    auto const nearest = rows_nearest(scene, 6);
    EXPECT_TRUE(
        same(statistical(), spatial::reference::statistical_inliers(
                                scene.brute_force(), 0.5, [&](Index i) { return nearest[i]; })));
  });
}

TEST(Outliers, AreNoneOfAnEvenLattice) {
  auto const diagonal = [](double, Index i, Index) { return i; };
  auto const index = Scene<float>{"", shaped_points<float>(20'001, diagonal), 0}.index();
  EXPECT_EQ(spatial::statistical_inliers(Exec{}, index, 1, 0).size(), 20'001U);
}

}  // namespace
}  // namespace korral::test
