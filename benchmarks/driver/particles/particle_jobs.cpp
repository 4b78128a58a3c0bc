#include <korral/core/transfer.hpp>
#include <korral/io/images.hpp>
#include <korral/particles.hpp>

#if defined(KORRAL_HAS_MPI)
#include <korral/mpi/particles.hpp>
#endif

#include "common/collect.hpp"
#include "common/jobs.hpp"
#include "common/on_ranks.hpp"
#include "common/run_files.hpp"
#include "common/text.hpp"
#include "particles/body_input.hpp"
#include "particles/particle_checks.hpp"
#include "particles/run_recorder.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
using particles::accelerations;
using particles::advance;
using particles::diagnostics;
using particles::HostBodies;

template <class T>
std::vector<double> widened(std::vector<T> const& values) {
  return {values.begin(), values.end()};
}

/// `values` holds `width` numbers for each body.
template <class T>
std::vector<T> narrowed(Request const& request, std::vector<double> const& values, Index width) {
  Index const before = request.share.sum_before(std::ssize(values));
  std::vector<T> narrow(values.begin(), values.end());
  for (Index k = 0; k < std::ssize(values); ++k) {
    if (std::isfinite(narrow[k]) && (narrow[k] != 0 || values[k] == 0)) continue;
    fail(request.input, "body ", (before + k) / width + 1, " has the value ", values[k],
         ", beyond the range of float; use --precision double, or rescale the units");
  }
  return narrow;
}

template <class T>
void require_finite(Request const& request, char const* what, std::vector<T> const& values,
                    Index width) {
  Index const before = request.share.sum_before(std::ssize(values));
  auto const bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  fail(request.input, "the ", what, " of body ", (before + (bad - values.begin())) / width + 1,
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

  particles::StepResult take_steps(Request const& request, particles::StepOptions const& options,
                                   Workspace<Exec>& workspace) const {
    return on_ranks(request, [&](auto const&... ranks) {
      return advance(Exec{}, ranks..., positions, velocities, masses, options, workspace);
    });
  }

  HostBodies on_host() const {
    return {widened(to_host(Exec{}, positions)), widened(to_host(Exec{}, velocities)),
            widened(to_host(Exec{}, masses))};
  }
};

void set_force_rate(Summary& summary, Index bodies, particles::ForceOptions const& options,
                    Index evaluations) {
  bool const is_tree = options.method == particles::Method::tree;
  auto const count = static_cast<double>(bodies);
  summary.set_rate(count * static_cast<double>(evaluations) * (is_tree ? 1 : count),
                   is_tree ? "bodies" : "pairs");
}

template <class T>
void run_forces_in(Request const& request, io::Checkpoint const& start, Summary& summary) {
  Exec const exec;
  HostBodies const& input = start.bodies;
  DeviceBodies<T> const bodies(request, input);
  auto const& options = start.run.forces;
  decltype(bodies.positions)
      const acceleration_view("korral::driver::forces::accelerations", input.size());
  decltype(bodies.masses) const potential_view("korral::driver::forces::potentials", input.size());
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
    on_ranks(request, [&](auto const&... ranks) {
      accelerations(exec, ranks..., bodies.positions, bodies.masses, acceleration_view,
                    potential_view, options, workspace);
    });
    exec.fence();
  });
  set_force_rate(summary, request.share.sum(input.size()), options, 1);
  auto const pulls = to_host(exec, acceleration_view);
  auto const potentials = to_host(exec, potential_view);
  require_finite(request, "acceleration", pulls, 3);
  require_finite(request, "potential", potentials, 1);
  double energy = 0;
  for (Index i = 0; i < input.size(); ++i) energy += input.masses[i] * potentials[i] / 2;
  summary.add("potential_energy", sum_of_reals(request.share, energy));

  verify(request, summary, [&] {
    auto const all = collected(request.share, bodies.on_host());
    auto const all_pulls = collected(request.share, widened(pulls));
    check_forces(request.input, all, options, all_pulls,
                 collected(request.share, widened(potentials)), std::numeric_limits<T>::epsilon());
  });
  auto columns = columns_of({"ax", "ay", "az"}, pulls);
  columns.push_back({"potential", potentials.data()});
  write_by_body(request, summary, start, columns);
}

