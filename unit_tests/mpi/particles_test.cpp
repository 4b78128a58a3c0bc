#include <korral/mpi/particles.hpp>
#include <korral/particles.hpp>

#include "mpi/shares.hpp"
#include "particles/errors.hpp"

namespace korral::test {
namespace {

using particles::ForceOptions;
using particles::HostBodies;
using particles::Method;

template <class T>
struct Bodies {
  Rows<T> positions;
  Rows<T> velocities;
  Array<T> masses;

  explicit Bodies(HostBodies const& bodies)
      : positions(to_device<3>(Exec{}, narrowed(bodies.positions))),
        velocities(to_device<3>(Exec{}, narrowed(bodies.velocities))),
        masses(device(narrowed(bodies.masses))) {}
  Bodies(Ranks const& ranks, HostBodies const& all)
      : Bodies({ranks.own(all.positions, 3), ranks.own(all.velocities, 3), ranks.own(all.masses)}) {
  }

  static std::vector<T> narrowed(std::vector<double> const& values) {
    return {values.begin(), values.end()};
  }
};

/// Against one rank's direct sum.
template <class T>
ForceErrors errors_of(Ranks const& ranks, HostBodies const& all, ForceOptions options) {
  Bodies<T> const own(ranks, all);
  Rows<T> const pulls("pulls", own.masses.size());
  Rows<T> const pulls_alone("pulls", own.masses.size());
  auto const depths = poisoned<T>(std::ssize(own.masses));
  mpi::accelerations(Exec{}, ranks.world, own.positions, own.masses, pulls, depths, options);
  mpi::accelerations(Exec{}, ranks.world, own.positions, own.masses, pulls_alone, options);
  Bodies<T> const whole(all);
  Rows<T> const exact_view("exact", all.size());
  auto const exact_depth_view = poisoned<T>(all.size());
  options.method = Method::direct;
  particles::accelerations(Exec{}, whole.positions, whole.masses, exact_view, exact_depth_view,
                           options);
  ForceErrors errors;
  for (auto const& found : {pulls, pulls_alone})
    errors.add_pulls(ranks.whole(found), host(exact_view));
  errors.add_potentials(ranks.whole(depths), host(exact_depth_view));
  return errors;
}

HostBodies with_twins(HostBodies bodies) {
  std::copy_n(bodies.positions.begin(), 120, bodies.positions.end() - 120);
  for (Index i = 100; i < 200; ++i)
    std::copy_n(&bodies.positions[300], 3, &bodies.positions[3 * i + 3]);
  bodies.masses = random_values<double>(bodies.size(), 0, 1);
  bodies.masses[500] = 0;
  return bodies;
}

TEST(RanksDirect, AgreeWithOneRankToRounding) {
  for (Ranks const& ranks : each_spread()) {
    for (HostBodies const& bodies :
         {particles::cold_sphere(0), particles::cold_sphere(1), particles::cold_sphere(3),
          particles::plummer_sphere(5001), with_twins(particles::plummer_sphere(2048))}) {
      auto const errors = errors_of<double>(ranks, bodies, {.G = 3});
      EXPECT_LT(std::max(errors.percentile(100), errors.worst_potential), 1e-12) << bodies.size();
      EXPECT_LT(errors_of<float>(ranks, bodies, {.softening = 0.01}).percentile(100), 1e-4);
    }
  }
}

TEST(RanksTree, KeepsTheErrorBoundsOfOneRank) {
  auto const errors = errors_of<float>(each_spread()[0], particles::plummer_sphere(100'000),
                                       {.method = Method::tree});
  EXPECT_LT(errors.percentile(99), 1e-3);
  EXPECT_LT(errors.percentile(100), 3e-2);
  EXPECT_GT(errors.percentile(50), 1e-5);
  EXPECT_LT(errors.worst_potential, 1e-3);
}

HostBodies with_outliers(Index count) {
  auto bodies = particles::plummer_sphere(count);
  bodies.positions[0] = 1e15;
  bodies.positions[4] = -1e7;
  return bodies;
}

TEST(RanksTree, TakesFewBodiesTwinsAndOutliers) {
  HostBodies heap = particles::cold_sphere(3000);
  std::ranges::fill(heap.positions, 1);
  for (Ranks const& ranks : each_spread()) {
    for (HostBodies const& bodies :
         {particles::cold_sphere(0), particles::cold_sphere(2), particles::colliding_spheres(5000),
          with_twins(particles::plummer_sphere(3000)), with_outliers(9000), heap}) {
      auto const errors = errors_of<double>(ranks, bodies, {.method = Method::tree});
      EXPECT_LT(errors.percentile(99), 3e-3) << bodies.size();
      EXPECT_LT(errors.percentile(100), 9e-2) << bodies.size();
      EXPECT_LT(errors.worst_potential, 1e-3) << bodies.size();
    }
  }
}

TEST(RanksFmm, MeetsItsToleranceWithTwinsOutliersAndCharges) {
  HostBodies heap = particles::cold_sphere(3000);
  std::ranges::fill(heap.positions, 1);
  for (Ranks const& ranks : each_spread()) {
    for (HostBodies const& bodies :
         {particles::cold_sphere(2), with_twins(particles::plummer_sphere(3000)),
          with_outliers(5000), random_charges(5000), heap}) {
      auto const errors =
          errors_of<double>(ranks, bodies, {.method = Method::fmm, .tolerance = 1e-5});
      EXPECT_LT(errors.root_mean_square(), 1e-5) << bodies.size();
      EXPECT_LT(errors.percentile(99), 2e-4) << bodies.size();
    }
  }
}

TEST(RanksFmm, SendsOnlyPartOfEachTreeAndRepeats) {
  constexpr Index count = 60'000;
  Ranks const ranks = each_spread()[0];
  auto const all = particles::plummer_sphere(count);
  ForceOptions const options{.softening = 0.001, .method = Method::fmm, .tolerance = 1e-3};
  auto const errors = errors_of<float>(ranks, all, options);
  EXPECT_LT(errors.root_mean_square(), 1e-3);
  EXPECT_LT(errors.percentile(99), 3e-3);
  EXPECT_LT(errors.worst_potential, 3e-3);
  Bodies<float> const own(ranks, all);
  auto const evaluate = [&] {
    mpi::accelerations(Exec{}, ranks.world, own.positions, own.masses, own.velocities, options);
    return host(own.velocities);
  };
  auto const first = evaluate();
  Index const before = ranks.world.traffic().bytes;
  EXPECT_TRUE(same(evaluate(), first));
  // Lending a body and its field takes up to 32 bytes, and a whole tree 33 for each other rank.
  EXPECT_LE(ranks.world.sum(ranks.world.traffic().bytes - before),
            (32 + 20 * (ranks.world.size() - 1)) * count);
}

TEST(RanksForces, TakeABoxAndOwnSofteningsByEachMethod) {
  auto const all = particles::uniform_cube(2000);
  auto const softenings = random_values<double>(2000, 0, 0.03);
  ForceOptions options{.tolerance = 1e-6, .box = {1, 0.75, 1.25}};
  ReferenceFields const expected(all, options, 400, softenings);
  for (std::size_t k = 0;
       auto const& [method, bound] :
       {std::pair{Method::direct, 1e-10}, {Method::tree, 2e-3}, {Method::fmm, 2e-6}}) {
    Ranks const ranks = each_spread()[(k++ + 1) % 3];
    Bodies<double> const own(ranks, all);
    FieldViews<double> const found(std::ssize(own.masses));
    options.method = method;
    mpi::evaluate_force(Exec{}, ranks.world, own.positions, own.velocities, own.masses,
                        particles::gravity<double>(options, device(ranks.own(softenings))),
                        found.pulls, found.depths);
    EXPECT_LT(expected.error_of(ranks.whole(found.pulls), ranks.whole(found.depths)), bound);
  }
}

TEST(RanksSolver, FollowsItsBodiesAndGivesSubsetsAndOtherPoints) {
  for (std::size_t k = 0;
       auto const& [method, bound] :
       {std::pair{Method::direct, 1e-12}, {Method::tree, 2e-3}, {Method::fmm, 2e-4}}) {
    Ranks const ranks = each_spread()[(k++ + 2) % 3];
    auto all = particles::plummer_sphere(4000);
    ForceOptions const options{.method = method};
    Bodies<double> const own(ranks, all);
    Index const count = std::ssize(own.masses);
    auto solver = mpi::force_solver(Exec{}, ranks.world, own.positions, own.masses, options);
    std::vector<Index> active;
    for (Index i = 0; i < count; ++i) {
      if ((ranks.start(4000, ranks.world.rank()) + i) % 2 == 0) active.push_back(i);
    }
    for (double const time : {0.0, 0.001, 0.001, 2.0}) {
      for (std::size_t c = 0; c < all.positions.size(); ++c)
        all.positions[c] += time * all.velocities[c];
      solver.update(Exec{}, to_device<3>(Exec{}, ranks.own(all.positions, 3)));
      FieldViews<double> const found(count);
      solver.accelerations_of(Exec{}, device(active), found.pulls, found.depths);
      auto const depths = ranks.whole(found.depths);
      EXPECT_LT(ReferenceFields(all, options, 50).error_of(ranks.whole(found.pulls), depths),
                bound);
      EXPECT_EQ(std::ranges::count(depths, 77), 2000);
    }
    auto const points = ranks.own(all.positions, 3);
    std::fill(all.masses.begin() + 3000, all.masses.end(), 1e-3);
    solver.update(Exec{}, to_device<3>(Exec{}, points), device(ranks.own(all.masses)));
    FieldViews<double> const found(count);
    solver.accelerations_at(Exec{}, to_device<3>(Exec{}, points), found.pulls, found.depths);
    EXPECT_LT(ReferenceFields(all, options, 50)
                  .error_of(ranks.whole(found.pulls), ranks.whole(found.depths)),
              bound);
    EXPECT_TRUE(fails_with("active[0] is -1", [&] {
      solver.accelerations_of(Exec{}, device(std::vector<int>(ranks.world.rank() == 0 ? 1 : 0, -1)),
                              found.pulls);
    }));
  }
}

TEST(RanksTree, BalancesItsRangesAndSendsOnlyPartOfEachTree) {
  constexpr Index count = 200'000;
  Ranks const ranks = each_spread()[0];
  for (HostBodies const& all : {particles::plummer_sphere(count), with_outliers(count)}) {
    Bodies<double> const own(ranks, all);
    detail::Scratch<Exec> scratch;
    auto const* const units =
        detail::upload(Exec{}, std::vector{particles::detail::Units<double>({1e15, 1})}, scratch);
    particles::detail::ScaledPosition<double> const position{
        detail::triples<Exec>("", "", own.positions).as_const(), units};
    auto const domains = mpi::detail::assign_domains(Exec{}, ranks.world, position, count, scratch);
    EXPECT_LT(std::ranges::max(domains.sizes), count * 12 / 10 / ranks.world.size());

    Index const before = ranks.world.traffic().bytes;
    mpi::accelerations(Exec{}, ranks.world, own.positions, own.masses, own.velocities,
                       {.method = Method::tree});
    // Lending a body and its field takes 64 bytes, and a whole tree would take 50 for each rank.
    EXPECT_LT(ranks.world.sum(ranks.world.traffic().bytes - before),
              (64 + 20 * (ranks.world.size() - 1)) * count);
  }
}

TEST(RanksTree, GivesFewerBodiesWhereTheyAreDense) {
  auto const first_range = [](int dense_bits) {
    std::vector<Index> keys;
    for (Index k = 0; k < 1000; ++k) keys.insert(keys.end(), {k << dense_bits, (1000 + k) << 49});
    std::ranges::sort(keys);
    auto through = mpi::detail::estimate_costs(keys, 500);
    std::partial_sum(through.begin(), through.end(), through.begin());
    return std::ranges::upper_bound(through, through.back() / 2) - through.begin();
  };
  EXPECT_NEAR(first_range(49), 1000, 2);
  // A level deeper costs about a quarter more, and no body counts as over twice another.
  EXPECT_NEAR(first_range(46), 900, 30);
  EXPECT_NEAR(first_range(0), 750, 10);
}

TEST(RanksTree, GrowsItsFrameByWholeOctants) {
  auto const frame =
      mpi::detail::grown_frame<double>({{0, 0, 0}, {1, 1, 1}}, {{-2.5, 0.5, 0}, {0, 0.5, 3}});
  EXPECT_EQ(frame.low, (Vector3<double>{-3, 0, 0}));
  EXPECT_EQ(frame.high, (Vector3<double>{1, 4, 4}));
}

struct Spring {
  KOKKOS_FUNCTION Vector3<double> operator()(Vector3<double> const& x, double /*time*/) const {
    return x * -1;
  }
};

TEST(RanksAdvance, FollowsOneRankWithEachIntegrator) {
  using enum particles::Integrator;
  auto const all = particles::plummer_sphere(150);
  for (Ranks const& ranks : each_spread()) {
    for (auto const& [integrator, block_steps] : {std::pair{leapfrog, false},
                                                  {taylor, false},
                                                  {yoshida4, false},
                                                  {hermite4, false},
                                                  {leapfrog, true},
                                                  {hermite4, true}}) {
      particles::StepOptions options{0.02, 3, integrator, {.softening = 0.02}};
      options.block_steps = block_steps;
      Bodies<double> const whole(all);
      Bodies<double> const own(ranks, all);
      EXPECT_EQ(mpi::advance(Exec{}, ranks.world, own.positions, own.velocities, own.masses,
                             options, Spring{})
                    .evaluations,
                particles::advance(Exec{}, whole.positions, whole.velocities, whole.masses, options,
                                   Spring{})
                    .evaluations);
      auto const found = ranks.whole(own.velocities);
      for (std::size_t k = 0; double const v : host(whole.velocities))
        EXPECT_NEAR(found[k++], v, 1e-10);
      EXPECT_NEAR(
          mpi::diagnostics(Exec{}, ranks.world, own.positions, own.velocities, own.masses).energy(),
          particles::diagnostics(Exec{}, whole.positions, whole.velocities, whole.masses).energy(),
          1e-10);
    }
  }
}

TEST(RanksAdvance, StopsOrFailsEverywhere) {
  Ranks const ranks = each_spread()[0];
  auto all = particles::plummer_sphere(40);
  auto const run = [&](particles::StepOptions const& options) {
    Bodies<double> const own(ranks, all);
    return mpi::advance(Exec{}, ranks.world, own.positions, own.velocities, own.masses, options);
  };
  EXPECT_EQ(run({.dt = 0.01,
                 .steps = 9,
                 .after_step = [&](Index step) { return step < 2 + ranks.world.rank(); }})
                .steps,
            2);
  all.velocities.back() = 1e308;
  EXPECT_TRUE(fails_with("body 39 stopped being finite in step 1", [&] { run({.dt = 10}); }));
  all.masses.back() = -1;
  EXPECT_TRUE(fails_with("a negative mass", [&] { run({.dt = 10}); }));
}

TEST(RanksGenerators, MakeTheSameBodies) {
  mpi::Communicator const world(MPI_COMM_WORLD);
  for (auto* const generate : {particles::plummer_sphere, particles::hernquist_sphere,
                               particles::cold_sphere, particles::colliding_spheres}) {
    for (Index const count : {2, 1001}) {
      HostBodies const own = generate(count, 5, world.share());
      HostBodies const all = generate(count, 5, {});
      EXPECT_TRUE(same(world.join(own.positions), all.positions));
      EXPECT_TRUE(same(world.join(own.velocities), all.velocities));
      EXPECT_TRUE(same(world.join(own.masses), all.masses));
    }
  }
}

}  // namespace
}  // namespace korral::test
