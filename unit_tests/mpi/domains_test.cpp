#include <korral/mpi.hpp>

#include "mpi/shares.hpp"
#include "particles/melt.hpp"

namespace korral::test {
namespace {

double gap_to(mpi::DomainBounds const& domain, Vector3<double> const& p) {
  auto const along = [](double low, double x, double high) {
    return std::max({low - x, x - high, 0.0});
  };
  return std::hypot(along(domain.low.x, p.x, domain.high.x),
                    along(domain.low.y, p.y, domain.high.y),
                    along(domain.low.z, p.z, domain.high.z));
}

Vector3<double> point_of(std::vector<double> const& xyz, Index i) {
  return {xyz[3 * i], xyz[3 * i + 1], xyz[3 * i + 2]};
}

std::vector<std::int64_t> numbers_below(Index count) {
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Sorted, each as its point's number and its place.
std::vector<std::array<double, 4>> expected_ghosts(std::vector<double> const& xyz,
                                                   mpi::DomainBounds const& own, double radius) {
  std::vector<std::array<double, 4>> ghosts;
  for (Index i = 0; i < std::ssize(xyz) / 3; ++i) {
    for (double const x : {-1, 0, 1}) {
      for (double const y : {-1, 0, 1}) {
        Vector3<double> const p = point_of(xyz, i) + Vector3<double>{x, y, 0};
        bool const is_owned = p.x >= own.low.x && p.x < own.high.x && p.y >= own.low.y &&
                              p.y < own.high.y && p.z >= own.low.z && p.z < own.high.z;
        if (!is_owned && gap_to(own, p) <= radius)
          ghosts.push_back({static_cast<double>(i), p.x, p.y, p.z});
      }
    }
  }
  std::ranges::sort(ghosts);
  return ghosts;
}

TEST(Domains, MigrateGatherAHaloAndAddItBack) {
  constexpr double radius = 0.45;  // Wider than a domain.
  for (Index const count : {2, 600}) {
    auto const xyz = random_values(3 * count, 0.0, 1.0);
    for (Ranks const& ranks : each_spread()) {
      auto points = to_device<3>(Exec{}, ranks.own(xyz, 3));
      auto numbers = device(ranks.own(numbers_below(count)));
      mpi::Domains const domains(Exec{}, ranks.world, points, {{1, 1, 0}});
      auto const migration = mpi::migrate(Exec{}, domains, points, numbers);
      auto const own = domains.bounds(ranks.world.rank());
      EXPECT_LE(std::abs(migration.received() - count / ranks.world.size()), 1);
      auto const arrived = host(points);
      auto owned = host(numbers);
      for (Index k = 0; k < std::ssize(owned); ++k) {
        EXPECT_EQ(point_of(arrived, k), point_of(xyz, owned[k]));
        EXPECT_EQ(gap_to(own, point_of(arrived, k)), 0);
      }
      auto const returned = poisoned<std::int64_t>(migration.sent());
      migration.backward(Exec{}, numbers, returned);
      EXPECT_EQ(ranks.whole(returned), numbers_below(count));

      mpi::Halo<> const halo(Exec{}, domains, points, radius);
      Kokkos::resize(points, halo.size());
      Kokkos::resize(numbers, halo.size());
      halo.gather_points(Exec{}, points);
      halo.gather(Exec{}, numbers);
      auto const places = host(points);
      auto const all = host(numbers);
      std::vector<std::array<double, 4>> ghosts;
      for (Index k = halo.owned(); k < halo.size(); ++k)
        ghosts.push_back(
            {static_cast<double>(all[k]), places[3 * k], places[3 * k + 1], places[3 * k + 2]});
      std::ranges::sort(ghosts);
      EXPECT_TRUE(same(ghosts, expected_ghosts(xyz, own, radius)));

      Kokkos::View<int**, Kokkos::LayoutLeft, Memory> const copies("copies", halo.size(), 2);
      Kokkos::deep_copy(copies, 1);
      halo.scatter_add(Exec{}, copies);
      auto const counted = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, copies);
      auto const everywhere = ranks.world.join(all);
      for (Index k = 0; k < halo.owned(); ++k)
        EXPECT_EQ(counted(k, 1), std::ranges::count(everywhere, owned[k]));
      EXPECT_TRUE(fails_with("rows, but needs", [&] {
        halo.gather(Exec{}, poisoned<std::int64_t>(ranks.world.rank() == 0 ? 9999 : halo.size()));
      }));
    }
  }
}

TEST(Domains, RebalanceWhenThePointsHaveMoved) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  auto const drawn = [&](double high) {
    return to_device<3>(Exec{}, random_values(3 * 10'000, 0.0, high, world.rank()));
  };
  mpi::Domains domains(Exec{}, world, drawn(1));
  EXPECT_EQ(
      std::ranges::max(world.gather(mpi::Migration<>(Exec{}, domains, drawn(0.2)).received())),
      10'000 * world.size());
  domains.rebalance(Exec{}, drawn(0.2));
  EXPECT_NEAR(mpi::Migration<>(Exec{}, domains, drawn(0.2)).received(), 10'000, 500);
}

particles::HostBodies share_of(Ranks const& ranks, particles::HostBodies const& all) {
  return {ranks.own(all.positions, 3), ranks.own(all.velocities, 3), ranks.own(all.masses)};
}

TEST(PairsOnRanks, GiveTheBitsOfOneRank) {
  // With three cells a domain is thinner than the cutoff. The last is a small clump that flies
  // across the box.
  for (auto const& [cells, box_cells, speed] : {std::tuple{3, 3, 0}, {5, 5, 0}, {1, 8, 60}}) {
    auto start = particles::fcc_lattice(cells);
    for (double& component : start.velocities) component += speed;
    start.masses = random_values(start.size(), 0.5, 2.0);
    particles::StepOptions const options{.dt = 0.005, .steps = 25};
    Atoms<double> const alone(start);
    alone.advance(options, melt_force<double>(box_cells));
    auto const expected = alone.measure(melt_force<double>(box_cells));
    auto const force = melt_force<double>(box_cells);
    for (Ranks const& ranks : each_spread()) {
      Atoms<double> const own(share_of(ranks, start));
      mpi::advance(Exec{}, ranks.world, own.positions, own.velocities, own.masses, options, force);
      EXPECT_TRUE(same(ranks.whole(own.positions), host(alone.positions)));
      auto const found =
          mpi::diagnostics(Exec{}, ranks.world, own.positions, own.velocities, own.masses, force);
      EXPECT_NEAR(found.potential_energy, expected.potential_energy, 1e-9);
      EXPECT_NEAR(found.pressure(1), expected.pressure(1), 1e-8);
    }
  }
}

TEST(PairsOnRanks, CarryPropertiesAndNumbers) {
  auto const start = particles::fcc_lattice(3);
  auto const charges = random_values(start.size(), -1.0, 1.0);
  auto const force_with = [](std::vector<double> const& own) {
    ChargedDrag const drag{device(own)};
    return particles::pair_force<double>(drag, drag, {.cutoff = 2}) +
           particles::pair_force<double>(ChainLink{}, {.cutoff = 1.5});
  };
  for (Ranks const& ranks : each_spread()) {
    Atoms<double> const own(share_of(ranks, start));
    Rows<double> const result("result", own.masses.size());
    mpi::evaluate_force(Exec{}, ranks.world, own.positions, own.velocities, own.masses,
                        force_with(ranks.own(charges)), result);
    EXPECT_TRUE(same(ranks.whole(result), Atoms<double>(start).accelerations(force_with(charges))));
  }
}

TEST(PairsOnRanks, SendOnlyTheirHalosOnceBodiesHaveMigrated) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  auto const rod = random_values(3 * 500, 0.0, 1.0, world.rank());
  particles::HostBodies start{rod, std::vector<double>(1500), std::vector<double>(500, 1)};
  for (std::size_t k = 0; k < rod.size(); k += 3) start.positions[k] *= 1000;
  Atoms<double> own(start);
  mpi::migrate(Exec{}, mpi::Domains(Exec{}, world, own.positions), own.positions, own.velocities,
               own.masses);
  auto const force =
      particles::pair_force<double>(particles::LennardJones<double>{1, 0}, {.cutoff = 2});
  auto const bytes_of = [&](Index steps) {
    Index const before = world.traffic().bytes;
    mpi::advance(Exec{}, world, own.positions, own.velocities, own.masses,
                 {.dt = 1, .steps = steps}, force);
    return world.traffic().bytes - before;
  };
  bytes_of(1);
  EXPECT_LT(bytes_of(2) - bytes_of(1), 500 * 24 / 5);
}

TEST(FriendsOnRanks, AreThoseOfOneRank) {
  for (auto const& [count, length] : {std::pair{3, 0.45}, {3000, 0.06}}) {
    auto xyz = random_values(3 * count, 0.F, 1.F);
    xyz[4] = std::nanf("");
    auto const expected = poisoned<std::int32_t>(count);
    Index const groups = spatial::friends_of_friends(
        Exec{}, spatial::NeighborIndex(Exec{}, to_device<3>(Exec{}, xyz), {length, {1, 0, 1}}),
        length, expected);
    auto const narrow = host(expected);
    for (Ranks const& ranks : each_spread()) {
      auto const points = to_device<3>(Exec{}, ranks.own(xyz, 3));
      auto const labels = poisoned<std::int64_t>(static_cast<Index>(points.extent(0)));
      EXPECT_EQ(mpi::friends_of_friends(Exec{}, ranks.world, points, length, labels, {{1, 0, 1}}),
                groups);
      EXPECT_TRUE(same(ranks.whole(labels), {narrow.begin(), narrow.end()}));
    }
  }
}

}  // namespace
}  // namespace korral::test
