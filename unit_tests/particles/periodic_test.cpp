#include <korral/particles.hpp>

#include "particles/errors.hpp"
#include "particles/runs.hpp"

namespace korral::test {
namespace {

using particles::ForceOptions;
using particles::HostBodies;
using particles::Method;

template <class T>
FieldViews<T> fields_in_box(HostBodies const& bodies, ForceOptions const& options) {
  FieldViews<T> const found(bodies.size());
  particles::accelerations(Exec{}, to_device<3>(Exec{}, as<T>(bodies.positions)),
                           device(as<T>(bodies.masses)), found.pulls, found.depths, options);
  return found;
}

constexpr double madelung = 1.747564594633182;
constexpr double own_images = 2.837297479480620;

TEST(Periodic, GivesOneMassThePotentialOfItsImagesAnywhere) {
  for (double const x : {0.5, 0.0, 0.93, -7.25}) {
    HostBodies const one{{x, x, 2 * x}, {}, {1}};
    auto const found = fields_in_box<double>(one, {.box = {1, 1, 1}});
    EXPECT_NEAR(host(found.depths)[0], own_images, 1e-11) << x;
    EXPECT_LT(largest_gap(host(found.pulls), {0, 0, 0}), 1e-9) << x;
    EXPECT_NEAR(particles::reference::field_at(one, 0, {.box = {2, 2, 2}}).potential,
                own_images / 2, 1e-13);
  }
}

TEST(Periodic, GivesMadelungsConstantByEachMethod) {
  for (auto const& [side, method, bound] :
       {std::tuple{2, Method::direct, 1e-10}, {10, Method::tree, 1e-3}, {10, Method::fmm, 1e-8}}) {
    auto const salt = rock_salt(side);
    double const length = side;
    auto const depths = host(
        fields_in_box<double>(
            salt, {.G = -1, .method = method, .tolerance = 1e-8, .box = {length, length, length}})
            .depths);
    for (Index i = 0; i < salt.size(); ++i)
      ASSERT_NEAR(depths[i], -madelung * salt.masses[i], bound) << side << ' ' << i;
  }
}

TEST(Periodic, MatchesEwaldsSumInAnyBox) {
  for (HostBodies const& bodies :
       {in_float(random_charges(1501)), in_float(particles::cold_sphere(1500))}) {
    for (ForceOptions options : {ForceOptions{.G = 2, .box = {1, 1, 1}},
                                 ForceOptions{.softening = 0.01, .box = {0.625, 1, 1.5}}}) {
      ReferenceFields const expected(bodies, options, 150);
      EXPECT_LT(expected.error_of(fields_in_box<double>(bodies, options)), 1e-11);
      options.method = Method::tree;
      EXPECT_LT(expected.error_of(fields_in_box<float>(bodies, options)), 2e-3);
      options.method = Method::fmm;
      EXPECT_LT(expected.error_of(fields_in_box<float>(bodies, options)), 2e-4);
      options.tolerance = 1e-9;
      EXPECT_LT(expected.error_of(fields_in_box<double>(bodies, options)), 2e-9);
    }
  }
  ForceOptions const needle{.method = Method::fmm, .box = {0.125, 0.125, 1}};
  auto const bodies = random_charges(600);
  EXPECT_LT(ReferenceFields(bodies, needle, 30).error_of(fields_in_box<double>(bodies, needle)),
            2e-4);
}

TEST(Periodic, MeetsTheToleranceInTheWeakFieldOfAUniformBox) {
  for (double const softening : {0.0, 0.01}) {
    ForceOptions const options{.softening = softening, .method = Method::fmm, .box = {1, 1, 1}};
    auto const errors = errors_against_direct<double>(particles::uniform_cube(4000), options);
    EXPECT_LT(errors.root_mean_square(), 1e-4);
    EXPECT_GT(errors.root_mean_square(), 1e-8);
    EXPECT_LT(errors.percentile(99), 1e-3);
  }
}

TEST(Periodic, TakesUnder250BytesABody) {
  constexpr Index count = 100'000;
  auto const bodies = particles::uniform_cube(count);
  Workspace<Exec> workspace;
  particles::accelerations(Exec{}, to_device<3>(Exec{}, as<float>(bodies.positions)),
                           device(as<float>(bodies.masses)), Rows<float>("pulls", count),
                           {.method = Method::fmm, .box = {1, 1, 1}}, workspace);
  EXPECT_LT(workspace.bytes() / count + 7 * sizeof(float), 250U);
}

TEST(Periodic, KeepsBodiesInTheBoxAndTheirEnergy) {
  auto bodies = particles::uniform_cube(40);
  bodies.velocities = random_values<double>(120, -3, 3);
  for (bool const block_steps : {false, true}) {
    particles::StepOptions options{
        .dt = 0.005, .steps = 20, .forces = {.softening = 0.05, .box = {1, 1, 1}}};
    options.block_steps = block_steps;
    auto const measure = [&](HostBodies const& at) {
      return particles::diagnostics(Exec{}, to_device<3>(Exec{}, at.positions),
                                    to_device<3>(Exec{}, at.velocities), device(at.masses),
                                    options.forces);
    };
    auto const moved = advanced(bodies, options);
    EXPECT_GE(std::ranges::min(moved.positions), 0);
    EXPECT_LT(std::ranges::max(moved.positions), 1);
    EXPECT_GT(std::abs(measure(moved).potential_energy - measure(bodies).potential_energy), 2e-3);
    EXPECT_NEAR(measure(moved).energy(), measure(bodies).energy(), 4e-4);
  }
}

TEST(Periodic, NamesWhatItRefuses) {
  auto bodies = particles::uniform_cube(3);
  EXPECT_TRUE(fails_with("the box is 1 by 1 by 0, but a long-range force needs three",
                         [&] { fields_in_box<float>(bodies, {.box = {1, 1, 0}}); }));
  EXPECT_TRUE(fails_with("at most 8 times its shortest",
                         [&] { fields_in_box<float>(bodies, {.box = {1, 1, 9}}); }));
  EXPECT_TRUE(fails_with("beyond the range",
                         [&] { fields_in_box<float>(bodies, {.box = {1e40, 1e40, 1e40}}); }));
  EXPECT_TRUE(fails_with("hermite4 takes no periodic box", [&] {
    advanced(bodies, {1, 1, particles::Integrator::hermite4, {.box = {1, 1, 1}}});
  }));
  bodies.positions[3] = HUGE_VAL;
  EXPECT_TRUE(fails_with("body 1 has a position that is not finite",
                         [&] { fields_in_box<float>(bodies, {.box = {1, 1, 1}}); }));
}

TEST(Coulomb, AcceleratesByChargeOverMass) {
  auto const positions = to_device<3>(Exec{}, std::vector<double>{0, 0, 0, 2, 0, 0});
  auto const force = particles::coulomb<double>({.G = 10}, device<double>({2, -3}));
  auto const evaluate = [&](std::vector<double> const& masses) {
    FieldViews<double> const found(2);
    particles::evaluate_force(Exec{}, positions, positions, device(masses), force, found.pulls);
    return host(found.pulls);
  };
  EXPECT_LT(largest_gap(evaluate({5, 1}), {3, 0, 0, -15, 0, 0}), 1e-13);
  auto const all =
      particles::diagnostics(Exec{}, positions, positions, device<double>({5, 1}), force);
  EXPECT_NEAR(all.potential_energy, -30, 1e-13);
  EXPECT_NEAR(all.virial, -30, 1e-13);
  EXPECT_TRUE(fails_with("body 1 has no mass", [&] { evaluate({5, 0}); }));
}

}  // namespace
}  // namespace korral::test
