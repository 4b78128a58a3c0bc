#include <korral/particles.hpp>

#include "particles/errors.hpp"
#include "support/device.hpp"

namespace korral::test {
namespace {

using particles::HostBodies;
using particles::Method;

template <class T>
void check_against_direct(HostBodies const& bodies, particles::ForceOptions options = {},
                          double most_at_99 = 3e-3) {
  options.method = Method::tree;
  auto const errors = errors_against_direct<T>(bodies, options);
  EXPECT_LT(errors.percentile(99), most_at_99);
  EXPECT_LT(errors.percentile(100), 30 * most_at_99);
  EXPECT_LT(errors.worst_potential, 1e-3);
}

TEST(Tree, MeetsItsAccuracyOnAPlummerSphere) {
  auto const errors =
      errors_against_direct<float>(particles::plummer_sphere(100'000), {.method = Method::tree});
  EXPECT_LT(errors.percentile(99), 1e-3);
  EXPECT_LT(errors.percentile(100), 3e-2);
  EXPECT_GT(errors.percentile(50), 1e-5);  // Or it would be no tree.
}

TEST(Tree, ErrsAsTheThirdPowerOfThetaOrLessEvenWhenSoftened) {
  auto const bodies = particles::plummer_sphere(8000);
  for (double const softening : {0.0, 0.3}) {
    auto const error = [&](double theta) {
      return errors_against_direct<double>(bodies, {softening, 2, Method::tree, theta})
          .percentile(50);
    };
    EXPECT_GT(error(0.6) / error(0.3), 8);
  }
}

TEST(Tree, TakesASheetALineAndUnequalMasses) {
  auto bodies = particles::cold_sphere(5000);
  bodies.masses = random_values<double>(5000, 0, 1);
  for (Index i = 0; i < 5000; i += 3) bodies.masses[i] = 0;
  check_against_direct<double>(bodies);
  for (int const axis : {2, 1}) {
    for (Index i = 0; i < 5000; ++i) bodies.positions[3 * i + axis] = 0.25;
    // Within a sheet or a line the near forces largely cancel, which magnifies the relative errors.
    check_against_direct<double>(bodies, {}, 1e-2);
  }
}

TEST(Tree, TakesFarOutliersAndStillUsesCells) {
  for (double const distance : {1e9, 1e15}) {
    auto bodies = particles::plummer_sphere(6000);
    bodies.positions[0] = distance;
    bodies.positions[4] = -1e7;
    check_against_direct<float>(bodies);
    auto const errors = errors_against_direct<double>(bodies, {.method = Method::tree});
    EXPECT_LT(errors.percentile(99), 3e-3);
    EXPECT_GT(errors.percentile(50), 1e-6);
  }
}

TEST(Tree, TakesHeapsOfBodiesAtOnePositionAmongOthers) {
  auto bodies = particles::plummer_sphere(3000);
  for (Index k = 0; k < 3000; ++k) bodies.positions[k] = bodies.positions[6000 + k % 30];
  std::copy_n(&bodies.positions[3000], 3, &bodies.positions[3003]);
  check_against_direct<float>(bodies);
  check_against_direct<double>(bodies, {.softening = 0.01});
}

TEST(Tree, TakesBodiesThatNeedACellEach) {
  // Each of 20 clusters halves again and again, shedding one body at a time.
  HostBodies bodies{{}, {}, std::vector<double>(20 * 200, 1)};
  for (int cluster = 0; cluster < 20; ++cluster) {
    for (int k = 0; k < 200; ++k)
      bodies.positions.insert(bodies.positions.end(), {std::ldexp(0.75, -k), 4.0 * cluster, 0});
  }
  check_against_direct<double>(bodies);
}

TEST(Tree, NamesABadBody) {
  Rows<float> const out("out", 2);
  auto const call = [&](std::vector<float> const& positions, std::vector<float> const& masses) {
    return [=] {
      particles::accelerations(Exec{}, to_device<3>(Exec{}, positions), device(masses), out,
                               {.method = Method::tree});
    };
  };
  EXPECT_TRUE(
      fails_with("body 1 has a position that is not finite", call({0, 0, 0, 0, NAN, 0}, {1, 1})));
  EXPECT_TRUE(
      fails_with("body 0 has a mass that is not finite", call({0, 0, 0, 0, 1, 0}, {NAN, 1})));
}

TEST(HilbertKey, VisitsEachCellOnceInStepsOfOne) {
  std::vector<std::array<int, 3>> cells(4096, {-9, -9, -9});
  for (int k = 0; k < 4096; ++k)
    cells.at(spatial::detail::hilbert_key({k % 16U, k / 16 % 16U, k / 256U}, 4)) = {
        k % 16, k / 16 % 16, k / 256};
  for (std::size_t k = 1; k < cells.size(); ++k) {
    int step = 0;
    for (int axis = 0; axis < 3; ++axis) step += std::abs(cells[k][axis] - cells[k - 1][axis]);
    ASSERT_EQ(step, 1) << k;
  }
}

}  // namespace
}  // namespace korral::test
