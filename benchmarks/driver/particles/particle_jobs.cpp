#include <korral/io/images.hpp>

#include "common/collect.hpp"
#include "common/jobs.hpp"
#include "common/run_files.hpp"
#include "common/text.hpp"
#include "particles/body_input.hpp"
#include "particles/device_bodies.hpp"
#include "particles/force_settings.hpp"
#include "particles/particle_checks.hpp"
#include "particles/run_recorder.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
using particles::HostBodies;

/// What to do about numbers that overflow, or a run that breaks down.
std::string remedy(io::Checkpoint const& start) {
  if (start.info.pair) return "a smaller --dt, and see that no two bodies overlap";
  return concat(start.single_precision ? "--precision double, " : "",
                "a larger --softening, or other units");
}

template <class T>
void require_finite(Request const& request, io::Checkpoint const& start, char const* what,
                    std::vector<T> const& values, Index width) {
  Index const before = request.share.sum_before(std::ssize(values));
  auto const bad = std::ranges::find_if(values, [](T value) { return !std::isfinite(value); });
  if (bad == values.end()) return;
  fail(request.input, "the ", what, " of body ", (before + (bad - values.begin())) / width + 1,
       " overflowed; ", start.info.pair ? "another body may lie on it" : "use " + remedy(start));
}

void set_force_rate(Summary& summary, Index bodies, io::Checkpoint const& start,
                    Index evaluations) {
  bool const is_direct =
      has_long_range(start.info) && start.run.forces.method == particles::Method::direct;
  auto const count = static_cast<double>(bodies);
  summary.set_rate(count * static_cast<double>(evaluations) * (is_direct ? count : 1),
                   is_direct ? "pairs" : "bodies");
}

Measures measures_of(particles::Diagnostics const& all, io::Checkpoint const& start) {
  Measures measures{all.energy(),          all.kinetic_energy,     all.potential_energy,
                    all.virial_ratio(),    all.momentum.x,         all.momentum.y,
                    all.momentum.z,        all.angular_momentum.x, all.angular_momentum.y,
                    all.angular_momentum.z};
  if (start.info.pair)
    measures.insert(measures.end(), {all.temperature(), all.pressure(volume_of(start.info.box))});
  return measures;
}

void describe_heat(Summary& summary, Measures const& measures) {
  summary.add("temperature", measures[measures.size() - 2]);
  if (!std::isnan(measures.back())) summary.add("pressure", measures.back());
}

/// What the checks need beside the bodies, with the charges and softenings of all shares.
io::Checkpoint collected_settings(Share const& share, io::Checkpoint const& start) {
  io::Checkpoint settings{
      {}, start.run, start.single_precision, {}, {.box = start.info.box, .pair = start.info.pair}};
  if (start.info.charges) settings.info.charges = collected(share, *start.info.charges);
  if (start.info.softenings) settings.info.softenings = collected(share, *start.info.softenings);
  return settings;
}

template <class T>
void run_forces_in(Request const& request, io::Checkpoint const& start, Summary& summary) {
  Exec const exec;
  HostBodies const& input = start.bodies;
  DeviceBodies<T> const bodies(request, start, input);
  typename DeviceBodies<T>::Triples const acceleration_view("korral::driver::forces::accelerations",
                                                            input.size());
  typename DeviceBodies<T>::Numbers const potential_view("korral::driver::forces::potentials",
                                                         input.size());
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
    bodies.find_forces(acceleration_view, potential_view, workspace);
    exec.fence();
  });
  set_force_rate(summary, request.share.sum(input.size()), start, 1);
  auto const pulls = to_host(exec, acceleration_view);
  auto const potentials = to_host(exec, potential_view);
  require_finite(request, start, "acceleration", pulls, 3);
  require_finite(request, start, "potential", potentials, 1);
  bool const is_field = start.info.charges && !start.info.pair;
  auto const& weights = is_field ? *start.info.charges : input.masses;
  double energy = 0;
  for (Index i = 0; i < input.size(); ++i) energy += weights[i] * potentials[i] / 2;
  summary.add("potential_energy", sum_of_reals(request.share, energy));
  if (start.info.pair) describe_heat(summary, measures_of(bodies.measure(workspace), start));

  verify(request, summary, [&] {
    auto const all = collected(request.share, bodies.on_host());
    auto const all_pulls = collected(request.share, widened(pulls));
    io::Checkpoint const settings = collected_settings(request.share, start);
    check_forces(request.input, all, settings, all_pulls,
                 collected(request.share, widened(potentials)), std::numeric_limits<T>::epsilon());
  });
  auto columns =
      is_field ? columns_of({"ex", "ey", "ez"}, pulls) : columns_of({"ax", "ay", "az"}, pulls);
  columns.push_back({"potential", potentials.data()});
  write_by_body(request, summary, start, columns);
}

