#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::ForceOptions;
using particles::HostBodies;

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
    for (Index i = 0; i < bodies.size(); ++i) {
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
  this->evaluate({0, 0, 0, 1, 0, 0}, {1, 1}, {.softening = 1});
  EXPECT_NEAR(this->accelerations[0], 0.353553, 1e-6);
  EXPECT_NEAR(this->accelerations[3], -0.353553, 1e-6);
  EXPECT_EQ(this->accelerations[1], 0);
  EXPECT_NEAR(this->potentials[0], -0.707107, 1e-6);
  EXPECT_NEAR(this->potentials[1], -0.707107, 1e-6);
}

TYPED_TEST(Forces, MatchTheReference) {
  for (Index const count : {0, 1, 2, 17, 32, 33, 256, 513, 1025, 4200}) {
    SCOPED_TRACE(count);
    this->check_against_reference(particles::plummer_sphere(count), {});
    this->check_against_reference(particles::plummer_sphere(count, 2),
                                  {.softening = 0.05, .G = 4.3});
  }
}

TYPED_TEST(Forces, CoincidentBodiesExertNoForce) {
  this->evaluate({1, 1, 1, 1, 1, 1, 1, 3, 1}, {2, 3, 8});
  EXPECT_NEAR(this->accelerations[1], 2, 1e-6);
  EXPECT_NEAR(this->accelerations[4], 2, 1e-6);
  EXPECT_NEAR(this->potentials[0], -4, 1e-6);

  std::vector<TypeParam> const one_place(3000, 5);
  this->evaluate(one_place, std::vector<TypeParam>(1000, 1));
  EXPECT_EQ(this->accelerations, std::vector<TypeParam>(3000, 0));
  EXPECT_EQ(this->potentials, std::vector<TypeParam>(1000, 0));
  this->evaluate(one_place, std::vector<TypeParam>(1000, 1), {.softening = 2});
  EXPECT_EQ(this->accelerations, std::vector<TypeParam>(3000, 0));
  EXPECT_NEAR(this->potentials[500], -499.5, 1e-3);
}

TYPED_TEST(Forces, UnequalMassesAndOneCoincidentPairAmongMany) {
  HostBodies bodies{random_values<double>(12'600, -1, 1), {}, random_values<double>(4200, 0, 1)};
  std::copy_n(bodies.positions.begin(), 3, bodies.positions.begin() + 9000);
  this->check_against_reference(bodies, {});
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
  }
  this->check_against_reference({{0, 0, 0, 1e-3, 0, 0, 0, 1e17, 0}, {}, {1, 1, 1}}, {});
}

TYPED_TEST(Forces, RepeatBitForBit) {
  auto const positions = random_values<TypeParam>(9000, -1, 1);
  auto const masses = random_values<TypeParam>(3000, 0, 1);
  this->evaluate(positions, masses);
  auto const first = this->accelerations;
  this->evaluate(positions, masses);
  EXPECT_TRUE(same(this->accelerations, first));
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
  EXPECT_TRUE(fails_with("G is nan", call(three, 3, {.G = std::nan("")})));
}

TEST(Plummer, IsInEquilibriumInHenonUnits) {
  auto const bodies = particles::plummer_sphere(5000);
  double kinetic = 0;
  double potential = 0;
  for (double const v : bodies.velocities) kinetic += bodies.masses[0] * v * v / 2;
  for (Index i = 0; i < bodies.size(); ++i) {
    potential += bodies.masses[i] * particles::reference::field_at(bodies, i).potential / 2;
  }
  EXPECT_NEAR(kinetic, 0.25, 0.01);
  EXPECT_NEAR(potential, -0.5, 0.02);
}

}  // namespace
}  // namespace korral::test
