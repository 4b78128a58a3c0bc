#include <korral/points.hpp>
#include <korral/points/reference.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

using points::DecimateOptions;
using points::Grid;
using points::Keep;
using Cells = std::vector<std::int64_t>;

template <class T>
std::vector<T> decimated(std::vector<T> const& xyz, DecimateOptions const& options) {
  return host(points::decimate(Exec{}, to_device<3>(Exec{}, xyz), options).points);
}

template <class T>
Cells cells_of(std::vector<T> const& xyz, DecimateOptions const& options) {
  return host(points::occupied_cells(Exec{}, to_device<3>(Exec{}, xyz), options).cells);
}

template <class T>
std::vector<T> diagonal(std::vector<T> const& values) {
  std::vector<T> xyz;
  for (T const value : values) xyz.insert(xyz.end(), 3, value);
  return xyz;
}

template <class T>
void check_against_reference(std::vector<T> const& xyz, DecimateOptions options) {
  for (Grid const grid : {Grid::floor, Grid::round}) {
    options.grid = grid;
    auto const expected = points::reference::decimate(xyz, options);
    auto const cells = cells_of(xyz, options);
    options.keep = Keep::centroid;
    auto const centroids = decimated(xyz, options);
    options.keep = Keep::center;
    auto const centers = decimated(xyz, options);
    ASSERT_EQ(cells.size(), 3 * expected.size());
    ASSERT_EQ(centroids.size(), cells.size());
    ASSERT_EQ(centers.size(), cells.size());
    auto const slack = [&](double x) {
      return std::numeric_limits<T>::epsilon() * (std::abs(x) + 4 * options.voxel.x);
    };
    for (std::size_t k = 0; k < cells.size(); ++k) {
      auto const& voxel = expected[k / 3];
      ASSERT_EQ(cells[k], voxel.cell[k % 3]) << k;
      ASSERT_NEAR(centers[k], voxel.center[k % 3], slack(centers[k])) << k;
      ASSERT_NEAR(centroids[k], voxel.centroid[k % 3], slack(centroids[k])) << k;
    }
  }
}

template <class T>
class Decimate : public testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Decimate, Reals);

TYPED_TEST(Decimate, MatchesTheReferenceAtEachSize) {
  for (Index const count : boundary_sizes()) {
    SCOPED_TRACE(count);
    check_against_reference(random_values<TypeParam>(3 * count, -1, 1), {.voxel = 0.125});
  }
}

