// The Hermite scheme: predict from the acceleration and the jerk, evaluate both there, and correct.
// All bodies share each substep, whose length is the least that Aarseth's criterion gives any. Each
// step starts afresh and first tries its whole length, so positions and velocities are all its
// state. Makino and Aarseth, "On a Hermite integrator with Ahmad-Cohen scheme for gravitational
// many-body problems", 1992.
#pragma once

#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/particles/detail/force_terms.hpp>

namespace korral::particles::detail {

/// The score is how many times as long a body could have had the substep, or negative if the body
/// isn't finite.
using StepRatio = BodyScore;

inline constexpr double hermite_growth = 2;

KOKKOS_INLINE_FUNCTION double aarseth_ratio(AccelerationAndJerk const& start,
                                            AccelerationAndJerk const& end, double h, double eta) {
  auto const size = [](Vector3<double> const& v) { return Kokkos::sqrt(dot(v, v)); };
  // The derivatives of the acceleration at the end, each times as many factors of h.
  Vector3<double> const third = (start.a - end.a) * 12 + (start.jerk + end.jerk) * (6 * h);
  double const d1 = size(end.jerk * h);
  double const d2 = size((end.a - start.a) * 6 - (start.jerk * 4 + end.jerk * 2) * h + third);
  double const d3 = size(third);
  // Rounding looks alike at any length of step, and would shrink it for ever.
  if (d2 + d3 <= 1000 * (start.noise + end.noise)) return hermite_growth;
  return Kokkos::sqrt(eta * (size(end.a) * d2 + d1 * d1) / (d1 * d3 + d2 * d2));
}

template <class Exec, class T>
class Hermite {
 public:
  explicit Hermite(Run<Exec, T> const& run)
      : run_(run),
        phases_(take_double_buffer<Phase>(run.exec, run.bodies.size(), run.scratch)),
        accelerations_(
            take_double_buffer<AccelerationAndJerk>(run.exec, run.bodies.size(), run.scratch)) {}

  Index evaluations() const { return evaluations_; }

  /// Takes the run from `step` steps to one more.
  void take_step(Index step) {
    double const dt = run_.options.dt;
    double const time = run_.options.time_at(step);
    load();
    evaluate(phases_.current, accelerations_.current, time, dt);
    // These are shares of the step.
    for (double done = 0, share = 1; done < 1;) {
      bool const is_last = share >= 1 - done;
      if (is_last) share = 1 - done;
      StepRatio const ratio =
          run_.system.lowest(try_substep(time + (done + share) * dt, share * dt));
      if (ratio.score < 0) throw BodyError(ratio.body, step + 1, non_finite_cause);
      bool const accepted = run_.options.eta == 0 || ratio.score >= 1 / hermite_growth;
      if (accepted) {
        done = is_last ? 1 : done + share;
        phases_.flip();
        accelerations_.flip();
      }
      share *= std::max(ratio.score, 1e-3);
      if (done < 1 && share < std::numeric_limits<double>::epsilon()) {
        throw BodyError(ratio.body, step + 1, collision_cause);
      }
      // An external field's jerk was a difference over the step that proved too long.
      if (!accepted && run_.external)
        evaluate(phases_.current, accelerations_.current, time + done * dt, share * dt);
    }
    store();
  }

  // These are public because a GPU compiler allows kernels only in public functions.

  KORRAL_HOLDS_LAMBDAS void load() const {
    auto const bodies = run_.bodies;
    Phase* const now = phases_.current;
    korral::parallel_for(
        "korral::particles::advance::load", run_.exec, 0, bodies.size(), KOKKOS_LAMBDA(Index i) {
          now[i] = {static_cast<Vector3<double>>(bodies.positions[i]),
                    static_cast<Vector3<double>>(bodies.velocities[i]), bodies.masses[i]};
        });
  }

  KORRAL_HOLDS_LAMBDAS void store() const {
    auto const bodies = run_.bodies;
    Phase const* const now = phases_.current;
    korral::parallel_for(
        "korral::particles::advance::store", run_.exec, 0, bodies.size(), KOKKOS_LAMBDA(Index i) {
          bodies.positions.set(i, static_cast<Vector3<T>>(now[i].x));
          bodies.velocities.set(i, static_cast<Vector3<T>>(now[i].v));
        });
  }

  /// Leaves its result in the spare arrays.
  KORRAL_HOLDS_LAMBDAS StepRatio try_substep(double end_time, double h) {
    auto const phases = phases_;
    auto const accelerations = accelerations_;
    double const eta = run_.options.eta;
    korral::parallel_for(
        "korral::particles::advance::predict", run_.exec, 0, run_.bodies.size(),
        KOKKOS_LAMBDA(Index i) {
          Phase const& now = phases.current[i];
          AccelerationAndJerk const& start = accelerations.current[i];
          phases.spare[i] = {now.x + (now.v + (start.a + start.jerk * (h / 3)) * (h / 2)) * h,
                             now.v + (start.a + start.jerk * (h / 2)) * h, now.mass};
        });
    evaluate(phases.spare, accelerations.spare, end_time, h);
    return korral::transform_reduce(
        "korral::particles::advance::correct", run_.exec, 0, run_.bodies.size(),
        StepRatio{hermite_growth, 0}, Min{},
        KOKKOS_LAMBDA(Index i) {
          Phase const& now = phases.current[i];
          Phase& next = phases.spare[i];
          AccelerationAndJerk const& start = accelerations.current[i];
          AccelerationAndJerk const& end = accelerations.spare[i];
          // The body that went wrong first is the one whose prediction did.
          if (!is_finite(next.x) || !is_finite(next.v)) return StepRatio{-2, i};
          next.v = now.v + (start.a + end.a + (start.jerk - end.jerk) * (h / 6)) * (h / 2);
          next.x = now.x + (now.v + next.v + (start.a - end.a) * (h / 6)) * (h / 2);
          bool const is_sound = is_finite(static_cast<Vector3<T>>(next.x)) &&
                                is_finite(static_cast<Vector3<T>>(next.v));
          return StepRatio{
              is_sound ? Kokkos::fmin(aarseth_ratio(start, end, h, eta), double{hermite_growth})
                       : -1,
              i};
        },
        run_.scratch);
  }

 private:
  void evaluate(Phase const* at, AccelerationAndJerk* result, double time, double h) {
    Index const count = run_.bodies.size();
    run_.system.find_jerks(run_.exec, {count, at, count, at, result, false}, run_.options.forces,
                           run_.scratch);
    if (run_.external)
      add_external_jerks(run_.exec, run_.bodies.size(), at, run_.external, time, h, result,
                         run_.scratch);
    ++evaluations_;
  }

  Run<Exec, T> run_;
  DoubleBuffer<Phase> phases_;
  DoubleBuffer<AccelerationAndJerk> accelerations_;
  Index evaluations_ = 0;
};

}  // namespace korral::particles::detail
