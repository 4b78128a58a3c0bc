#include <numeric>

#include <korral/core/transform.hpp>

#include "spatial/scenes.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

template <class Points>
testing::AssertionResult indexes(Points const& points, Scene<float> const& scene) {
  spatial::NeighborIndex const index(Exec{}, points, scene.options(true));
  return lists(spatial::neighbors_within(Exec{}, index, scene.radius, with_distances),
               rows_within(scene));
}

TEST(NeighborIndex, TakesPointsInEveryForm) {
  Scene<float> const scene{"cube", uniform_points<float>(500), 0.2F, {1, 0, 1}};
  Rows<float> const rows = scene.points();
  Kokkos::View<float**, Kokkos::LayoutLeft, Memory> const columns("columns", 500, 3);
  Kokkos::deep_copy(columns, rows);
  auto const axis = [&](int k) { return Kokkos::subview(rows, Kokkos::ALL, k); };
  EXPECT_TRUE(indexes(Rows<float const>(rows), scene));
  EXPECT_TRUE(indexes(columns, scene));
  EXPECT_TRUE(indexes(Coordinates{axis(0), axis(1), axis(2)}, scene));
  EXPECT_TRUE(
      indexes(Array<Vector3<float>>(reinterpret_cast<Vector3<float>*>(rows.data()), 500), scene));

  Scene<float> flat = scene;
  for (Index i = 0; i < 500; ++i) flat.xyz[3 * i + 2] = 0;
  flat.box[2] = 0.001F;  // A plane has no use for it.
  EXPECT_TRUE(indexes(PlanarCoordinates{axis(0), axis(1)}, flat));
  EXPECT_TRUE(indexes(Kokkos::subview(columns, Kokkos::ALL, std::pair(0, 2)), flat));
}

TEST(NeighborIndex, FollowsPointsHoweverFarTheyMove) {
  for (bool const tells_radius : {false, true}) {
    Scene<float> scene{"moving", uniform_points<float>(2000), 0.1F, {1, 0, 0}};
    auto index = scene.index(tells_radius);
    for (double const step : {1e-4, 0.01, 2.0, std::nan(""), 0.0}) {
      auto const order = host(index.order(Exec{}));
      auto const moves = uniform_points<float>(2000, -1, 1, 5);
      for (std::size_t k = 0; k < moves.size(); ++k) {
        if (std::isnan(scene.xyz[k])) scene.xyz[k] = 0.5F;
        if (!std::isnan(step) || k % 100 == 0) scene.xyz[k] += static_cast<float>(step) * moves[k];
      }
      index.refit(Exec{}, scene.points());
      EXPECT_TRUE(
          lists(spatial::neighbors_within(Exec{}, index, 0.1, with_distances), rows_within(scene)));
      if (!tells_radius && step > 0) {
        EXPECT_EQ(host(index.order(Exec{})) == order, step < 1) << step;
      }
    }
  }
}

TEST(NeighborIndex, ChoosesCellsOnlyForAnEvenDensityAndStaysSmall) {
  constexpr Index count = 40'000;
  auto const uses_cells = [&](float radius, auto const& change) {
    auto const index = Scene<float>{"", shaped_points<float>(count, change), radius}.index();
    EXPECT_LE(index.bytes(), 24U * count);
    return index.uses_cells();
  };
  auto const even = [](double x, Index, Index) { return x; };
  EXPECT_TRUE(uses_cells(0.05F, even));
  EXPECT_TRUE(uses_cells(1e-6F, even));
  EXPECT_FALSE(uses_cells(0, even));
  EXPECT_TRUE(uses_cells(0.01F, [](double x, Index, Index axis) { return axis == 0 ? 0 : x; }));
  EXPECT_FALSE(uses_cells(0.05F, [](double x, Index i, Index) { return i == 0 ? 1e9 : x; }));
  EXPECT_FALSE(uses_cells(0.05F, [](double x, Index i, Index) { return i % 2 * x; }));
}

