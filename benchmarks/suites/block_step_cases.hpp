// Block steps against shared steps, each with its error in the energy.
#pragma once

#include <korral/particles.hpp>

#include "harness.hpp"

namespace korral::bench {

/// An iteration is the whole run, from the same start.
template <class T>
void measure_run(benchmark::State& state, particles::HostBodies const& start,
                 particles::StepOptions const& options) {
  auto const on_device = [](std::vector<double> const& values) {
    return to_device<3>(Exec{}, std::vector<T>(values.begin(), values.end()));
  };
  auto const masses = to_device(Exec{}, std::vector<T>(start.masses.begin(), start.masses.end()));
  auto positions = on_device(start.positions);
  auto velocities = on_device(start.velocities);
  particles::ForceOptions exact = options.forces;
  exact.tolerance = 1e-6;
  if (exact.method == particles::Method::tree) exact.method = particles::Method::fmm;
  auto const energy = [&] {
    return particles::diagnostics(Exec{}, positions, velocities, masses, exact).energy();
  };
  double const before = energy();
  Workspace<Exec> workspace;
  Index evaluations = 0;
  auto const work = [&] {
    positions = on_device(start.positions);
    velocities = on_device(start.velocities);
    evaluations =
        particles::advance(Exec{}, positions, velocities, masses, options, workspace).evaluations;
  };
  auto const error = [&] { return std::abs(energy() / before - 1); };
  measure(state, static_cast<double>(start.size()), work,
          [&] { require(error() < 1e-2, "the energy drifts"); });
  state.counters["energy_error"] = error();
  state.counters["evaluations"] = static_cast<double>(evaluations);
}

/// The first two stars circle each other at a distance of 10⁻⁴.
inline particles::HostBodies cluster_with_binary(Index count) {
  constexpr double distance = 1e-4;
  auto stars = particles::plummer_sphere(count);
  std::copy_n(stars.positions.begin(), 3, &stars.positions[3]);
  std::copy_n(stars.velocities.begin(), 3, &stars.velocities[3]);
  double const speed = std::sqrt(stars.masses[0] / (2 * distance));
  stars.positions[3] += distance;
  stars.velocities[1] -= speed;
  stars.velocities[4] += speed;
  return stars;
}

inline void add_block_step_cases() {
  using particles::Method;
  for (bool const block_steps : {true, false}) {
    char const* const name = block_steps ? "korral" : "shared_steps";
    add_case("steps_with_binary", name, "500", [=](benchmark::State& state) {
      measure_run<double>(state, cluster_with_binary(500),
                          {.dt = 0.01,
                           .steps = 2,
                           .integrator = particles::Integrator::hermite4,
                           .block_steps = block_steps});
    });
    for (auto const& [job, method] :
         {std::pair{"steps_in_cusp_tree", Method::tree}, {"steps_in_cusp_fmm", Method::fmm}}) {
      particles::StepOptions const options{
          .dt = block_steps ? 0.5 : 1.0 / 64,
          .steps = block_steps ? 1 : 32,
          .forces = {.softening = 0.003, .method = method, .tolerance = 1e-3},
          .eta = 0.08,
          .block_steps = block_steps};
      add_case(job, name, "1000000", [=](benchmark::State& state) {
        measure_run<float>(state, particles::hernquist_sphere(1'000'000), options);
      });
    }
  }
}

}  // namespace korral::bench