/// Runs again, to check the first step and the one that gave `result`.
template <class T>
void check_run(Request const& request, io::Checkpoint const& start, HostBodies const& result) {
  Workspace<Exec> workspace;
  io::Checkpoint const settings = collected_settings(request.share, start);
  auto const moved = [&](HostBodies const& from, io::Checkpoint const& with,
                         particles::StepOptions part, Index steps) {
    DeviceBodies<T> bodies(request, with, from);
    part.steps = steps;
    bodies.take_steps(part, workspace);
    return bodies.on_host();
  };
  auto const advanced = [&](HostBodies const& from, Index steps) {
    return moved(from, start, start.run, steps);
  };
  TakeStep const take_step = [&](io::Checkpoint const& from) {
    return moved(from.bodies, from, from.run, 1);
  };
  auto const check_one = [&](HostBodies const& before, HostBodies const& after,
                             particles::StepOptions const& step) {
    HostBodies const all_before = collected(request.share, before);
    check_step(request.input, all_before, collected(request.share, after), settings, step,
               take_step, std::numeric_limits<T>::epsilon(), request.share);
  };
  auto const check = [&](HostBodies before, HostBodies const& after) {
    particles::StepOptions step = start.run;
    if ((start.info.pair || start.info.charges) &&
        step.integrator == particles::Integrator::yoshida4) {
      // The reference moves bodies only by gravity, so the three leaps are checked one by one.
      double const outer = 1 / (2 - std::cbrt(2.0));
      step.integrator = particles::Integrator::leapfrog;
      for (double const share : {outer, 1 - 2 * outer}) {
        step.dt = share * start.run.dt;
        HostBodies next = moved(before, start, step, 1);
        check_one(before, next, step);
        before = std::move(next);
      }
      step.dt = outer * start.run.dt;
    }
    check_one(before, after, step);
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
      Index const stride = share.parts == 1 ? 1 : share.sum(start.bodies.size()) / most_bodies + 1;
      HostBodies const drawn = collected(share, every(stride, bodies.on_host()));
      if (share.part == 0) io::write_density_image(request.particles.image, drawn);
    });
  }
  if (io::is_snapshot_name(request.output) || io::is_extended_xyz_name(request.output)) {
    if (!io::is_snapshot_name(request.output) &&
        (start.info.units || request.share.any(std::ranges::count(start.info.types, 1) !=
                                               std::ssize(start.info.types))))
      summary.add_notes({"extended XYZ leaves out the types and units; a .hdf5 file keeps them"});
    summary.timed("write", [&] {
      write_state(request.output, bodies.on_host(), time, start, request.share);
    });
  } else if (!request.output.empty()) {
    auto const own = bodies.columns();
    auto columns = columns_of({"x", "y", "z"}, own.positions);
    std::ranges::copy(columns_of({"vx", "vy", "vz"}, own.velocities), std::back_inserter(columns));
    columns.push_back({"mass", own.masses.data()});
    if (start.info.charges) columns.push_back({"charge", start.info.charges->data()});
    if (start.info.softenings) columns.push_back({"softening", start.info.softenings->data()});
    write_by_body(request, summary, start, columns);
  }
}

template <class T>
void run_nbody_in(Request const& request, io::Checkpoint const& start, Summary& summary) {
  DeviceBodies<T> bodies(request, start, {});
  Workspace<Exec> workspace;
  auto const measure = [&] { return measures_of(bodies.measure(workspace), start); };
  Measures last;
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
      result = bodies.take_steps(options, workspace);
    } catch (particles::BodyError const& error) {
      recorder.abandon();
      fail(request.input, "body ", error.body + 1, " ", error.cause, " in step ", error.step,
           "; try ", remedy(start));
    }
    energy_error = recorder.finish();
    last = recorder.measures();
    summary.exclude("record", recorder.seconds());
  };
  summary.run_trials(request.trials, run,
                     [&] { bodies = DeviceBodies<T>(request, start, start.bodies); });
  Index const steps = start.run.steps_before + start.run.steps;
  summary.add("steps", steps);
  summary.add("end_time", start.run.time_at(steps));
  summary.add("force_evaluations", result.evaluations);
  summary.add("energy_error", energy_error);
  if (start.info.pair) describe_heat(summary, last);
  set_force_rate(summary, request.share.sum(start.bodies.size()), start, result.evaluations);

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
