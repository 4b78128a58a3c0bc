#include <numbers>

#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "particles/runs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::HostBodies;
using particles::Integrator;
using particles::Method;

constexpr std::array integrators{Integrator::leapfrog, Integrator::taylor, Integrator::yoshida4,
                                 Integrator::hermite4};
constexpr std::array<std::pair<Integrator, int>, 4> orders{{{Integrator::leapfrog, 2},
                                                            {Integrator::taylor, 1},
                                                            {Integrator::yoshida4, 4},
                                                            {Integrator::hermite4, 4}}};

TEST(Advance, ATaylorStepTakesEveryAccelerationFirst) {
  auto const moved = advanced({{0, 0, 0, 2, 0, 0}, {0, 1, 0, 0, 0, 0}, {4, 8}},
                              {.dt = 0.5, .integrator = Integrator::taylor});
  EXPECT_LT(largest_gap(moved.positions, {0.25, 0.5, 0, 1.875, 0, 0}), 1e-14);
  EXPECT_LT(largest_gap(moved.velocities, {1, 1, 0, -0.5, 0, 0}), 1e-14);
}

TEST(Advance, MatchesTheReference) {
  for (auto const integrator : integrators) {
    particles::StepOptions const options{0.01, 5, integrator, {.softening = 0.1, .G = 2}, 0};
    auto expected = particles::plummer_sphere(200);
    auto const moved = advanced(expected, options);
    particles::reference::advance(expected, options);
    EXPECT_LT(largest_gap(moved.positions, expected.positions), 1e-12);
    EXPECT_LT(largest_gap(moved.velocities, expected.velocities), 1e-12);
  }
}

/// A massless body at the pericentre of an orbit with semi-major axis 1 and eccentricity 0.5.
HostBodies kepler_orbit() {
  return {{0, 0, 0, 0.5, 0, 0}, {0, 0, 0, 0, std::sqrt(3.0), 0}, {1, 0}};
}

TEST(Advance, ConvergesAtItsOrderOnAKeplerOrbit) {
  for (auto const& [integrator, order] : orders) {
    auto const error = [&, method = integrator](int steps) {
      auto const half_way =
          advanced(kepler_orbit(), {std::numbers::pi / steps, steps, method, {}, 0});
      return largest_gap(half_way.positions, {0, 0, 0, -1.5, 0, 0});
    };
    EXPECT_NEAR(std::log2(error(400) / error(800)), order, 0.1);
  }
}

DEVICE_TEST(Advance, KeepsItsOrderInAnExternalFieldThatChanges) {
  // From rest at the origin at time 0, x'' = -x + 3 cos 2t gives x = cos t - cos 2t.
  auto const field = KOKKOS_LAMBDA(Vector3<double> const& at, double time) {
    return Vector3<double>{3 * Kokkos::cos(2 * time) - at.x, 0, 0};
  };
  for (auto const& [integrator, order] : orders) {
    auto const error = [&, method = integrator](int steps, double eta) {
      Rows<double> const position("position", 1);
      Rows<double> const velocity("velocity", 1);
      for (int const before : {0, steps}) {
        particles::advance(Exec{}, position, velocity, device<double>({1}),
                           {.dt = 1.0 / steps,
                            .steps = steps,
                            .integrator = method,
                            .eta = eta,
                            .steps_before = before},
                           field);
      }
      return std::abs(host(position)[0] - (std::cos(2.0) - std::cos(4.0)));
    };
    EXPECT_NEAR(std::log2(error(100, 0) / error(200, 0)), order, 0.1);
    if (integrator == Integrator::hermite4) {
      EXPECT_LT(error(1, 1e-4), 1e-8);
    }
  }
}

