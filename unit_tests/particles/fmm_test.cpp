#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "particles/errors.hpp"
#include "support/device.hpp"

namespace korral::test {
namespace {

using particles::HostBodies;
using particles::Method;

particles::ForceOptions fmm(double tolerance, double softening = 0) {
  return {.softening = softening, .G = 2, .method = Method::fmm, .tolerance = tolerance};
}

template <class T>
ForceErrors expect_tolerance(HostBodies const& bodies, double tolerance, double softening = 0) {
  auto errors = errors_against_direct<T>(bodies, fmm(tolerance, softening));
  EXPECT_LT(errors.root_mean_square(), tolerance) << "softening " << softening;
  return errors;
}

TEST(Fmm, MeetsEachToleranceWithAndWithoutSoftening) {
  auto const bodies = particles::plummer_sphere(6000);
  for (double const softening : {0.0, 0.1}) {
    for (double const tolerance : {1e-2, 1e-4, 1e-6})
      EXPECT_LT(expect_tolerance<float>(bodies, tolerance, softening).worst_potential,
                3 * tolerance);
    for (double const tolerance : {1e-4, 1e-5, 1e-7, 1e-10}) {
      auto const errors = expect_tolerance<double>(bodies, tolerance, softening);
      EXPECT_LT(errors.worst_potential, 3 * tolerance);
      EXPECT_GT(errors.root_mean_square(), tolerance / 1000);  // Or it would be a direct sum.
    }
  }
}

TEST(Fmm, KeepsSingleBodiesNearTheTolerance) {
  auto const errors = expect_tolerance<float>(particles::plummer_sphere(20'000), 1e-4);
  EXPECT_LT(errors.percentile(99), 1e-3);
  EXPECT_GT(errors.percentile(50), 3e-6);
}

TEST(Fmm, TakesChargesWhoseCellsAreNeutral) {
  expect_tolerance<float>(random_charges(8000), 1e-4);
  expect_tolerance<double>(random_charges(8000), 1e-8);
}

TEST(Fmm, ServesTheTreeMethodForCharges) {
  auto const error = [](double theta) {
    return errors_against_direct<double>(random_charges(5000),
                                         {.method = Method::tree, .theta = theta})
        .root_mean_square();
  };
  EXPECT_LT(error(0.5), 1e-3);
  EXPECT_LT(error(0.2), error(0.5) / 4);
  EXPECT_LT(error(0), 1e-14);
}

TEST(Fmm, MeetsItsToleranceInACrystalWhereTheForcesCancel) {
  expect_tolerance<double>(rock_salt(21), 1e-3);
}

TEST(Fmm, TakesASheetALineAndUnequalMasses) {
  auto bodies = particles::cold_sphere(5000);
  bodies.masses = random_values<double>(5000, 0, 1);
  for (Index i = 0; i < 5000; ++i) {
    if (bodies.positions[3 * i] > 0.3) bodies.masses[i] = 0;
  }
  EXPECT_LT(expect_tolerance<double>(bodies, 1e-4).percentile(99), 1e-3);
  for (int const axis : {2, 1}) {
    for (Index i = 0; i < 5000; ++i) bodies.positions[3 * i + axis] = 0.25;
    EXPECT_LT(expect_tolerance<double>(bodies, 1e-4).percentile(90), 1e-3);
  }
}

TEST(Fmm, GivesAHeavyBodyTheWeakPullOfTheRest) {
  auto bodies = particles::plummer_sphere(8000);
  bodies.masses[0] = 1000;
  EXPECT_LT(expect_tolerance<double>(bodies, 1e-4).percentile(100), 1e-2);
}

TEST(Fmm, TakesACrowdAmongScatteredBodies) {
  auto bodies = particles::plummer_sphere(8000);
  for (double const spread : {1e3, 1e6}) {
    std::ranges::copy(random_values<double>(300, -spread, spread), bodies.positions.begin());
    for (double const softening : {0.0, 0.01}) {
      auto const errors = expect_tolerance<float>(bodies, 1e-4, softening);
      EXPECT_LT(errors.percentile(100), 1e-2);
      EXPECT_LT(errors.worst_potential, 1e-3);
    }
  }
}

TEST(Fmm, TakesHeapsOfBodiesAtOnePosition) {
  auto bodies = particles::plummer_sphere(3000);
  bodies.masses = random_values<double>(3000, 0, 1);
  for (Index k = 0; k < 3000; ++k) bodies.positions[k] = bodies.positions[6000 + k % 30];
  std::copy_n(&bodies.positions[3000], 3, &bodies.positions[3003]);
  EXPECT_LT(expect_tolerance<float>(bodies, 1e-4).worst_potential, 1e-4);
  EXPECT_LT(expect_tolerance<double>(bodies, 1e-4, 0.01).worst_potential, 3e-4);
  std::ranges::fill(bodies.positions, 1);
  EXPECT_LT(expect_tolerance<double>(bodies, 1e-4, 0.01).worst_potential, 1e-12);
}

TEST(Fmm, TakesBodiesThatNeedACellEach) {
  HostBodies bodies{{}, {}, std::vector<double>(std::size_t{10} * 200, 1)};
  for (int cluster = 0; cluster < 10; ++cluster) {
    for (int k = 0; k < 200; ++k)
      bodies.positions.insert(bodies.positions.end(), {std::ldexp(0.75, -k), 4.0 * cluster, 0});
  }
  EXPECT_LT(expect_tolerance<double>(bodies, 1e-6).percentile(100), 1e-3);
}

TEST(Fmm, TakesAnyUnitsInFloat) {
  for (double const length : {3e16, 1e-10}) {
    auto bodies = particles::plummer_sphere(3000);
    for (double& x : bodies.positions) x *= length;
    for (double& mass : bodies.masses) mass *= length * length;
    expect_tolerance<float>(bodies, 1e-5);
  }
}

TEST(Fmm, GivesTheReferencesFieldAtOtherPoints) {
  auto bodies = particles::plummer_sphere(4000);
  auto targets = random_values<double>(Index{3} * 2000, -3, 3);
  std::copy_n(bodies.positions.begin(), 30, targets.begin());
  for (std::size_t k = 30; k < 330; ++k) targets[k] = targets[k % 3];
  for (double const softening : {0.0, 0.05}) {
    Rows<double> const pulls("pulls", 2000);
    auto const depths = poisoned<double>(2000);
    particles::accelerations_at(Exec{}, to_device<3>(Exec{}, bodies.positions),
                                device(bodies.masses), to_device<3>(Exec{}, targets), pulls, depths,
                                fmm(1e-7, softening));
    auto const found = host(pulls);
    auto const found_depths = host(depths);
    HostBodies with_probe = bodies;
    with_probe.masses.push_back(0);
    with_probe.positions.resize(with_probe.positions.size() + 3);
    for (Index i = 0; i < 2000; i += 7) {
      std::copy_n(&targets[3 * i], 3, with_probe.positions.end() - 3);
      auto const field = particles::reference::field_at(with_probe, 4000, fmm(1e-7, softening));
      for (int axis = 0; axis < 3; ++axis)
        ASSERT_NEAR(found[3 * i + axis], field.acceleration.at(axis), 1e-6 * field.total_pull) << i;
      ASSERT_NEAR(found_depths[i], field.potential, -1e-7 * field.potential) << i;
    }
  }
}

TEST(Fmm, RepeatsBitForBitInBoundedScratch) {
  constexpr Index count = 40'000;
  auto const bodies = particles::plummer_sphere(count);
  auto const positions =
      to_device<3>(Exec{}, std::vector<float>(bodies.positions.begin(), bodies.positions.end()));
  auto const masses = device(std::vector<float>(bodies.masses.begin(), bodies.masses.end()));
  Workspace<Exec> workspace;
  auto const evaluate = [&] {
    Rows<float> const pulls("pulls", count);
    particles::accelerations(Exec{}, positions, masses, pulls, fmm(1e-4), workspace);
    return host(pulls);
  };
  auto const first = evaluate();
  std::size_t const bytes = workspace.bytes();
  EXPECT_EQ(evaluate(), first);
  EXPECT_EQ(workspace.bytes(), bytes);
  EXPECT_LT(bytes / count + 7 * sizeof(float), 250U);
}

TEST(Fmm, NamesWhatItRefuses) {
  auto bodies = particles::plummer_sphere(1000);
  auto const call = [&](double tolerance) {
    return [&, tolerance] { errors_against_direct<float>(bodies, fmm(tolerance)); };
  };
  EXPECT_TRUE(fails_with("the tolerance is 0.1, outside [1e-10, 1e-2]", call(0.1)));
  EXPECT_TRUE(fails_with("float reaches only 1e-06; use double", call(1e-7)));
  bodies.positions[0] = 1e20;
  EXPECT_TRUE(fails_with("within 1e-12 of the largest coordinate", call(1e-4)));
  expect_tolerance<double>(bodies, 1e-4);
  bodies.positions[4] = NAN;
  EXPECT_TRUE(fails_with("body 1 has a position that is not finite", call(1e-4)));
}

}  // namespace
}  // namespace korral::test
