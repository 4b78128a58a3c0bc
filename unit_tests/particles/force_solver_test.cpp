#include <korral/particles.hpp>

#include "particles/errors.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::Method;

constexpr std::array<std::pair<Method, double>, 3> method_errors{
    {{Method::direct, 1e-11}, {Method::tree, 2e-3}, {Method::fmm, 2e-4}}};

std::vector<int> multiples_of(int step, int end) {
  std::vector<int> numbers(end / step);
  std::ranges::generate(numbers, [&, next = 0]() mutable { return step * next++; });
  return numbers;
}

TEST(ForceSolver, FollowsItsBodiesHoweverFarTheyGo) {
  for (auto const& [method, bound] : method_errors) {
    auto bodies = particles::plummer_sphere(4000);
    // A heap at one position, which then comes apart.
    for (Index k = 0; k < 300; ++k) bodies.positions[k] = bodies.positions[k % 3];
    particles::ForceOptions const options{.softening = 0.01, .G = 2, .method = method};
    particles::ForceSolver solver(Exec{}, to_device<3>(Exec{}, bodies.positions),
                                  device(bodies.masses), options);
    for (double const time : {0.0, 0.05, 0.01, 0.01, 1000.0}) {
      for (std::size_t k = 0; k < bodies.positions.size(); ++k)
        bodies.positions[k] += time * bodies.velocities[k];
      solver.update(Exec{}, to_device<3>(Exec{}, bodies.positions));
      FieldViews<double> const found(bodies.size());
      solver.accelerations(Exec{}, found.pulls, found.depths);
      EXPECT_LT(ReferenceFields(bodies, options, 50).error_of(found), bound) << time;
    }
    for (Index i = 0; i < bodies.size(); i += 2) bodies.masses[i] *= -1;
    solver.update(Exec{}, to_device<3>(Exec{}, bodies.positions), device(bodies.masses));
    FieldViews<double> const found(bodies.size());
    solver.accelerations(Exec{}, found.pulls, found.depths);
    EXPECT_LT(ReferenceFields(bodies, options, 50).error_of(found), bound);
  }
}

TEST(ForceSolver, WritesOnlyTheActiveBodies) {
  auto const bodies = particles::cold_sphere(2400);
  auto const own = random_values<double>(2400, 0, 0.05);
  for (auto [options, softenings] : {std::pair{particles::ForceOptions{}, std::vector<double>{}},
                                     {{.softening = 0.05}, {}},
                                     {{.box = {2, 2, 2}}, own}}) {
    ReferenceFields const expected(bodies, options, 240, softenings);
    for (auto const& [method, bound] : method_errors) {
      options.method = method;
      auto const positions = to_device<3>(Exec{}, bodies.positions);
      auto solver = softenings.empty()
                        ? particles::ForceSolver(Exec{}, positions, device(bodies.masses), options)
                        : particles::ForceSolver(Exec{}, positions, device(bodies.masses), options,
                                                 device(softenings));
      for (int const step : {3, 120}) {
        FieldViews<double> const found(2400);
        FieldViews<double> const without_potentials(2400);
        auto const active = device(multiples_of(step, 2400));
        solver.accelerations_of(Exec{}, active, found.pulls, found.depths);
        solver.accelerations_of(Exec{}, active, without_potentials.pulls);
        EXPECT_LT(expected.error_of(found), bound);
        EXPECT_LT(expected.error_of(host(without_potentials.pulls), host(found.depths)), bound);
        EXPECT_EQ(std::ranges::count(host(found.depths), 77), 2400 - 2400 / step);
        EXPECT_EQ(std::ranges::count(host(without_potentials.pulls), 77), 3 * (2400 - 2400 / step));
      }
    }
  }
}

TEST(ForceSolver, GivesTheFieldAtPointsNearAndFar) {
  for (auto const& [method, bound] : method_errors) {
    auto const bodies = particles::plummer_sphere(3000);
    particles::ForceSolver solver(Exec{}, to_device<3>(Exec{}, bodies.positions),
                                  device(bodies.masses), {.method = method});
    for (double const spread : {1.0, 1e9}) {
      auto probed = bodies;
      auto const points = random_values<double>(3000, -spread, spread);
      probed.positions.insert(probed.positions.begin(), points.begin(), points.end());
      probed.masses.insert(probed.masses.begin(), 1000, 0);
      FieldViews<double> const found(1000);
      solver.accelerations_at(Exec{}, to_device<3>(Exec{}, points), found.pulls, found.depths);
      auto const pulls = host(found.pulls);
      for (Index i = 0; i < 1000; i += 50) {
        auto const field = particles::reference::field_at(probed, i);
        EXPECT_NEAR(pulls[3 * i], field.acceleration[0], 3 * bound * field.total_pull);
      }
    }
  }
}

TEST(ForceSolver, BuildsNoMoreThanItMust) {
  auto const bodies = particles::plummer_sphere(5000);
  auto const positions = to_device<3>(Exec{}, bodies.positions);
  FieldViews<double> const found(5000);
  for (Method const method : {Method::tree, Method::fmm}) {
    particles::ForceSolver solver(Exec{}, positions, device(bodies.masses), {.method = method});
    auto const evaluate = [&] { solver.accelerations(Exec{}, found.pulls); };
    int const building = count_kernels(evaluate);
    auto const first = host(found.pulls);
    int const again = count_kernels(evaluate);
    solver.update(Exec{}, positions);
    int const refitting = count_kernels(evaluate);
    EXPECT_LT(again, refitting);
    EXPECT_LT(refitting, building - 5);
    EXPECT_TRUE(same(host(found.pulls), first));
  }
}

TEST(ForceSolver, NamesWhatItRefuses) {
  Rows<float> const three("three", 3);
  particles::ForceSolver solver(Exec{}, three, poisoned<float>(3));
  EXPECT_TRUE(fails_with("active[1] is 3, but there are 3 bodies",
                         [&] { solver.accelerations_of(Exec{}, device<int>({0, 3}), three); }));
  EXPECT_TRUE(fails_with("positions", [&] { solver.update(Exec{}, Rows<float>("two", 2)); }));
  EXPECT_TRUE(fails_with("body 2 has a mass that is not finite",
                         [&] { solver.update(Exec{}, three, device<float>({1, 1, NAN})); }));
}

}  // namespace
}  // namespace korral::test