TEST(Advance, LeapfrogsEnergyErrorStaysBoundedOverAThousandOrbits) {
  constexpr int steps_each = 100;
  auto const orbit = kepler_orbit();
  auto const positions = to_device<3>(Exec{}, orbit.positions);
  auto const velocities = to_device<3>(Exec{}, orbit.velocities);
  std::array<double, 10> worst{};  // In each hundred orbits.
  auto const note_error = [&](Index step) {
    if (step % 7 != 0) return true;
    auto const x = host(positions);
    auto const v = host(velocities);
    double const energy = (v[3] * v[3] + v[4] * v[4]) / 2 - 1 / std::hypot(x[3], x[4]);
    double& so_far = worst.at((step - 1) / (100 * steps_each));
    so_far = std::max(so_far, std::abs(energy / -0.5 - 1));
    return true;
  };
  particles::advance(Exec{}, positions, velocities, device(orbit.masses),
                     {.dt = 2 * std::numbers::pi / steps_each,
                      .steps = 1000 * steps_each,
                      .after_step = note_error});
  EXPECT_LT(worst[0], 0.02);
  EXPECT_NEAR(worst[9] / worst[0], 1, 0.01);
}

TEST(Advance, TheFigureEightCloses) {
  HostBodies const eight{
      {0.97000436, -0.24308753, 0, -0.97000436, 0.24308753, 0, 0, 0, 0},
      {0.466203685, 0.43236573, 0, 0.466203685, 0.43236573, 0, -0.93240737, -0.86473146, 0},
      {1, 1, 1}};
  auto const end = advanced(eight, {6.32591398 / 2000, 2000, Integrator::yoshida4});
  EXPECT_LT(largest_gap(end.positions, eight.positions), 1e-6);
  EXPECT_LT(largest_gap(end.velocities, eight.velocities), 1e-6);
}

TEST(Advance, BurrausProblemEjectsTheLightestBody) {
  HostBodies const start{{1, 3, 0, -2, -1, 0, 1, -1, 0}, std::vector<double>(9), {3, 4, 5}};
  for (Index const steps : {1, 700}) {
    auto const end =
        advanced(start, {70.0 / static_cast<double>(steps), steps, Integrator::hermite4, {}, 5e-5});
    auto const distance = [&](int a, int b) {
      return std::hypot(end.positions[3 * a] - end.positions[3 * b],
                        end.positions[3 * a + 1] - end.positions[3 * b + 1]);
    };
    double energy = -12 / distance(0, 1) - 15 / distance(0, 2) - 20 / distance(1, 2);
    for (int k = 0; k < 9; ++k)
      energy += end.masses[k / 3] * end.velocities[k] * end.velocities[k] / 2;
    EXPECT_NEAR(energy / (-769.0 / 60), 1, 1e-7);
    EXPECT_GT(distance(0, 1), 20);
    EXPECT_LT(distance(1, 2), 1.5);
  }
}

TEST(Advance, HermiteCopesWithABodyOnWhichTheForcesCancel) {
  HostBodies ring{{0.1, 0.1, 0.1}, {0, 0, 0}, {1}};
  for (double const angle : {0.3, 0.3 + 2 * std::numbers::pi / 3, 0.3 + 4 * std::numbers::pi / 3}) {
    ring.positions.insert(ring.positions.end(),
                          {0.1 + std::cos(angle), 0.1 + std::sin(angle), 0.1});
    ring.velocities.insert(ring.velocities.end(), {-std::sin(angle), std::cos(angle), 0});
    ring.masses.push_back(0.01);
  }
  EXPECT_NEAR(advanced(ring, {1, 1, Integrator::hermite4}).positions[0], 0.1, 1e-12);
}

TEST(Advance, ARunInPartsGivesTheSameBitsAndCanBeStopped) {
  auto const start = particles::plummer_sphere(300);
  for (auto const integrator : integrators) {
    auto const method = integrator == Integrator::hermite4 ? Method::direct : Method::tree;
    particles::StepOptions options{0.01, 6, integrator, {.softening = 0.02, .method = method}};
    auto const whole = advanced(start, options);
    options.after_step = [](Index step) { return step != 2; };
    auto const first_part = advanced(start, options);
    options.steps_before = 2;
    options.steps = 4;
    EXPECT_TRUE(same(advanced(first_part, options).velocities, whole.velocities));
  }
}

