#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::ForceOptions;
using particles::HostBodies;
using particles::Method;

template <class T>
class Forces : public testing::Test {
 protected:
  void evaluate(std::vector<T> const& positions, std::vector<T> const& masses,
                ForceOptions const& options = {}) {
    Rows<T> const out("accelerations", masses.size());
    auto const potential_view = poisoned<T>(std::ssize(masses));
    auto const where = to_device<3>(Exec{}, positions);
    particles::accelerations(Exec{}, where, device(masses), out, potential_view, options);
    accelerations = host(out);
    potentials = host(potential_view);
    particles::accelerations(Exec{}, where, device(masses), out, options);
    without_potentials = host(out);
  }

  void check_against_reference(HostBodies bodies, ForceOptions const& options) {
    std::vector<T> const positions(bodies.positions.begin(), bodies.positions.end());
    std::vector<T> const masses(bodies.masses.begin(), bodies.masses.end());
    bodies.positions.assign(positions.begin(), positions.end());
    bodies.masses.assign(masses.begin(), masses.end());
    evaluate(positions, masses, options);
    constexpr double tolerance = 30 * std::numeric_limits<T>::epsilon();
    // Of many bodies, it checks a sample that includes the last.
    for (Index i = bodies.size() - 1; i >= 0; i -= bodies.size() > 5000 ? 199 : 1) {
      auto const field = particles::reference::field_at(bodies, i, options);
      ASSERT_NEAR(potentials[i], field.potential, tolerance * std::abs(field.potential)) << i;
      for (int axis = 0; axis < 3; ++axis) {
        ASSERT_NEAR(accelerations[3 * i + axis], field.acceleration[axis],
                    tolerance * field.total_pull)
            << i;
        ASSERT_NEAR(without_potentials[3 * i + axis], field.acceleration[axis],
                    tolerance * field.total_pull)
            << i;
      }
    }
  }

  std::vector<T> accelerations;
  std::vector<T> without_potentials;
  std::vector<T> potentials;
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Forces, Reals);

TYPED_TEST(Forces, TwoSoftenedUnitMasses) {
  for (auto const method : {Method::direct, Method::tree}) {
    this->evaluate({0, 0, 0, 1, 0, 0}, {1, 1}, {.softening = 1, .method = method});
    EXPECT_NEAR(this->accelerations[0], 0.353553, 1e-6);
    EXPECT_NEAR(this->accelerations[3], -0.353553, 1e-6);
    EXPECT_EQ(this->accelerations[1], 0);
    EXPECT_NEAR(this->potentials[0], -0.707107, 1e-6);
    EXPECT_NEAR(this->potentials[1], -0.707107, 1e-6);
  }
}

TYPED_TEST(Forces, MatchTheReference) {
  for (Index const count : {0, 1, 2, 17, 32, 33, 256, 513, 1025, 4200}) {
    SCOPED_TRACE(count);
    this->check_against_reference(particles::plummer_sphere(count), {});
    this->check_against_reference(particles::plummer_sphere(count, 2),
                                  {.softening = 0.05, .G = 4.3});
    // At this angle the tree opens every cell.
    if (count <= 256)
      this->check_against_reference(particles::plummer_sphere(count, 3),
                                    {.method = Method::tree, .theta = 0});
  }
}

TYPED_TEST(Forces, CoincidentBodiesExertNoForce) {
  for (auto const method : {Method::direct, Method::tree}) {
    this->evaluate({1, 1, 1, 1, 1, 1, 1, 3, 1}, {2, 3, 8}, {.method = method});
    EXPECT_NEAR(this->accelerations[1], 2, 1e-6);
    EXPECT_NEAR(this->accelerations[4], 2, 1e-6);
    EXPECT_NEAR(this->potentials[0], -4, 1e-6);

    std::vector<TypeParam> const one_place(3000, 5);
    this->evaluate(one_place, std::vector<TypeParam>(1000, 1), {.method = method});
    EXPECT_EQ(this->accelerations, std::vector<TypeParam>(3000, 0));
    EXPECT_EQ(this->potentials, std::vector<TypeParam>(1000, 0));
    this->evaluate(one_place, std::vector<TypeParam>(1000, 1), {.softening = 2, .method = method});
    EXPECT_EQ(this->accelerations, std::vector<TypeParam>(3000, 0));
    EXPECT_NEAR(this->potentials[500], -499.5, 1e-3);
  }
}

