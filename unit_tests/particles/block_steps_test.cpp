#include <korral/particles.hpp>

#include "particles/errors.hpp"
#include "particles/runs.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::HostBodies;
using particles::Integrator;
using particles::Method;

particles::StepOptions in_blocks(particles::StepOptions options) {
  options.block_steps = true;
  return options;
}

/// The first two bodies circle each other at this distance.
HostBodies with_binary(HostBodies bodies, double distance) {
  std::copy_n(bodies.positions.begin(), 3, &bodies.positions[3]);
  std::copy_n(bodies.velocities.begin(), 3, &bodies.velocities[3]);
  bodies.positions[3] += distance;
  double const speed = std::sqrt(2 * bodies.masses[0] / distance) / 2;
  bodies.velocities[1] -= speed;
  bodies.velocities[4] += speed;
  return bodies;
}

struct BlockRun {
  double energy_error;
  Index evaluations;
};

BlockRun measured_run(HostBodies const& bodies, particles::StepOptions const& options) {
  auto const positions = to_device<3>(Exec{}, bodies.positions);
  auto const velocities = to_device<3>(Exec{}, bodies.velocities);
  auto const masses = device(bodies.masses);
  auto const energy = [&] {
    return particles::diagnostics(Exec{}, positions, velocities, masses, {options.forces.softening})
        .energy();
  };
  double const before = energy();
  Index const evaluations =
      particles::advance(Exec{}, positions, velocities, masses, options).evaluations;
  return {std::abs(energy() / before - 1), evaluations};
}

TEST(BlockSteps, FollowTheReference) {
  // Few bodies take most steps in one launch, and more also take some a launch at a time.
  for (Index const count : {20, 150}) {
    auto const start = with_binary(particles::plummer_sphere(count), 0.01);
    for (auto const& [integrator, bound] :
         {std::pair{Integrator::leapfrog, 1e-10}, {Integrator::hermite4, 1e-4}}) {
      auto const options = in_blocks(
          {count == 20 ? -0.02 : 0.02, 2, integrator, {.softening = 0.001, .G = 2}, 0.004});
      auto expected = start;
      particles::reference::advance(expected, options);
      auto const moved = advanced(start, options);
      EXPECT_LT(largest_gap(moved.positions, expected.positions), bound);
      EXPECT_LT(largest_gap(moved.velocities, expected.velocities), 300 * bound);
    }
  }
}

TEST(BlockSteps, FollowTheReferenceAmongTooManyForOneLaunch) {
  auto expected = with_binary(particles::plummer_sphere(20), 0.01);
  auto start = expected;
  for (int k = 0; k < 2100; ++k) {  // They are far off, and have no mass.
    start.positions.insert(start.positions.end(), {100.0 + k, 0, 0});
    start.velocities.insert(start.velocities.end(), {0, 0, 0});
    start.masses.push_back(0);
  }
  auto const options = in_blocks({0.02, 1, Integrator::hermite4, {.softening = 0.001}, 0.004});
  particles::reference::advance(expected, options);
  EXPECT_LT(largest_gap(expected.positions, advanced(start, options).positions), 1e-4);
}

TEST(BlockSteps, AreSharedStepsWithoutEta) {
  auto const bodies = particles::plummer_sphere(100);
  for (auto const integrator : {Integrator::leapfrog, Integrator::hermite4}) {
    particles::StepOptions const options{0.01, 3, integrator, {.softening = 0.05}, 0};
    EXPECT_LT(largest_gap(advanced(bodies, in_blocks(options)).velocities,
                          advanced(bodies, options).velocities),
              1e-13);
  }
}

TEST(BlockSteps, SpareTheOthersABinarysSteps) {
  auto const bodies = with_binary(particles::plummer_sphere(100), 1e-3);
  particles::StepOptions const options{0.01, 2, Integrator::hermite4};
  auto const shared = measured_run(bodies, options);
  auto const blocks = measured_run(bodies, in_blocks(options));
  EXPECT_LT(blocks.evaluations, shared.evaluations / 15);
  EXPECT_LT(blocks.energy_error, shared.energy_error);
  EXPECT_GT(shared.evaluations, 500);
  EXPECT_LT(count_fences([&] { advanced(bodies, in_blocks(options)); }), 200);
}

