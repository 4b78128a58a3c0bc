// The integrators that are made of kicks and drifts. Fourth order comes from three leapfrog steps,
// the middle one backwards, whose third-order errors cancel.
// Yoshida, "Construction of higher order symplectic integrators", 1990.
#pragma once

#include <korral/particles/detail/whole_system.hpp>

namespace korral::particles::detail {

/// Keeps the first body whose state wasn't finite, of the earliest pass in which any wasn't. One
/// pass later it would have spoiled all the others.
struct NonFiniteRecord {
  static constexpr Index none = std::numeric_limits<Index>::max();
  static constexpr int body_bits = 48;
  static constexpr Index passes_per_step = 8;

  Index* first;
  Index pass;
  Index first_pass_of_step = 0;

  /// The bodies then stay as that step left them, though the host has launched more.
  KOKKOS_FORCEINLINE_FUNCTION bool ended_an_earlier_step() const {
    return backend::load_cached(first) >> body_bits < first_pass_of_step;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Vector3<T> checked(Index body, Vector3<T> const& value) const {
    if (!is_finite(value)) Kokkos::atomic_min(first, pass << body_bits | body);
    return value;
  }
};

template <class Exec, class T>
class KickDrift {
 public:
  explicit KickDrift(Run<Exec, T> const& run)
      : run_(run),
        accelerations_(take_triples<T>(run.exec, run.bodies.size(), run.scratch)),
        external_accelerations_(
            take_triples<T>(run.exec, run.external ? run.bodies.size() : 0, run.scratch)),
        faults_{run.scratch.template take<Index>(run.exec, 1), 0} {}

  Index evaluations() const { return evaluations_; }

  /// Takes the run from `step` steps to one more.
  void take_step(Index step) {
    double const dt = run_.options.dt;
    double const time = run_.options.time_at(step);
    if (unchecked_steps_ == 0) first_unchecked_ = step;
    faults_.pass = faults_.first_pass_of_step =
        unchecked_steps_++ * NonFiniteRecord::passes_per_step;
    if (evaluations_ == 0) clear_faults();
    if (evaluations_ == 0 || run_.options.integrator == Integrator::taylor) evaluate(time);
    if (run_.options.integrator == Integrator::taylor) {
      kick_and_drift(static_cast<T>(dt), static_cast<T>(dt));
    } else if (run_.options.integrator == Integrator::leapfrog) {
      leap(dt, run_.options.time_at(step + 1));
    } else {
      double const outer = 1 / (2 - std::cbrt(2.0));
      leap(outer * dt, time + outer * dt);
      leap((1 - 2 * outer) * dt, time + (1 - outer) * dt);
      leap(outer * dt, run_.options.time_at(step + 1));
    }
    if (unchecked_steps_ < steps_per_check() &&
        step + 1 < run_.options.steps_before + run_.options.steps)
      return;
    throw_any_fault();
    unchecked_steps_ = 0;
  }

  // These are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void clear_faults() const {
    Index* const first = faults_.first;
    korral::parallel_for(
        "korral::particles::advance::reset", run_.exec, 0, 1,
        KOKKOS_LAMBDA(Index) { *first = NonFiniteRecord::none; });
  }

  KORRAL_HOLDS_LAMBDAS void evaluate(double time) {
    // The tree would refuse a bad position itself, but without the step.
    if (run_.options.forces.method == Method::tree) throw_any_fault();
    auto const sources = run_.bodies.sources();
    run_.system.find_forces(
        run_.exec,
        ForceProblem<T>{
            sources, sources.positions, true, {accelerations_, {}}, run_.options.forces},
        run_.scratch);
    ++evaluations_;
    if (!run_.external) return;
    auto const accelerations = accelerations_;
    auto const more = external_accelerations_;
    run_.external(run_.exec, sources.positions, time, more);
    korral::parallel_for(
        "korral::particles::advance::add_external", run_.exec, 0, run_.bodies.size(),
        KOKKOS_LAMBDA(Index i) { accelerations.set(i, accelerations[i] + more[i]); });
  }

  /// Moves by v dt + a dt²/2, and adds a × `kick` to the velocity.
  KORRAL_HOLDS_LAMBDAS void kick_and_drift(T dt, T kick) {
    auto const bodies = run_.bodies;
    auto const accelerations = accelerations_;
    NonFiniteRecord const faults = next_pass();
    korral::parallel_for(
        "korral::particles::advance::drift", run_.exec, 0, bodies.size(), KOKKOS_LAMBDA(Index i) {
          if (faults.ended_an_earlier_step()) return;
          Vector3<T> const v = bodies.velocities[i];
          bodies.positions.set(
              i, faults.checked(i, bodies.positions[i] + (v + accelerations[i] * (dt / 2)) * dt));
          bodies.velocities.set(i, faults.checked(i, v + accelerations[i] * kick));
        });
  }

  KORRAL_HOLDS_LAMBDAS void leap(double length, double end_time) {
    auto const dt = static_cast<T>(length);
    kick_and_drift(dt, dt / 2);
    evaluate(end_time);
    auto const velocities = run_.bodies.velocities;
    auto const accelerations = accelerations_;
    NonFiniteRecord const faults = next_pass();
    korral::parallel_for(
        "korral::particles::advance::kick", run_.exec, 0, run_.bodies.size(),
        KOKKOS_LAMBDA(Index i) {
          if (faults.ended_an_earlier_step()) return;
          velocities.set(i, faults.checked(i, velocities[i] + accelerations[i] * (dt / 2)));
        });
  }

 private:
  /// A small system's step is shorter than a wait for the device, so it waits only if someone
  /// looks.
  Index steps_per_check() const {
    constexpr Index small = 16384;
    bool const may_run_ahead = !run_.options.after_step && !run_.external &&
                               run_.system.is_all_here() &&
                               run_.options.forces.method == Method::direct &&
                               !backend::Traits<Exec>::launches_synchronously;
    return may_run_ahead && run_.bodies.size() <= small ? 32 : 1;
  }

  NonFiniteRecord next_pass() {
    return {faults_.first, faults_.pass++, faults_.first_pass_of_step};
  }

  void throw_any_fault() const {
    Index const first = read_back("korral::particles::advance::check", run_.exec, faults_.first);
    auto const pass_of = [](Index fault) {
      return static_cast<double>(fault >> NonFiniteRecord::body_bits);
    };
    auto const [pass, body] = run_.system.lowest(
        {pass_of(first), first & static_cast<Index>(low_bits(NonFiniteRecord::body_bits))});
    if (pass < pass_of(NonFiniteRecord::none)) {
      throw BodyError(
          body, first_unchecked_ + static_cast<Index>(pass) / NonFiniteRecord::passes_per_step + 1,
          non_finite_cause);
    }
  }

  Run<Exec, T> run_;
  Triples<T> accelerations_;
  Triples<T> external_accelerations_;
  NonFiniteRecord faults_;
  Index first_unchecked_ = 0;
  Index unchecked_steps_ = 0;
  Index evaluations_ = 0;
};

}  // namespace korral::particles::detail