/// Runs again, to check the first step and the one that gave `result`.
template <class T>
void check_run(Request const& request, io::Checkpoint const& start, HostBodies const& result) {
  Workspace<Exec> workspace;
  Advance const advanced = [&](HostBodies const& from, Index steps) {
    DeviceBodies<T> const bodies(request, from);
    particles::StepOptions part = start.run;
    part.steps = steps;
    bodies.take_steps(request, part, workspace);
    return bodies.on_host();
  };
  auto const check = [&](HostBodies const& before, HostBodies const& after) {
    HostBodies const all_before = collected(request.share, before);
    check_step(request.input, all_before, collected(request.share, after), start.run, advanced,
               std::numeric_limits<T>::epsilon(), request.share);
  };
  HostBodies before_last = advanced(start.bodies, 0);
  if (start.run.steps > 1) {
    HostBodies const second = advanced(before_last, 1);
    check(before_last, second);
    before_last = advanced(second, start.run.steps - 2);
  }
  if (start.run.steps > 0) check(before_last, result);
}

template <class T>
void write_bodies(Request const& request, Summary& summary, io::Checkpoint const& start,
                  DeviceBodies<T> const& bodies, double time) {
  if (!request.particles.image.empty()) {
    summary.timed("image", [&] {
      constexpr Index most_bodies = 1 << 22;
      Share const& share = request.share;
      Index const stride =
          share.parts == 1 ? 1 : share.sum(std::ssize(bodies.masses)) / most_bodies + 1;
      HostBodies const drawn = collected(share, every(stride, bodies.on_host()));
      if (share.part == 0) io::write_density_image(request.particles.image, drawn);
    });
  }
  if (io::is_snapshot_name(request.output)) {
    summary.timed("write", [&] {
      io::write_snapshot(request.output, bodies.on_host(), {time, sizeof(T) == 4, start.info},
                         request.share);
    });
  } else if (!request.output.empty()) {
    auto const positions = to_host(Exec{}, bodies.positions);
    auto const velocities = to_host(Exec{}, bodies.velocities);
    auto const masses = to_host(Exec{}, bodies.masses);
    auto columns = columns_of({"x", "y", "z"}, positions);
    std::ranges::copy(columns_of({"vx", "vy", "vz"}, velocities), std::back_inserter(columns));
    columns.push_back({"mass", masses.data()});
    write_by_body(request, summary, start, columns);
  }
}

template <class T>
void run_nbody_in(Request const& request, io::Checkpoint const& start, Summary& summary) {
  DeviceBodies<T> bodies(request, {});
  Workspace<Exec> workspace;
  auto const measure = [&]() -> Measures {
    auto const all = on_ranks(request, [&](auto const&... ranks) {
      return diagnostics(Exec{}, ranks..., bodies.positions, bodies.velocities, bodies.masses,
                         start.run.forces, workspace);
    });
    return {all.energy(),          all.kinetic_energy,     all.potential_energy,
            all.virial_ratio(),    all.momentum.x,         all.momentum.y,
            all.momentum.z,        all.angular_momentum.x, all.angular_momentum.y,
            all.angular_momentum.z};
  };
  particles::StepResult result;
  double energy_error = 0;
  OldCheckpoint const old_checkpoint(request);
  summary.add_notes(old_checkpoint.notes());
  auto const run = [&] {
    RunRecorder recorder(
        request, start, summary.notes(), [&] { return bodies.on_host(); }, measure);
    particles::StepOptions options = start.run;
    options.after_step = [&](Index step) { return recorder.after_step(step); };
    try {
      result = bodies.take_steps(request, options, workspace);
    } catch (particles::BodyError const& error) {
      recorder.abandon();
      fail(request.input, "body ", error.body + 1, " ", error.cause, " in step ", error.step,
           "; try ", sizeof(T) == 4 ? "--precision double, " : "",
           "a larger --softening, or other units");
    }
    energy_error = recorder.finish();
    summary.exclude("record", recorder.seconds());
  };
  summary.run_trials(request.trials, run, [&] { bodies = DeviceBodies<T>(request, start.bodies); });
  Index const steps = start.run.steps_before + start.run.steps;
  summary.add("steps", steps);
  summary.add("end_time", start.run.time_at(steps));
  summary.add("force_evaluations", result.evaluations);
  summary.add("energy_error", energy_error);
  set_force_rate(summary, request.share.sum(start.bodies.size()), start.run.forces,
                 result.evaluations);

  verify(request, summary, [&] { check_run<T>(request, start, bodies.on_host()); });
  write_bodies(request, summary, start, bodies, start.run.time_at(steps));
}

}  // namespace

void run_forces(Request const& request, Summary& summary) {
  io::Checkpoint const start = load_bodies(request, summary);
  (start.single_precision ? run_forces_in<float> : run_forces_in<double>)(request, start, summary);
}

void run_nbody(Request const& request, Summary& summary) {
  io::Checkpoint const start = load_bodies(request, summary);
  Request named = request;
  if (!request.particles.resume.empty()) named.input = request.particles.resume;
  (start.single_precision ? run_nbody_in<float> : run_nbody_in<double>)(named, start, summary);
}

}  // namespace korral::driver
