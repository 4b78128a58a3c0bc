// The Lennard-Jones melt: fcc:K with a cutoff of 2.5, a skin of 0.3 and steps of 0.005.
#pragma once

#include <korral/core/detail/support/random.hpp>
#include <korral/core/transform.hpp>
#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>
#include <korral/spatial/neighbor_lists.hpp>

#include "harness.hpp"
#include "peers/cuda.hpp"

namespace korral::bench {

/// After 100 steps, when the lattice is gone. Shuffled atoms are numbered as a long run leaves
/// them.
template <class T>
struct Melt {
  static constexpr double cutoff = 2.5;
  static constexpr Index steps = 100;

  double side;
  Rows<T> positions;
  Rows<T> velocities;
  Array<T> masses;
  particles::Force<T> force =
      particles::pair_force<T>(particles::LennardJones<T>{}, {cutoff, 0.3, {side, side, side}});
  Workspace<Exec> workspace;

  Melt(Index cells, bool is_shuffled) : side(particles::fcc_side(cells)) {
    auto atoms = particles::fcc_lattice(cells);
    for (Index i = 1; is_shuffled && i < atoms.size(); ++i) {
      auto const other = static_cast<Index>(detail::RandomStream(1, i).bits() % i);
      std::swap_ranges(&atoms.positions[3 * i], &atoms.positions[3 * i] + 3,
                       &atoms.positions[3 * other]);
    }
    auto const rounded = [](auto const& all) { return std::vector<T>(all.begin(), all.end()); };
    positions = to_device<3>(Exec{}, rounded(atoms.positions));
    velocities = to_device<3>(Exec{}, rounded(atoms.velocities));
    masses = to_device(Exec{}, rounded(atoms.masses));
    run();
  }

  Index size() const { return static_cast<Index>(masses.size()); }
  void run() {
    particles::advance(Exec{}, positions, velocities, masses, {.dt = 0.005, .steps = steps}, force,
                       workspace);
  }
};

template <class T>
void check_pair_forces(Rows<T> const& positions, Rows<T> const& forces, double side) {
  auto const xyz = to_host(Exec{}, positions);
  particles::HostBodies const atoms{
      {xyz.begin(), xyz.end()}, {}, std::vector<double>(xyz.size() / 3, 1)};
  particles::LennardJonesOptions options;
  options.cutoff = Melt<T>::cutoff;
  auto const found = to_host(Exec{}, forces);
  for (Index i = 0; i < atoms.size(); i += atoms.size() / 4 + 1) {
    auto const field =
        particles::reference::lennard_jones_at(atoms, i, options, {side, side, side});
    require(std::abs(found[3 * i] - field.acceleration[0]) <=
                100 * std::numeric_limits<T>::epsilon() * field.total_pull,
            "a force differs from the reference");
  }
}

template <class T>
struct LennardJonesSums {
  Rows<T> forces;

  KOKKOS_FUNCTION Kokkos::Array<T, 0> operator()(Index /*atom*/) const { return {}; }
  KOKKOS_FUNCTION void operator()(Index atom, Kokkos::Array<T, 3> const& sum) const {
    for (int axis = 0; axis < 3; ++axis) forces(atom, axis) = sum[axis];
  }
  template <class None, class Real>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Real, 3> operator()(
      None const& /*a*/, None const& /*b*/, Vector3<Real> const& displacement,
      Real const& distance_squared) const {
    Vector3<Real> const force = particles::LennardJones<T>{}(displacement, distance_squared).force;
    return {force.x, force.y, force.z};
  }
};

inline void measure_force_pass(benchmark::State& state, Index cells, bool is_shuffled) {
  Melt<float> const melt(cells, is_shuffled);
  double const side = melt.side;
  spatial::VerletOptions const options{Melt<float>::cutoff, 0.3, {side, side, side}};
  spatial::VerletList<float> list(options);
  list.update(Exec{}, melt.positions);
  LennardJonesSums<float> const sums{Rows<float>("forces", melt.size())};
  Workspace<Exec> workspace;
  measure(
      state, static_cast<double>(melt.size()),
      [&] { spatial::pairs_in_list("forces", Exec{}, list, sums, sums, sums, sums, workspace); },
      [&] { check_pair_forces(melt.positions, sums.forces, melt.side); });
}

/// The peer gets the atoms sorted by cell, and each list in that order, without the periodic
/// images.
inline void measure_cuda_force_pass([[maybe_unused]] benchmark::State& state,
                                    [[maybe_unused]] Index cells) {
  if constexpr (peers::has_cuda) {
    constexpr double reach = 2.8;
    Exec const exec;
    Melt<float> const melt(cells, false);
    Rows<float> const sorted("sorted", melt.size());
    gather(exec, spatial::NeighborIndex(exec, melt.positions, {reach}).order(exec), melt.positions,
           sorted);
    auto const list =
        spatial::neighbors_within(exec, spatial::NeighborIndex(exec, sorted, {reach}), reach).graph;
    Rows<float> const forces("forces", melt.size());
    measure(state, static_cast<double>(melt.size()),
            peers::lennard_jones_forces({list.num_vertices(), list.num_arcs(),
                                         list.offsets().data(), list.neighbors().data()},
                                        sorted.data(), Melt<float>::cutoff, forces.data()),
            [&] { check_pair_forces(sorted, forces, 0); });
  }
}

/// An iteration is 100 steps, with the builds of the list.
template <class T>
void measure_melt(benchmark::State& state, Index cells, bool is_shuffled) {
  Melt<T> melt(cells, is_shuffled);
  measure(
      state, static_cast<double>(melt.size() * melt.steps), [&] { melt.run(); },
      [&] {
        auto const all = particles::diagnostics(Exec{}, melt.positions, melt.velocities,
                                                melt.masses, melt.force);
        // The lattice starts at -4.613, and an unshifted potential loses a little.
        require(std::abs(all.energy() / static_cast<double>(melt.size()) + 4.62) < 0.01,
                "the energy drifts");
      });
}

inline void add_melt_cases() {
  for (Index const cells : {6, 20, on_gpu ? 100 : 40}) {
    std::string const size = "fcc:" + std::to_string(cells);
    for (bool const is_shuffled : {false, true}) {
      std::string const order = is_shuffled ? "_shuffled" : "";
      add_case("pair_forces" + order, "korral", size,
               [=](benchmark::State& state) { measure_force_pass(state, cells, is_shuffled); });
      add_case("melt" + order, "korral", size,
               [=](benchmark::State& state) { measure_melt<float>(state, cells, is_shuffled); });
    }
    if (peers::has_cuda)
      add_case("pair_forces", "cuda", size,
               [=](benchmark::State& state) { measure_cuda_force_pass(state, cells); });
    add_case("melt_double", "korral", size,
             [=](benchmark::State& state) { measure_melt<double>(state, cells, false); });
  }
}

}  // namespace korral::bench