TEST(Advance, StopsWithTheBodyAndTheStep) {
  auto bodies = particles::plummer_sphere(50);
  bodies.masses[7] = -1;
  EXPECT_TRUE(fails_with("body 7 has a negative mass", [&] { advanced(bodies, {.dt = 1}); }));
  bodies.velocities[16] = std::nan("");
  EXPECT_TRUE(
      fails_with("body 5 has a velocity that is not finite", [&] { advanced(bodies, {.dt = 1}); }));

  HostBodies const runaway{
      {0, 0, 0, 1, 0, 0, 0, 5, 0}, {0, 0, 0, 0, 0, 0, 0, 0, 0.7e308}, {1e-9, 1e-9, 1e-9}};
  for (auto const method : {Method::direct, Method::tree}) {
    EXPECT_TRUE(fails_with("body 2 stopped being finite in step 3", [&] {
      advanced(runaway, {.dt = 1, .steps = 9, .forces = {.method = method}});
    }));
  }
  // A GPU's host looks for faults only now and then.
  EXPECT_TRUE(fails_with("body 2 stopped being finite in step 43",
                         [&] { advanced(runaway, {.dt = 0.06, .steps = 99}); }));
  EXPECT_TRUE(fails_with("needed ever shorter steps, as in a collision, in step 8", [] {
    advanced({{0, 0, 0, 1, 0, 0}, std::vector<double>(6), {1, 1}}, {0.1, 10, Integrator::hermite4});
  }));
}

TEST(Advance, LeapfrogRunsBackwards) {
  auto const start = particles::plummer_sphere(100);
  auto const steps = [](double dt, Index count) {
    return particles::StepOptions{.dt = dt, .steps = count, .forces = {.softening = 0.1}};
  };
  auto const end = advanced(start, steps(0.01, 20));
  EXPECT_GT(largest_gap(end.positions, start.positions), 0.1);
  EXPECT_LT(largest_gap(advanced(end, steps(-0.01, 20)).positions, start.positions), 1e-12);
  EXPECT_TRUE(same(advanced(start, steps(0.01, 0)).positions, start.positions));
}

TEST(Advance, RefusesBadOptions) {
  auto const bodies = particles::plummer_sphere(3);
  EXPECT_TRUE(fails_with("dt is 0", [&] { advanced(bodies, {}); }));
  EXPECT_TRUE(fails_with("hermite4 needs direct", [&] {
    advanced(bodies, {1, 1, Integrator::hermite4, {.method = Method::tree}});
  }));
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
    particles::advance(exec, positions, velocities, masses,
                       {.dt = 1e-3, .forces = {.method = Method::tree}}, workspace);
    particles::advance(exec, positions, velocities, masses,
                       {.dt = 1e-3, .integrator = Integrator::hermite4}, workspace);
  }));
}

TEST(Advance, ItsWorkspaceCannotBeFreedUnderIt) {
  auto const start = particles::plummer_sphere(300);
  particles::StepOptions options{.dt = 0.01, .steps = 3, .forces = {.softening = 0.02}};
  auto const expected = advanced(start, options).positions;
  Workspace<Exec> workspace;
  auto const run = [&] {
    auto const positions = to_device<3>(Exec{}, start.positions);
    particles::advance(Exec{}, positions, to_device<3>(Exec{}, start.velocities),
                       device(start.masses), options, workspace);
    return host(positions);
  };
  options.after_step = [&](Index) {
    workspace.clear();
    return true;
  };
  EXPECT_TRUE(fails_with("a call is still using this workspace", run));
  workspace.clear();
  EXPECT_EQ(workspace.bytes(), 0U);

  options.after_step = [&](Index) {
    workspace = {};
    return true;
  };
  EXPECT_TRUE(same(run(), expected));
}

}  // namespace
}  // namespace korral::test
