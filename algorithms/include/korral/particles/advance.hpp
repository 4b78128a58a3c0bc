// Integrates an N-body system in time, under gravity or any other force.
#pragma once

#include <korral/particles/detail/block_steps/block_steps.hpp>
#include <korral/particles/detail/hermite.hpp>
#include <korral/particles/detail/kick_drift.hpp>
#include <korral/particles/force.hpp>

namespace korral::particles::detail {

inline constexpr char const* advance_name = "korral::particles::advance";

template <class T>
void check_step_options(StepOptions const& options) {
  char const* const name = advance_name;
  check_force_options(name, options.forces);
  auto const dt = static_cast<T>(options.dt);
  if (dt == 0 || !std::isfinite(dt)) {
    fail(name, "dt is ", options.dt, ", but must be finite and not 0 in the bodies' type");
  }
  if (options.steps < 0) fail(name, "steps is ", options.steps, ", but can't be negative");
  if (!(options.eta >= 0 && options.eta <= 1))
    fail(name, "eta is ", options.eta, ", outside [0, 1]");
  if (options.integrator == Integrator::hermite4 && options.forces.method != Method::direct) {
    fail(name, "hermite4 needs direct forces");
  }
  if (options.integrator == Integrator::hermite4 && is_periodic(options.forces))
    fail(name, "hermite4 takes no periodic box");
  if (options.block_steps && options.integrator != Integrator::hermite4 &&
      options.integrator != Integrator::leapfrog)
    fail(name, "block steps need leapfrog or hermite4");
}

template <class Stepper>
StepResult repeat_steps(Stepper stepper, StepOptions const& options) {
  Index taken = 0;
  while (taken < options.steps) {
    stepper.take_step(options.steps_before + taken++);
    if (options.after_step && !options.after_step(options.steps_before + taken)) break;
  }
  return {taken, stepper.evaluations()};
}

/// A run's force as the caller gave it: a sum, or else the options' gravity and perhaps a field.
template <class Exec, class T>
struct GivenForce {
  ForceSum<Exec, T> sum = {};
  ExternalField<Exec, T> external = {};
};

template <class Exec, class T>
StepResult take_steps(Exec const& exec, Motion<T> const& bodies, StepOptions options,
                      GivenForce<Exec, T> force, WholeSystem<Exec, T> const& system,
                      Scratch<Exec> scratch) {
  auto& terms = force.sum.terms;
  if (terms.empty()) terms = {gravity_term<Exec, T>(options.forces)};
  if (options.integrator == Integrator::hermite4 && (terms.size() > 1 || !terms[0].gravity))
    fail(advance_name, "hermite4 needs the force's rate of change, so its only Force is gravity");
  if (options.integrator == Integrator::hermite4 && terms[0].softenings.size != 0)
    fail(advance_name, "hermite4 takes one softening for all bodies");
  if (options.block_steps && (terms.size() > 1 || !terms[0].gravity))
    fail(advance_name, "block steps evaluate some of the bodies, so their only Force is gravity");
  options.forces = terms[0].gravity.value_or(ForceOptions{});
  if (force.external) terms.push_back(field_term(force.external));
  check_step_options<T>(options);
  require_valid_bodies(advance_name, "body", exec, bodies.sources(), bodies.velocities.as_const(),
                       scratch);
  require_fitting_bodies(advance_name, exec, force.sum, bodies.masses, scratch);
  Run<Exec, T> const run{exec, bodies, options, force.sum, force.external, system, scratch};
  if (options.block_steps) return repeat_steps(BlockSteps<Exec, T>(run), options);
  if (options.integrator == Integrator::hermite4)
    return repeat_steps(Hermite<Exec, T>(run), options);
  return repeat_steps(KickDrift<Exec, T>(run), options);
}

#define KORRAL_IMPL_TAKE_STEPS(T)                                                             \
  template StepResult take_steps(DefaultExecutionSpace const&, Motion<T> const&, StepOptions, \
                                 GivenForce<DefaultExecutionSpace, T>,                        \
                                 WholeSystem<DefaultExecutionSpace, T> const&,                \
                                 Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_TAKE_STEPS(float);
extern KORRAL_IMPL_TAKE_STEPS(double);

template <class Exec, class Positions, class Velocities, class Masses>
Motion<typename Positions::non_const_value_type> checked_motion(Positions const& positions,
                                                                Velocities const& velocities,
                                                                Masses const& masses) {
  auto const sources = checked_sources<Exec>(advance_name, positions, masses);
  auto const moving = writable_triples<Exec>(advance_name, "velocities", velocities);
  require_size(advance_name, "velocities", moving.size(), sources.masses.size);
  return {writable_triples<Exec>(advance_name, "positions", positions), moving, sources.masses};
}

}  // namespace korral::particles::detail

namespace korral::particles {

/// Moves the bodies `options.steps` steps of `options.dt`, in place; a negative dt runs backwards.
/// Splitting a run into several calls changes no bit of the result, but each call may cost one more
/// force evaluation. Throws for a number that isn't finite or a negative mass, and a `BodyError` if
/// the run breaks down. Fences `exec`, also before each `after_step`.
template <class Exec, class Positions, class Velocities, class Masses>
StepResult advance(Exec const& exec, Positions const& positions, Velocities const& velocities,
                   Masses const& masses, StepOptions const& options,
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::MovableBodies<Exec, Positions, Velocities, Masses>>) {
    return detail::take_steps(exec, detail::checked_motion<Exec>(positions, velocities, masses),
                              options, {}, {}, workspace);
  } else {
    return {};
  }
}

/// The same in an external field. field(position, time) takes a `Vector3` of the bodies' type and a
/// double, and returns a `Vector3`: an acceleration, which is added to that of gravity.
template <class Exec, class Positions, class Velocities, class Masses, class Field>
  requires(!std::is_same_v<Field, Workspace<Exec>>)
StepResult advance(Exec const& exec, Positions const& positions, Velocities const& velocities,
                   Masses const& masses, StepOptions const& options, Field const& field,
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::MovableBodies<Exec, Positions, Velocities, Masses>,
                                detail::IsExternalField<Field, Positions>>) {
    using T = typename Positions::non_const_value_type;
    return detail::take_steps(
        exec, detail::checked_motion<Exec>(positions, velocities, masses), options,
        detail::GivenForce<Exec, T>{{}, detail::EvaluateField<T, Field>{field}}, {}, workspace);
  } else {
    return {};
  }
}

/// The same under `force` alone, so `options.forces` isn't used. A force that depends on velocity
/// is evaluated once more in each step, and makes any integrator of second order at most.
template <class Exec, class Positions, class Velocities, class Masses, class T>
StepResult advance(Exec const& exec, Positions const& positions, Velocities const& velocities,
                   Masses const& masses, StepOptions const& options, Force<T, Exec> const& force,
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::MovableBodies<Exec, Positions, Velocities, Masses>,
                                detail::HasPrecisionOfForce<Positions, T>>) {
    return detail::take_steps(exec, detail::checked_motion<Exec>(positions, velocities, masses),
                              options, detail::GivenForce<Exec, T>{force.impl_sum()}, {},
                              workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(advance, "advance(exec, positions, velocities, masses, options[, field])");
KORRAL_IMPL_USAGE_WITH(advance, "advance(exec, positions, velocities, masses, options[, field])",
                       detail::Anything, detail::Anything, detail::Anything, StepOptions const&);

}  // namespace korral::particles
