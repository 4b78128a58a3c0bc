#include <korral/core/transfer.hpp>
#include <korral/io/bodies.hpp>
#include <korral/particles.hpp>

#include "command_line.hpp"
#include "jobs.hpp"
#include "particle_checks.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
using particles::HostBodies;

HostBodies load_bodies(Request const& request, Summary& summary) {
  auto const generated = parse_generated(request.input, {"plummer"});
  HostBodies bodies = summary.timed("load", [&] {
    if (generated) {
      require_host_memory(request.input, 250 * static_cast<double>(generated->size));
      return particles::plummer_sphere(generated->size, request.seed);
    }
    io::BodiesFile file = io::read_bodies(request.input);
    summary.add_notes(file.notes);
    return std::move(file.bodies);
  });
  summary.add("bodies", bodies.size());
  summary.add("precision", request.particles.single_precision ? "float" : "double");
  return bodies;
}

template <class T>
std::vector<double> widened(std::vector<T> const& values) {
  return {values.begin(), values.end()};
}

/// `values` holds `width` numbers for each body.
template <class T>
std::vector<T> narrowed(Request const& request, std::vector<double> const& values, Index width) {
  std::vector<T> narrow(values.begin(), values.end());
  for (Index k = 0; k < std::ssize(values); ++k) {
    if (std::isfinite(narrow[k]) && (narrow[k] != 0 || values[k] == 0)) continue;
    detail::fail(request.input, "body ", k / width + 1, " has the value ", values[k],
                 ", beyond the range of float; use --precision double, or rescale the units");
  }
  return narrow;
}

template <class T>
void require_finite(Request const& request, char const* what, std::vector<T> const& values,
                    Index width) {
  auto const bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  detail::fail(request.input, "the ", what, " of body ", (bad - values.begin()) / width + 1,
               " overflowed; use ", sizeof(T) == 4 ? "--precision double, " : "",
               "a larger --softening, or other units");
}

template <class T>
struct DeviceBodies {
  using Triples = Kokkos::View<T* [3], Kokkos::LayoutRight, Exec::memory_space>;

  Triples positions;
  Triples velocities;
  Kokkos::View<T*, Kokkos::LayoutRight, Exec::memory_space> masses;

  DeviceBodies(Request const& request, HostBodies const& bodies)
      : positions(to_device<3>(Exec{}, narrowed<T>(request, bodies.positions, 3))),
        velocities(to_device<3>(Exec{}, narrowed<T>(request, bodies.velocities, 3))),
        masses(to_device(Exec{}, narrowed<T>(request, bodies.masses, 1))) {}

  HostBodies on_host() const {
    return {widened(to_host(Exec{}, positions)), widened(to_host(Exec{}, velocities)),
            widened(to_host(Exec{}, masses))};
  }
};

double pairs_of(HostBodies const& bodies) {
  return static_cast<double>(bodies.size()) * static_cast<double>(bodies.size());
}

template <class T>
void run_forces_in(Request const& request, Summary& summary) {
  Exec const exec;
  HostBodies const input = load_bodies(request, summary);
  DeviceBodies<T> const bodies(request, input);
  auto const& options = request.particles.step.forces;
  decltype(bodies.positions)
      const acceleration_view("korral::driver::forces::accelerations", input.size());
  decltype(bodies.masses) const potential_view("korral::driver::forces::potentials", input.size());
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
    particles::accelerations(exec, bodies.positions, bodies.masses, acceleration_view,
                             potential_view, options, workspace);
    exec.fence();
  });
  summary.set_rate(pairs_of(input), "pairs");
  auto const accelerations = to_host(exec, acceleration_view);
  auto const potentials = to_host(exec, potential_view);
  require_finite(request, "acceleration", accelerations, 3);
  require_finite(request, "potential", potentials, 1);
  double energy = 0;
  for (Index i = 0; i < input.size(); ++i) energy += input.masses[i] * potentials[i] / 2;
  summary.add("potential_energy", energy);

  verify(request, summary, [&] {
    check_forces(request.input, bodies.on_host(), options, widened(accelerations),
                 widened(potentials), std::numeric_limits<T>::epsilon());
  });
  auto columns = columns_of({"ax", "ay", "az"}, accelerations);
  columns.push_back({"potential", potentials.data()});
  write_result(request, summary, input.size(), columns);
}

/// Runs again, to check the first step and the one that gave `result`.
template <class T>
void check_run(Request const& request, HostBodies const& input, HostBodies const& result) {
  particles::StepOptions const& options = request.particles.step;
  DeviceBodies<T> const bodies(request, input);
  auto const advanced_by = [&](Index steps) {
    particles::StepOptions part = options;
    part.steps = steps;
    particles::advance(Exec{}, bodies.positions, bodies.velocities, bodies.masses, part);
    return bodies.on_host();
  };
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  HostBodies before_last = bodies.on_host();
  if (options.steps > 1) {
    check_step(request.input, before_last, advanced_by(1), options, epsilon);
    before_last = advanced_by(options.steps - 2);
  }
  particles::StepOptions last = options;
  if (options.steps == 0) last.dt = 0;
  check_step(request.input, before_last, result, last, epsilon);
}

template <class T>
void run_nbody_in(Request const& request, Summary& summary) {
  Exec const exec;
  HostBodies const input = load_bodies(request, summary);
  particles::StepOptions const& options = request.particles.step;
  DeviceBodies<T> bodies(request, input);
  Workspace<Exec> workspace;
  summary.run_trials(
      request.trials,
      [&] {
        particles::advance(exec, bodies.positions, bodies.velocities, bodies.masses, options,
                           workspace);
        exec.fence();
      },
      [&] { bodies = DeviceBodies<T>(request, input); });
  bool const extra_evaluation =
      options.integrator == particles::Integrator::leapfrog && options.steps > 0;
  summary.add("steps", options.steps);
  summary.set_rate(
      pairs_of(input) * (static_cast<double>(options.steps) + (extra_evaluation ? 1 : 0)), "pairs");
  auto const positions = to_host(exec, bodies.positions);
  auto const velocities = to_host(exec, bodies.velocities);
  auto const masses = to_host(exec, bodies.masses);
  require_finite(request, "position", positions, 3);
  require_finite(request, "velocity", velocities, 3);

  verify(request, summary, [&] { check_run<T>(request, input, bodies.on_host()); });
  auto columns = columns_of({"x", "y", "z"}, positions);
  std::ranges::copy(columns_of({"vx", "vy", "vz"}, velocities), std::back_inserter(columns));
  columns.push_back({"mass", masses.data()});
  write_result(request, summary, input.size(), columns);
}

}  // namespace

void run_forces(Request const& request, Summary& summary) {
  (request.particles.single_precision ? run_forces_in<float> : run_forces_in<double>)(request,
                                                                                      summary);
}

void run_nbody(Request const& request, Summary& summary) {
  (request.particles.single_precision ? run_nbody_in<float> : run_nbody_in<double>)(request,
                                                                                    summary);
}

}  // namespace korral::driver
