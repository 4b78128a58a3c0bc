#include "particles/melt.hpp"
#include "support/conduct.hpp"

namespace korral::test {
namespace {

using particles::fcc_lattice;
using particles::fcc_side;
using particles::LennardJones;

TEST(PairForce, GivesTheLatticesEnergyAndPressure) {
  for (Index const cells : {3, 7}) {
    auto const all = Atoms<double>(fcc_lattice(cells)).measure(melt_force<double>(cells));
    double const volume = std::pow(fcc_side(cells), 3);
    EXPECT_NEAR(static_cast<double>(all.bodies) / volume, 0.8442, 1e-14);
    EXPECT_NEAR(all.potential_energy / static_cast<double>(all.bodies), -6.77336805, 1e-8);
    EXPECT_NEAR(all.virial / (3 * volume), -6.23531727, 1e-8);
    EXPECT_NEAR(all.temperature(), 1.44, 1e-12);
    EXPECT_NEAR(all.pressure(volume),
                -6.23531727 + 1.44 * static_cast<double>(all.bodies - 1) / volume, 1e-8);
    EXPECT_LT(dot(all.momentum, all.momentum), 1e-20);
  }
}

template <class T>
void expect_reference_forces(Atoms<T> const& atoms, particles::Force<T> const& force,
                             particles::LennardJonesOptions const& options,
                             std::array<double, 3> const& box) {
  auto const bodies = atoms.on_host();
  Rows<T> const pulls("pulls", bodies.size());
  auto const depths = poisoned<T>(bodies.size());
  particles::evaluate_force(Exec{}, atoms.positions, atoms.velocities, atoms.masses, force, pulls,
                            depths);
  auto const potentials = host(depths);
  auto const accelerations = atoms.accelerations(force);
  for (Index i = 0; i < bodies.size(); i += 7) {
    auto const field = particles::reference::lennard_jones_at(bodies, i, options, box);
    double const allowed = 30 * std::numeric_limits<T>::epsilon() * field.total_pull;
    for (int axis = 0; axis < 3; ++axis)
      ASSERT_NEAR(accelerations[3 * i + axis], field.acceleration[axis], allowed) << i;
    ASSERT_NEAR(potentials[i], field.potential, allowed) << i;
  }
}

template <class T>
void check_melts() {
  // The longest cutoff makes rows too long for a GPU's registers, and with its skin passes half the
  // box.
  for (double const cutoff : {1.3, 4.1}) {
    auto bodies = fcc_lattice(5);
    bodies.masses = random_values(bodies.size(), 0.5, 2.0);
    auto const side = static_cast<T>(fcc_side(5));
    for (double const depth : {double{side}, 0.0}) {
      Atoms<T> const atoms(bodies);
      auto const force = particles::pair_force<T>(LennardJones<T>{1.0625, 0.75},
                                                  {cutoff, {}, {side, side, depth}});
      for (int part = 0; part < 2; ++part) {
        atoms.advance({.dt = 0.005, .steps = 17}, force);
        expect_reference_forces(atoms, force, {cutoff, 1.0625, 0.75}, {side, side, depth});
      }
    }
  }
}

TEST(PairForce, MatchesTheReferenceAsBodiesMove) {
  check_melts<float>();
  check_melts<double>();
}

template <class T>
void check_resumed_melt() {
  Atoms<T> const whole(fcc_lattice(6));
  whole.advance({.dt = 0.005, .steps = 45}, melt_force<T>(6));
  Atoms<T> const parts(fcc_lattice(6));
  for (double const skin : {0.0, 0.3, 0.9})
    parts.advance({.dt = 0.005, .steps = 15}, melt_force<T>(6, skin));
  EXPECT_TRUE(same(host(parts.positions), host(whole.positions)));
  EXPECT_TRUE(same(host(parts.velocities), host(whole.velocities)));
  EXPECT_GE(std::ranges::min(host(whole.positions)), 0);
  EXPECT_LT(std::ranges::max(host(whole.positions)), fcc_side(6));
  auto const all = whole.measure(melt_force<T>(6));
  EXPECT_LT(std::sqrt(dot(all.momentum, all.momentum)), 2000 * std::numeric_limits<T>::epsilon());
}

TEST(PairForce, ARunDependsNeitherOnWhenTheListWasBuiltNorOnTheSkin) {
  check_resumed_melt<float>();
  check_resumed_melt<double>();
}

TEST(PairForce, BodiesThatKeepTheirIdsMayBeReordered) {
  Atoms<double> const given(fcc_lattice(4));
  auto const reversed = [](particles::HostBodies bodies) {
    for (auto* const triples : {&bodies.positions, &bodies.velocities}) {
      std::ranges::reverse(*triples);
      for (std::size_t k = 0; k < triples->size(); k += 3)
        std::swap((*triples)[k], (*triples)[k + 2]);
    }
    return bodies;
  };
  Atoms<double> const other(reversed(given.on_host()));
  std::vector<std::int64_t> ids;
  for (Index i = 256; i > 0; --i) ids.push_back(i << 35);
  given.advance({.dt = 0.005, .steps = 20}, melt_force<double>(4));
  other.advance({.dt = 0.005, .steps = 20}, melt_force<double>(4).with_ids(device(ids)));
  EXPECT_TRUE(same(reversed(other.on_host()).velocities, host(given.velocities)));
}

TEST(PairForce, SeesIndicesPropertiesAndVelocities) {
  Atoms<double> const atoms(
      {{0, 0, 0, 1, 0, 0, 0, 2, 0, 9, 9, 9}, {0, 0, 1, 0, 0, 0, 0, 0, 0, 5, 5, 5}, {1, 2, 1, 1}});
  auto const chain = particles::pair_force<double>(ChainLink{}, {.cutoff = 3});
  EXPECT_EQ(atoms.accelerations(chain),
            (std::vector<double>{1, 0, 0, -2, 3, 0, 3, -6, 0, 0, 0, 0}));
  EXPECT_EQ(atoms.measure(chain).potential_energy, 8);
  EXPECT_EQ(atoms.measure(chain).virial, -16);
  // The pair at the cutoff itself is left out.
  ChargedDrag const drag{device<double>({2, 3, 4, 5})};
  EXPECT_EQ(atoms.accelerations(particles::pair_force<double>(drag, drag, {.cutoff = 2})),
            (std::vector<double>{-6, 0, -1, 3, 0, 0.5, 0, 0, 0, 0, 0, 0}));
}

DEVICE_TEST(Forces, AddUpAndGravityIsOneOfThem) {
  auto const start = particles::plummer_sphere(100);
  particles::ForceOptions const soft{.softening = 0.1};
  Atoms<double> const plain(start);
  particles::advance(Exec{}, plain.positions, plain.velocities, plain.masses,
                     {.dt = 0.01, .steps = 5, .forces = soft});
  Atoms<double> const atoms(start);
  atoms.advance({.dt = 0.01, .steps = 5}, particles::gravity<double>(soft));
  EXPECT_TRUE(same(host(atoms.velocities), host(plain.velocities)));

  auto const own_gravity =
      particles::custom_force<double>([&](Exec const& exec, auto const& state) {
        if (state.potentials.size() == 0)
          return particles::accelerations(exec, state.positions, state.masses, state.accelerations,
                                          soft);
        particles::accelerations(exec, state.positions, state.masses, state.accelerations,
                                 state.potentials, soft);
      });
  auto const wind =
      particles::body_force<double>(KOKKOS_LAMBDA(Index i, Vector3<double> const&, double time) {
        return Vector3<double>{static_cast<double>(i) * time, 0, 0};
      });
  auto const sum = particles::gravity<double>(soft) + own_gravity + wind;
  auto expected = atoms.accelerations(particles::gravity<double>(soft));
  for (double& pull : expected) pull *= 2;
  for (Index i = 0; i < 100; ++i) expected[3 * i] += 0.5 * static_cast<double>(i);
  EXPECT_TRUE(same(atoms.accelerations(sum, 0.5), expected));
  EXPECT_EQ(atoms.measure(sum).potential_energy, 2 * atoms.measure(own_gravity).potential_energy);
}

DEVICE_TEST(Forces, ThatDependOnVelocityAreOfSecondOrderAndResume) {
  auto const damped = particles::body_force<double>(
      KOKKOS_LAMBDA(Index, Vector3<double> const& x, Vector3<double> const& v, double) {
        return x * -2 - v * 2;
      });
  auto const position_after = [&](Index calls, Index steps) {
    Atoms<double> const body({{1, 0, 0}, {-1, 0, 0}, {1}});
    for (Index call = 0; call < calls; ++call)
      body.advance({.dt = 1 / static_cast<double>(calls * steps), .steps = steps}, damped);
    return host(body.positions)[0];
  };
  double const exact = std::exp(-1.0) * std::cos(1.0);
  EXPECT_NEAR((position_after(1, 40) - exact) / (position_after(1, 80) - exact), 4, 0.2);
  EXPECT_EQ(position_after(4, 10), position_after(1, 40));
}

TEST(PairForce, FaultsNameTheirCause) {
  auto const force = particles::pair_force<double>(LennardJones<double>{}, {.cutoff = 2.5});
  auto const run = [&](double gap, double mass, particles::Integrator integrator = {}) {
    Atoms<double>({{9, 9, 9, 0, 0, 0, gap, 0, 0}, std::vector<double>(9), {1, 1, mass}})
        .advance({0.005, 99, integrator, {}, 0, 10}, force);
  };
  EXPECT_TRUE(fails_with("body 1 moved too far for the pair force to follow in step 11",
                         [&] { run(0.3, 1); }));
  EXPECT_TRUE(fails_with("body 1 stopped being finite in step 11", [&] { run(0, 1); }));
  EXPECT_TRUE(fails_with("body 2 has no mass", [&] { run(1, 0); }));
  EXPECT_TRUE(
      fails_with("its only Force is gravity", [&] { run(1, 1, particles::Integrator::hermite4); }));
  EXPECT_TRUE(fails_with("the cutoff of 2.5 is more than half", [] { melt_force<double>(2); }));
  EXPECT_TRUE(fails_with("the skin is -1", [] { melt_force<double>(4, -1); }));
  EXPECT_TRUE(fails_with("the same box", [&] { return force + melt_force<double>(4); }));
  EXPECT_EQ(Atoms<double>({}).advance({.dt = 1, .steps = 2}, force).steps, 2);
}

TEST(PairForce, BehavesAsALibraryCall) {
  Atoms<float> const atoms(fcc_lattice(4));
  auto const force = melt_force<float>(4);
  atoms.advance({.dt = 0.005, .steps = 200}, force);
  EXPECT_TRUE(behaves([&](Exec const& exec, Workspace<Exec>& workspace) {
    particles::advance(exec, atoms.positions, atoms.velocities, atoms.masses,
                       {.dt = 1e-5, .steps = 3}, force, workspace);
  }));
}

}  // namespace
}  // namespace korral::test
