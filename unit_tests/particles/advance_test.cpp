#include <numbers>

#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::HostBodies;
using particles::Integrator;

HostBodies advanced(HostBodies const& bodies, particles::StepOptions const& options) {
  auto const positions = to_device<3>(Exec{}, bodies.positions);
  auto const velocities = to_device<3>(Exec{}, bodies.velocities);
  particles::advance(Exec{}, positions, velocities, device(bodies.masses), options);
  return {host(positions), host(velocities), bodies.masses};
}

double largest_gap(std::vector<double> const& a, std::vector<double> const& b) {
  double gap = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (!(std::abs(a[k] - b[k]) <= gap)) gap = std::abs(a[k] - b[k]);
  }
  return gap;
}

TEST(Advance, ATaylorStepTakesEveryAccelerationFirst) {
  auto const moved = advanced({{0, 0, 0, 2, 0, 0}, {0, 1, 0, 0, 0, 0}, {4, 8}},
                              {.dt = 0.5, .integrator = Integrator::taylor});
  EXPECT_LT(largest_gap(moved.positions, {0.25, 0.5, 0, 1.875, 0, 0}), 1e-14);
  EXPECT_LT(largest_gap(moved.velocities, {1, 1, 0, -0.5, 0, 0}), 1e-14);
}

TEST(Advance, MatchesTheReference) {
  for (auto const integrator : {Integrator::leapfrog, Integrator::taylor}) {
    particles::StepOptions const options{0.01, 10, integrator, {.softening = 0.1, .G = 2}};
    auto expected = particles::plummer_sphere(300);
    auto const moved = advanced(expected, options);
    particles::reference::advance(expected, options);
    EXPECT_LT(largest_gap(moved.positions, expected.positions), 1e-12);
    EXPECT_LT(largest_gap(moved.velocities, expected.velocities), 1e-12);
  }
}

TEST(Advance, ConvergesAtItsOrderOnACircularOrbit) {
  HostBodies const orbit{{0, 0, 0, 1, 0, 0}, {0, 0, 0, 0, 1, 0}, {1, 0}};
  for (auto const& [integrator, order] :
       {std::pair{Integrator::leapfrog, 2}, {Integrator::taylor, 1}}) {
    auto const error = [&, method = integrator](int steps) {
      return largest_gap(advanced(orbit, {std::numbers::pi / 2 / steps, steps, method}).positions,
                         {0, 0, 0, 0, 1, 0});
    };
    EXPECT_NEAR(std::log2(error(100) / error(200)), order, 0.05);
  }
}

TEST(Advance, LeapfrogRunsBackwardsAndInParts) {
  auto const start = particles::plummer_sphere(100);
  auto const steps = [](double dt, Index count) {
    return particles::StepOptions{.dt = dt, .steps = count, .forces = {.softening = 0.1}};
  };
  auto const end = advanced(start, steps(0.01, 20));
  EXPECT_GT(largest_gap(end.positions, start.positions), 0.1);
  EXPECT_LT(largest_gap(advanced(end, steps(-0.01, 20)).positions, start.positions), 1e-12);
  EXPECT_TRUE(
      same(advanced(advanced(start, steps(0.01, 7)), steps(0.01, 13)).velocities, end.velocities));
  EXPECT_TRUE(same(advanced(start, steps(0.01, 0)).positions, start.positions));
}

TEST(Advance, RefusesBadOptions) {
  auto const bodies = particles::plummer_sphere(3);
  EXPECT_TRUE(fails_with("dt is 0", [&] { advanced(bodies, {}); }));
  EXPECT_TRUE(fails_with("steps is -1", [&] { advanced(bodies, {.dt = 1, .steps = -1}); }));
  EXPECT_TRUE(fails_with("velocities has 0 entries",
                         [&] { advanced({bodies.positions, {}, bodies.masses}, {.dt = 1}); }));
}

TEST(Advance, Behaves) {
  auto const positions = to_device<3>(Exec{}, random_values<float>(3000, -1, 1));
  Rows<float> const velocities("velocities", 1000);
  auto const masses = device(std::vector<float>(1000, 1e-3F));
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    particles::advance(exec, positions, velocities, masses, {.dt = 1e-3, .steps = 2}, workspace);
  }));
}

}  // namespace
}  // namespace korral::test
