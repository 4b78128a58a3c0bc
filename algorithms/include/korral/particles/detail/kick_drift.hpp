// The integrators that are made of kicks and drifts. Fourth order comes from three leapfrog steps,
// the middle one backwards, whose third-order errors cancel.
// Yoshida, "Construction of higher order symplectic integrators", 1990.
#pragma once

#include <korral/particles/detail/force_terms.hpp>
#include <korral/spatial/detail/index_state.hpp>

namespace korral::particles::detail {

/// Keeps the first body that went wrong, of the earliest pass in which any did. One pass later it
/// would have spoiled all the others. A pass has an even number for a state that isn't finite, and
/// the next for a move that is too long.
struct FaultRecord {
  static constexpr Index none = std::numeric_limits<Index>::max();
  static constexpr int body_bits = 48;
  static constexpr Index passes_per_step = 16;

  Index* first;
  Index pass;
  Index first_pass_of_step = 0;

  /// The bodies then stay about as that step left them, though the host has launched more.
  KOKKOS_FORCEINLINE_FUNCTION bool ended_an_earlier_step() const {
    return backend::load_cached(first) >> body_bits < first_pass_of_step;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Vector3<T> checked(Index body, Vector3<T> const& value) const {
    if (!is_finite(value)) Kokkos::atomic_min(first, pass << body_bits | body);
    return value;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void check_move(Index body, Vector3<T> const& move, T longest) const {
    if (dot(move, move) > longest * longest)
      Kokkos::atomic_min(first, (pass + 1) << body_bits | body);
  }
};

template <class Exec, class T>
class KickDrift {
 public:
  /// A leap's closing kick shares the next drift's kernel, unless someone looks in between.
  struct OwedKick {
    bool is_due = false;
    T length = 0;
    FaultRecord faults = {};
  };

  explicit KickDrift(Run<Exec, T> const& run)
      : run_(run),
        accelerations_(take_triples<T>(run.exec, run.bodies.size(), run.scratch)),
        uses_velocities_(run.force.any(&ForceTerm<Exec, T>::uses_velocities)),
        needs_finite_bodies_(run.force.any(&ForceTerm<Exec, T>::needs_finite_bodies)),
        foreseen_velocities_(
            take_triples<T>(run.exec, uses_velocities_ ? run.bodies.size() : 0, run.scratch)),
        limits_(run.force.limits().value_or(MotionLimits<T>{})),
        faults_{run.scratch.template take<Index>(run.exec, 1), 0} {}

  Index evaluations() const { return evaluations_; }

  /// Takes the run from `step` steps to one more.
  void take_step(Index step) {
    double const dt = run_.options.dt;
    double const time = run_.options.time_at(step);
    if (unchecked_steps_ == 0) first_unchecked_ = step;
    faults_.pass = faults_.first_pass_of_step = unchecked_steps_++ * FaultRecord::passes_per_step;
    if (evaluations_ == 0) clear_faults();
    // The last evaluation saw only foreseen velocities, which a resumed run wouldn't have.
    if (evaluations_ == 0 || run_.options.integrator == Integrator::taylor || uses_velocities_)
      evaluate(time, run_.bodies.velocities);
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
    finish_kick();
    throw_any_fault();
    unchecked_steps_ = 0;
  }

  // These are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void clear_faults() const {
    Index* const first = faults_.first;
    korral::parallel_for(
        "korral::particles::advance::reset", run_.exec, 0, 1,
        KOKKOS_LAMBDA(Index) { *first = FaultRecord::none; });
  }

  /// After any kick that is owed, moves by v dt + a dt²/2, and adds a × `kick` to the velocity.
  KORRAL_HOLDS_LAMBDAS void kick_and_drift(T dt, T kick) {
    auto const bodies = run_.bodies;
    auto const accelerations = accelerations_;
    auto const foreseen = foreseen_velocities_;
    Metric<T> const metric = spatial::detail::metric_of(limits_.box, false);
    T const longest_move = limits_.longest_move;
    OwedKick const owed = std::exchange(owed_, {});
    FaultRecord const faults = next_pass();
    korral::parallel_for(
        "korral::particles::advance::drift", run_.exec, 0, bodies.size(), KOKKOS_LAMBDA(Index i) {
          if (faults.ended_an_earlier_step()) return;
          Vector3<T> const a = accelerations[i];
          Vector3<T> v = bodies.velocities[i];
          if (owed.is_due) v = owed.faults.checked(i, v + a * owed.length);
          Vector3<T> const mean = v + a * (dt / 2);
          Vector3<T> const x = faults.checked(i, bodies.positions[i] + mean * dt);
          faults.check_move(i, mean, longest_move / dt);
          bodies.positions.set(i, metric.is_periodic ? spatial::detail::held(x, metric) : x);
          bodies.velocities.set(i, faults.checked(i, v + a * kick));
          if (foreseen.size() != 0) foreseen.set(i, v + a * dt);
        });
  }

  KORRAL_HOLDS_LAMBDAS void finish_kick() {
    OwedKick const owed = std::exchange(owed_, {});
    if (!owed.is_due) return;
    auto const velocities = run_.bodies.velocities;
    auto const accelerations = accelerations_;
    korral::parallel_for(
        "korral::particles::advance::kick", run_.exec, 0, run_.bodies.size(),
        KOKKOS_LAMBDA(Index i) {
          if (owed.faults.ended_an_earlier_step()) return;
          velocities.set(i, owed.faults.checked(i, velocities[i] + accelerations[i] * owed.length));
        });
  }

 private:
  void leap(double length, double end_time) {
    auto const dt = static_cast<T>(length);
    kick_and_drift(dt, dt / 2);
    evaluate(end_time, foreseen_velocities_);
    owed_ = OwedKick{true, dt / 2, next_pass()};
    if (uses_velocities_) finish_kick();
  }

  void evaluate(double time, Triples<T> const& velocities) {
    if (needs_finite_bodies_) throw_any_fault();
    sum_terms(
        run_.exec, run_.force,
        {run_.bodies.sources(), velocities.as_const(), time, {accelerations_, {}}, {}, false, {}},
        run_.system, run_.scratch);
    ++evaluations_;
  }

  /// A wait for the device takes much of a quick step, so it waits only if someone looks.
  Index steps_per_check() const {
    constexpr Index small = 16384;
    bool const is_quick =
        run_.bodies.size() <= small || (run_.force.limits() && run_.force.terms.size() == 1);
    bool const may_run_ahead = !run_.options.after_step && !needs_finite_bodies_ &&
                               run_.system.is_all_here() &&
                               !backend::Traits<Exec>::launches_synchronously;
    return may_run_ahead && is_quick ? 32 : 1;
  }

  FaultRecord next_pass() {
    return {faults_.first, std::exchange(faults_.pass, faults_.pass + 2),
            faults_.first_pass_of_step};
  }

  void throw_any_fault() const {
    Index const first = read_back("korral::particles::advance::check", run_.exec, faults_.first);
    auto const pass_of = [](Index fault) {
      return static_cast<double>(fault >> FaultRecord::body_bits);
    };
    auto const [pass, body] = run_.system.lowest(
        {pass_of(first), first & static_cast<Index>(low_bits(FaultRecord::body_bits))});
    if (pass < pass_of(FaultRecord::none)) {
      throw BodyError(
          body, first_unchecked_ + static_cast<Index>(pass) / FaultRecord::passes_per_step + 1,
          static_cast<Index>(pass) % 2 == 0 ? non_finite_cause
                                            : "moved too far for the pair force to follow");
    }
  }

  Run<Exec, T> run_;
  Triples<T> accelerations_;
  bool uses_velocities_;
  bool needs_finite_bodies_;
  Triples<T> foreseen_velocities_;  ///< At the end of a drift, to first order.
  MotionLimits<T> limits_;
  FaultRecord faults_;
  OwedKick owed_;
  Index first_unchecked_ = 0;
  Index unchecked_steps_ = 0;
  Index evaluations_ = 0;
};

}  // namespace korral::particles::detail