TYPED_TEST(Forces, UnequalMassesAndOneCoincidentPairAmongMany) {
  HostBodies bodies{random_values<double>(12'600, -1, 1), {}, random_values<double>(4200, 0, 1)};
  std::copy_n(bodies.positions.begin(), 3, bodies.positions.begin() + 9000);
  this->check_against_reference(bodies, {});
}

TYPED_TEST(Forces, OfEnoughBodiesForAGpuToVisitEachPairOnce) {
  // An even number of whole tiles, and an odd number with a short last one.
  for (Index const count : {32'768, 32'800}) {
    this->check_against_reference(
        {random_values<double>(3 * count, -1, 1), {}, random_values<double>(count, 0, 1)}, {});
    auto const first = this->accelerations;
    this->check_against_reference(
        {random_values<double>(3 * count, -1, 1), {}, random_values<double>(count, 0, 1)}, {});
    EXPECT_TRUE(same(this->accelerations, first));
  }
}

TYPED_TEST(Forces, ATinySofteningLeavesThePotentialAccurate) {
  this->check_against_reference(particles::plummer_sphere(100), {.softening = 1e-9});
}

TYPED_TEST(Forces, NoUnitsMakeAForceVanishOrOverflow) {
  this->evaluate({0, 0, 0, 3e16, 0, 0}, {2e30, 2e30}, {.G = 6.674e-11});
  EXPECT_NEAR(this->accelerations[0] / 1.483111e-13, 1, 1e-5);
  for (auto const& [length, mass] :
       {std::pair{3e16, 1.0}, {3e20, 2e30}, {1e30, 1e37}, {1e-15, 1e-27}, {1e-25, 1e-30}}) {
    SCOPED_TRACE(length);
    this->check_against_reference(
        {{0, 0, 0, length, 0, 0, 0, length, length}, {}, {mass, mass, 2 * mass}}, {});
    this->check_against_reference({{0, 0, 0, length, 0, 0}, {}, {mass, mass}},
                                  {.method = Method::tree});
  }
  this->check_against_reference({{0, 0, 0, 1e-3, 0, 0, 0, 1e17, 0}, {}, {1, 1, 1}}, {});
}

TYPED_TEST(Forces, RepeatBitForBit) {
  auto const positions = random_values<TypeParam>(9000, -1, 1);
  auto const masses = random_values<TypeParam>(3000, 0, 1);
  for (auto const method : {Method::direct, Method::tree}) {
    this->evaluate(positions, masses, {.method = method});
    auto const first = this->accelerations;
    this->evaluate(positions, masses, {.method = method});
    EXPECT_TRUE(same(this->accelerations, first));
  }
}

TYPED_TEST(Forces, AtOtherPointsAreThoseOnMasslessBodies) {
  using T = TypeParam;
  auto const sources = random_values<T>(6000, -1, 1);
  auto const masses = random_values<T>(2000, 0, 1);
  auto targets = random_values<T>(900, -3, 3);
  std::copy_n(sources.begin(), 3, targets.begin());
  HostBodies all{{sources.begin(), sources.end()}, {}, {masses.begin(), masses.end()}};
  all.positions.insert(all.positions.end(), targets.begin(), targets.end());
  all.masses.resize(2300);
  for (ForceOptions const options : {ForceOptions{},
                                     {.softening = 0.1},
                                     {.method = Method::tree},
                                     {.softening = 0.1, .method = Method::tree}}) {
    Rows<T> const out("out", 300);
    auto const depths = poisoned<T>(300);
    particles::accelerations_at(Exec{}, to_device<3>(Exec{}, sources), device(masses),
                                to_device<3>(Exec{}, targets), out, depths, options);
    auto const pulls = host(out);
    auto const found = host(depths);
    double const tolerance = options.method == Method::tree ? 2e-3 : 1e-5;
    for (Index k = 0; k < 300; ++k) {
      auto const field = particles::reference::field_at(all, 2000 + k, options);
      ASSERT_NEAR(pulls[3 * k + 1], field.acceleration[1], tolerance * field.total_pull) << k;
      ASSERT_NEAR(found[k], field.potential, -tolerance * field.potential) << k;
    }
    particles::accelerations_at(Exec{}, Rows<T>("none", 0), device<T>({}),
                                to_device<3>(Exec{}, targets), out, options);
    EXPECT_EQ(host(out), std::vector<T>(900));
  }
}

TEST(ForcesAtPoints, SkipABodyAtTheSamePlaceButNotOneBesideIt) {
  // The square of this distance is 0 in float, even in the scaled units.
  constexpr float gap = 1e-30F;
  auto const sources = to_device<3>(Exec{}, std::vector<float>{0, 0, 0, gap, 0, 0, 1, 0, 0});
  Rows<float> const out("out", 1);
  for (auto const method : {Method::direct, Method::tree}) {
    particles::accelerations_at(Exec{}, sources, device<float>({1, gap, 1}),
                                Rows<float>("origin", 1), out, {.method = method});
    EXPECT_NEAR(host(out)[0], 1e30, 1e25);
  }
}

TEST(ForceViews, AnyLayoutGivesTheSameBits) {
  auto const bodies = particles::plummer_sphere(300);
  auto const rows = to_device<3>(Exec{}, bodies.positions);
  auto const masses = device(bodies.masses);
  Rows<double> const expected("expected", 300);
  particles::accelerations(Exec{}, rows, masses, expected);

  Kokkos::View<double**, Kokkos::LayoutLeft, Memory> const columns("columns", 300, 3);
  Kokkos::deep_copy(columns, rows);
  Rows<double> const out("out", 300);
  auto const axis = [&](int a) { return Kokkos::subview(out, Kokkos::ALL, a); };
  particles::accelerations(Exec{}, decltype(columns)::const_type(columns),
                           Kokkos::View<double const*, Memory>(masses.data(), 300),
                           Coordinates{axis(0), axis(1), axis(2)});
  EXPECT_TRUE(same(host(out), host(expected)));
}

TEST(ForceViews, BadArgumentsAreNamed) {
  Rows<float> const three("three", 3);
  auto const call = [&](auto const& out, Index masses, ForceOptions options) {
    return [=] { particles::accelerations(Exec{}, three, poisoned<float>(masses), out, options); };
  };
  EXPECT_TRUE(fails_with("masses has 2 entries, but needs 3", call(three, 2, {})));
  EXPECT_TRUE(fails_with("accelerations has 4 entries", call(Rows<float>("four", 4), 3, {})));
  EXPECT_TRUE(fails_with("is 3 x 2, but must be N x 3",
                         call(Kokkos::View<float**, Memory>("flat", 3, 2), 3, {})));
  EXPECT_TRUE(fails_with(
      "differ in length: 3, 2 and 3",
      call(Coordinates{poisoned<float>(3), poisoned<float>(2), poisoned<float>(3)}, 3, {})));
  EXPECT_TRUE(fails_with("the softening is -1", call(three, 3, {.softening = -1})));
  EXPECT_TRUE(fails_with("theta is 2", call(three, 3, {.theta = 2})));
  EXPECT_TRUE(fails_with("G is nan", call(three, 3, {.G = std::nan("")})));
}

particles::Diagnostics diagnose(HostBodies const& bodies) {
  return particles::diagnostics(Exec{}, to_device<3>(Exec{}, bodies.positions),
                                to_device<3>(Exec{}, bodies.velocities), device(bodies.masses));
}

TEST(Diagnostics, OfTwoBodies) {
  auto const found = diagnose({{1, 0, 0, 1, 2, 0}, {0, 0, 3, 1, 0, 0}, {2, 4}});
  EXPECT_DOUBLE_EQ(found.kinetic_energy, 11);
  EXPECT_NEAR(found.energy(), 7, 1e-14);
  EXPECT_NEAR(found.virial_ratio(), 5.5, 1e-14);
  EXPECT_TRUE((found.momentum == Vector3<double>{4, 0, 6}));
  EXPECT_TRUE((found.angular_momentum == Vector3<double>{0, -6, -8}));
}

TEST(Generators, HaveTheEnergiesOfTheirModels) {
  auto const plummer = diagnose(particles::plummer_sphere(5000));
  EXPECT_NEAR(plummer.kinetic_energy, 0.25, 0.01);
  EXPECT_NEAR(plummer.potential_energy, -0.5, 0.02);
  auto const cold = diagnose(particles::cold_sphere(5000));
  EXPECT_EQ(cold.kinetic_energy, 0);
  EXPECT_NEAR(cold.potential_energy, -0.6, 0.01);
  // Each sphere has a quarter of a whole one's energies; their orbit adds 0.02 and -1/(4 × 6.2).
  auto const pair = diagnose(particles::colliding_spheres(5001));
  EXPECT_NEAR(pair.kinetic_energy, 0.145, 0.01);
  EXPECT_NEAR(pair.potential_energy, -0.29, 0.015);
  EXPECT_NEAR(pair.angular_momentum.z, 0.15, 0.03);
}

}  // namespace
}  // namespace korral::test