// If the outliers left the rest in one cell of the curve, the steps would be as long as random
// ones.
TEST(NeighborIndex, OrdersNearPointsTogetherDespiteOutliersAtEveryScale) {
  constexpr Index count = 20'000;
  auto const far = [](double x, Index i, Index) { return i < 5 ? std::pow(1e7, i + 1) : x; };
  Scene<float> const scene{"outliers", shaped_points<float>(count, far), 0};
  auto const order = scene.index().order(Exec{});
  auto numbers = host(order);
  Rows<float> const sorted("sorted", count);
  gather(Exec{}, order, scene.points(), sorted);
  auto const xyz = host(sorted);
  double path = 0;
  for (Index k = 0; k < 3 * count; ++k) {
    ASSERT_EQ(xyz[k], scene.xyz[3 * Index{numbers[k / 3]} + k % 3]);
    if (k >= 3) path += std::min(std::abs(xyz[k] - xyz[k - 3]), 1.0F);
  }
  EXPECT_LT(path / (3 * count), 0.03);
  std::vector<std::int32_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(numbers);
  EXPECT_TRUE(same(numbers, all));
}

TEST(Gather, TakesRowsOfAnyWidthAndLayout) {
  Kokkos::View<int**, Kokkos::LayoutRight, Memory> const source =
      to_device<2>(Exec{}, std::vector{1, 2, 3, 4, 5, 6});
  Kokkos::View<double**, Kokkos::LayoutLeft, Memory> const out("out", 4, 2);
  auto const map = device(std::vector{2, 0, 2, 1});
  gather(Exec{}, map, source, out);
  EXPECT_EQ(host(Array<double>(out.data(), 8)), (std::vector<double>{5, 1, 5, 3, 6, 2, 6, 4}));
  EXPECT_TRUE(fails_with("the output is 3 x 2, but needs 4 x 2",
                         [&] { gather(Exec{}, map, out, source); }));
  EXPECT_TRUE(fails_with("in place", [&] { gather(Exec{}, map, out, out); }));
}

TEST(NeighborIndex, RebuildsAndSearchesWithoutAllocating) {
  Scene<float> const scene{"cube", uniform_points<float>(3000), 0.1F};
  Rows<float> const points = scene.points();
  Rows<float> const normals("normals", 3000);
  auto const numbers = poisoned<std::int32_t>(3000);
  for (bool const tells_radius : {false, true}) {
    spatial::NeighborIndex<float> index(scene.options(tells_radius));
    EXPECT_TRUE(behaves([&](Exec const& exec, Workspace<Exec>& workspace) {
      index.rebuild(exec, points, workspace);
      index.refit(exec, points, workspace);
      spatial::count_neighbors(exec, index.at(points), 0.1, numbers, workspace);
      spatial::dbscan(exec, index, 0.1, numbers, {5}, workspace);
    }));
    EXPECT_TRUE(behaves(Fences::never, [&](Exec const& exec, Workspace<Exec>& workspace) {
      spatial::count_neighbors(exec, index, 0.1, numbers, workspace);
      spatial::normals(exec, index, normals, Array<float>(), {8}, workspace);
    }));
  }
}

TEST(NeighborIndex, NamesWhatIsWrong) {
  Rows<float> const points("points", 4);
  Kokkos::View<float**, Memory> const wide("wide", 4, 4);
  Kokkos::View<float**, Memory> const flat("flat", 4, 2);
  spatial::NeighborIndex index(Exec{}, points);
  EXPECT_TRUE(fails_with("points is 4 x 4", [&] { index.rebuild(Exec{}, wide); }));
  EXPECT_TRUE(fails_with("have 2 coordinates, but the index's have 3", [&] { index.at(flat); }));
  EXPECT_TRUE(fails_with("has 5 entries, but needs 4",
                         [&] { index.refit(Exec{}, Rows<float>("more", 5)); }));
  EXPECT_TRUE(fails_with("a side of the box is -1",
                         [&] { spatial::NeighborIndex(Exec{}, points, {0, {1, -1, 1}}); }));
  EXPECT_TRUE(
      fails_with("the radius is 1e+300", [&] { spatial::NeighborIndex(Exec{}, points, {1e300}); }));
  EXPECT_TRUE(fails_with("more than the 2000000000", [&] {
    index.rebuild(Exec{}, Rows<float>(points.data(), 2'000'000'001));
  }));
  EXPECT_EQ(index.size(), 4);
}

}  // namespace
}  // namespace korral::test