TEST(BlockSteps, TakeABinarysStepsWithoutTheHostByEachMethod) {
  for (Index const count : {600, 2100}) {
    auto const start = with_binary(particles::plummer_sphere(count), 3e-4);
    std::vector<double> softenings(count, 0.05);
    softenings[0] = 0;
    softenings[1] = 1.2e-4;  // The two are within its spline.
    for (bool const has_splines : {false, true}) {
      auto options = in_blocks({.dt = 0.01, .steps = 1, .eta = 0.002});
      options.forces = {.softening = has_splines ? 0 : 1e-4, .theta = 0.3, .tolerance = 1e-6};
      auto const own = has_splines ? softenings : std::vector<double>{};
      auto expected = start;
      particles::reference::advance(expected, options, own);
      for (Method const method : {Method::direct, Method::tree, Method::fmm}) {
        options.forces.method = method;
        auto const positions = to_device<3>(Exec{}, start.positions);
        auto const velocities = to_device<3>(Exec{}, start.velocities);
        auto force = has_splines ? particles::gravity<double>(options.forces, device(own))
                                 : particles::gravity<double>(options.forces);
        int const fences = count_fences([&] {
          particles::advance(Exec{}, positions, velocities, device(start.masses), options, force);
        });
        EXPECT_LT(fences, 300);  // The binary takes about a thousand steps.
        EXPECT_LT(largest_gap(host(velocities), expected.velocities),
                  method == Method::direct ? 1e-11 : 2e-5);
      }
    }
  }
}

TEST(BlockSteps, FollowACuspByEachMethod) {
  auto const bodies = particles::hernquist_sphere(3000);
  auto const run = [&](Method method) {
    return in_blocks({.dt = 0.5, .steps = 1, .forces = {.softening = 0.05, .method = method}});
  };
  auto const exact = advanced(bodies, run(Method::direct));
  for (Method const method : {Method::tree, Method::fmm}) {
    EXPECT_LT(largest_gap(advanced(bodies, run(method)).velocities, exact.velocities), 2e-3);
    auto const [energy_error, evaluations] = measured_run(bodies, run(method));
    EXPECT_LT(energy_error, 2e-4);
    EXPECT_LT(evaluations, 10);  // The cusp takes 16 steps.
  }
}

TEST(BlockSteps, ChangeNoBitWhenARunIsSplit) {
  for (auto const& [count, integrator, method] :
       {std::tuple{30, Integrator::leapfrog, Method::direct},
        {100, Integrator::hermite4, Method::direct},
        {1500, Integrator::leapfrog, Method::tree},
        {1500, Integrator::leapfrog, Method::fmm}}) {
    auto const bodies = particles::plummer_sphere(count);
    particles::StepOptions options{0.1, 0, integrator, {.softening = 0.02, .method = method}};
    auto const run = [&](std::vector<Index> const& parts) {
      auto const positions = to_device<3>(Exec{}, as<float>(bodies.positions));
      auto const velocities = to_device<3>(Exec{}, as<float>(bodies.velocities));
      for (Index const steps : parts) {
        options.steps = steps;
        particles::advance(Exec{}, positions, velocities, device(as<float>(bodies.masses)),
                           in_blocks(options));
      }
      return host(velocities);
    };
    EXPECT_TRUE(same(run({1, 1}), run({2})));
  }
}

struct GrowingSpring {
  KOKKOS_FUNCTION Vector3<double> operator()(Vector3<double> const& x, double time) const {
    return Vector3<double>{time, 0, 0} - x;
  }
};

TEST(BlockSteps, TakeAnExternalField) {
  for (auto const& [integrator, bound] :
       {std::pair{Integrator::leapfrog, 3e-3}, {Integrator::hermite4, 1e-4}}) {
    auto const positions = to_device<3>(Exec{}, std::vector<double>{0, 1, 0, 0, 50, 0});
    particles::advance(Exec{}, positions, Rows<double>("velocities", 2), device<double>({0, 0}),
                       in_blocks({1, 2, integrator, {.softening = 0.1}}), GrowingSpring{});
    double const x = 2 - std::sin(2);
    EXPECT_LT(largest_gap(host(positions), {x, std::cos(2), 0, x, 50 * std::cos(2), 0}), bound);
  }
}

TEST(BlockSteps, NameWhatGoesWrong) {
  HostBodies falling{{0, 0, 0, 1, 0, 0}, std::vector<double>(6), {1, 1}};
  EXPECT_TRUE(fails_with("as in a collision, in step 2",
                         [&] { advanced(falling, in_blocks({0.5, 3, Integrator::hermite4})); }));
  EXPECT_TRUE(fails_with("need leapfrog or hermite4",
                         [&] { advanced(falling, in_blocks({1, 1, Integrator::yoshida4})); }));
  falling.velocities[3] = 1e308;
  falling.masses = {0, 0};
  EXPECT_TRUE(fails_with("body 1 stopped being finite in step 1",
                         [&] { advanced(falling, in_blocks({10})); }));
  EXPECT_EQ(advanced({}, in_blocks({1})).size(), 0);
}

TEST(Generators, MakeHernquistsSphereInEquilibrium) {
  auto const bodies = particles::hernquist_sphere(20'000);
  auto const all = particles::diagnostics(Exec{}, to_device<3>(Exec{}, bodies.positions),
                                          to_device<3>(Exec{}, bodies.velocities),
                                          device(bodies.masses), {.method = Method::fmm});
  EXPECT_NEAR(all.virial_ratio(), 1, 0.03);
  EXPECT_NEAR(all.potential_energy, -1 / (6 * 0.98 * 0.98), 0.005);
}

}  // namespace
}  // namespace korral::test