TYPED_TEST(Decimate, MatchesTheReferenceAtEachKeyWidth) {
  using T = TypeParam;
  for (int const bits : {0, 1, 31, 32, 33, 62, 63, 64, 65, 150}) {
    SCOPED_TRACE(bits);
    // Three axes that span `bits` together, with each point there twice.
    auto xyz = random_values<T>(6000, 0.01, 0.99);
    for (std::size_t k = 0; k < xyz.size(); ++k)
      xyz[k] = std::ldexp(xyz[k], (bits + static_cast<int>(k % 3)) / 3);
    xyz.resize(12'000);
    std::copy_n(xyz.begin(), 6000, xyz.begin() + 6000);
    check_against_reference(xyz, {.voxel = 1});
    xyz[4] = std::numeric_limits<T>::quiet_NaN();  // This takes one more bit.
    check_against_reference(xyz, {.voxel = 1});
  }
}

TYPED_TEST(Decimate, TakesASizeForEachAxisAndAnOrigin) {
  check_against_reference(random_values<TypeParam>(30'000, -3, 5),
                          {.voxel = {0.9, 0.3, 0.07}, .origin = {0.1, -7, 2}});
}

TYPED_TEST(Decimate, RoundsHalvesAwayFromZeroAndNothingElse) {
  using T = TypeParam;
  T const under = std::nextafter(T(0.5), T(0));
  auto const xyz = diagonal<T>({-2.5, -0.5, -under, under, 0.5, 1.5, 8388609});
  EXPECT_EQ(cells_of(xyz, {.voxel = 1, .grid = Grid::round}),
            diagonal<std::int64_t>({-3, -1, 0, 1, 2, 8388609}));
  EXPECT_EQ(cells_of(xyz, {.voxel = 1}), diagonal<std::int64_t>({-3, -1, 0, 1, 8388609}));
}

TYPED_TEST(Decimate, KnownSmallClouds) {
  using T = TypeParam;
  EXPECT_EQ(decimated(diagonal<T>({0.001, 0.002, 1000}), {.voxel = 0.01}).size(), 6U);
  auto const pair = diagonal<T>({0.1, 0.3});
  EXPECT_NEAR(decimated(pair, {.voxel = 1}).at(1), 0.2, 1e-7);
  EXPECT_EQ(decimated(pair, {.voxel = 1, .keep = Keep::center}), diagonal<T>({0.5}));
  EXPECT_EQ(decimated(pair, {.voxel = 1, .grid = Grid::round, .keep = Keep::center}),
            diagonal<T>({0}));
}

TYPED_TEST(Decimate, DropsAndCountsPointsThatAreNotFinite) {
  using T = TypeParam;
  T const nan = std::numeric_limits<T>::quiet_NaN();
  T const inf = std::numeric_limits<T>::infinity();
  auto const kept = points::decimate(
      Exec{}, to_device<3>(Exec{}, std::vector<T>{nan, 0, 0, 1, 2, 3, 0, inf, 0, 0, 0, -inf}),
      {.voxel = 1});
  EXPECT_EQ(host(kept.points), (std::vector<T>{1, 2, 3}));
  EXPECT_EQ(kept.dropped, 3);
  EXPECT_EQ(decimated(diagonal<T>({nan, inf}), {.voxel = 1}), std::vector<T>{});
}

TEST(DecimateAccuracy, SurveyCoordinatesAndACrowdedCell) {
  auto survey = random_values<double>(60'000, 0, 0.02);
  for (double& x : survey) x += 5'400'000;
  check_against_reference(survey, {.voxel = 0.001});
  check_against_reference(random_values<float>(1'500'000, 100.6F, 100.9F), {.voxel = 1});
}

TEST(DecimateViews, FillsTheCallersViewsOrSaysThatTheyAreTooSmall) {
  Coordinates const cloud{device<float>({5, 1, 1.5}), device<float>({0, 0, 0}),
                          device<float>({2, 2, 2.5})};
  Rows<float> const out("out", 3);
  auto const counts = points::decimate(Exec{}, cloud, out, {.voxel = 1});
  EXPECT_EQ(counts.cells, 2);
  EXPECT_EQ(host(out), (std::vector<float>{1.25, 0, 2.25, 5, 0, 2, 0, 0, 0}));
  EXPECT_TRUE(fails_with("room for 1 rows, but 2 cells", [&] {
    points::occupied_cells(Exec{}, cloud, Rows<std::int64_t>("small", 1), {.voxel = 1});
  }));
}

TEST(DecimateErrors, NameTheValue) {
  auto const with = [](float x, double voxel) {
    return [=] { decimated<float>({x, 0, 0}, {.voxel = voxel}); };
  };
  EXPECT_TRUE(fails_with("the voxel size is 0,", with(1, 0)));
  EXPECT_TRUE(fails_with("the voxel size is -1,", with(1, -1)));
  EXPECT_TRUE(fails_with("the voxel size is nan,", with(1, std::nan(""))));
  EXPECT_TRUE(fails_with("1e-60 is beyond the range", with(1, 1e-60)));
  EXPECT_TRUE(fails_with("past the range of int64", with(1e30F, 0.01)));
}

TEST(DecimateConduct, Behaves) {
  auto const cloud = to_device<3>(Exec{}, points::wavy_surface(100'000));
  Rows<float> const out("out", 100'000);
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    points::decimate(exec, cloud, out, {.voxel = 0.1}, workspace);
    points::decimate(exec, cloud, out, {.voxel = 0.001, .keep = Keep::center}, workspace);
  }));
}

TEST(WavySurface, FollowsItsDefinition) {
  auto const xyz = points::wavy_surface(10'000);
  double mean_x = 0;
  for (std::size_t k = 0; k < xyz.size(); k += 3) {
    ASSERT_TRUE(xyz[k] >= 0 && xyz[k] < 20 && xyz[k + 1] >= 0 && xyz[k + 1] < 20);
    ASSERT_NEAR(xyz[k + 2] - std::sin(xyz[k]) * std::cos(xyz[k + 1]), 0.001, 0.001001);
    mean_x += xyz[k] / 10'000;
  }
  EXPECT_NEAR(mean_x, 10, 0.2);
  EXPECT_NE(xyz, points::wavy_surface(10'000, 2));
}

}  // namespace
}  // namespace korral::test
