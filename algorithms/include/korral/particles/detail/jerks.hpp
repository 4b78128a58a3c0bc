// Accelerations with their rates of change, which the Hermite scheme needs. All is in double.
#pragma once

#include <korral/core/all_pairs.hpp>
#include <korral/particles/detail/motion.hpp>

namespace korral::particles::detail {

struct Phase {
  Vector3<double> x;
  Vector3<double> v;
  double mass;
};

struct AccelerationAndJerk {
  Vector3<double> a;
  Vector3<double> jerk;
  double noise;  ///< About the rounding error of `a`.
};

/// A target is (x, v, ε²) and a source (x, v, m). The terms are a, the jerk, and the size of a.
struct GravityAndJerk {
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Real, 7> operator()(
      Kokkos::Array<Real, 7> const& target, Kokkos::Array<Real, 7> const& source) const {
    Vector3<Real> const d{source[0] - target[0], source[1] - target[1], source[2] - target[2]};
    Vector3<Real> const v{source[3] - target[3], source[4] - target[4], source[5] - target[5]};
    Real const square = dot(d, d) + target[6];
    Real const inverse = korral::select(Real(0.0) < square, fast_rsqrt(square), Real(0.0));
    Vector3<Real> const unit = d * inverse;
    Real const pull = source[6] * inverse * inverse;
    Vector3<Real> const jerk = (v - unit * (Real(3.0) * dot(unit, v))) * (pull * inverse);
    return {pull * unit.x, pull * unit.y, pull * unit.z, jerk.x, jerk.y, jerk.z, pull};
  }
};

struct JerkProblem {
  Index targets;
  Phase const* target;
  Index sources;
  Phase const* source;
  AccelerationAndJerk* result;
  bool adds;  ///< To what `result` holds.
};

template <class Exec>
KORRAL_HOLDS_LAMBDAS void sum_jerks(Exec const& exec, JerkProblem const& problem,
                                    ForceOptions const& options, Scratch<Exec> scratch) {
  using Seven = Kokkos::Array<double, 7>;
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  double const G = options.G;
  double const softening = options.softening;
  all_pairs(
      "korral::particles::advance::jerks", exec, problem.targets, problem.sources,
      KOKKOS_LAMBDA(Index i) {
        Phase const& b = problem.target[i];
        return Seven{b.x.x, b.x.y, b.x.z, b.v.x, b.v.y, b.v.z, softening * softening};
      },
      KOKKOS_LAMBDA(Index j) {
        Phase const& b = problem.source[j];
        return Seven{b.x.x, b.x.y, b.x.z, b.v.x, b.v.y, b.v.z, G * b.mass};
      },
      GravityAndJerk{},
      KOKKOS_LAMBDA(Index i, Seven const& sum) {
        AccelerationAndJerk const before = problem.adds ? problem.result[i] : AccelerationAndJerk{};
        problem.result[i] = {before.a + Vector3<double>{sum[0], sum[1], sum[2]},
                             before.jerk + Vector3<double>{sum[3], sum[4], sum[5]},
                             before.noise + epsilon * Kokkos::abs(sum[6])};
      },
      {}, scratch);
}

extern template void sum_jerks(DefaultExecutionSpace const&, JerkProblem const&,
                               ForceOptions const&, Scratch<DefaultExecutionSpace>);

/// The field's jerk is a five-point difference along each body's line of flight, over part of `dt`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void add_external_jerks(Exec const& exec, Index count, Phase const* bodies,
                                             ExternalField<Exec, T> const& external, double time,
                                             double dt, AccelerationAndJerk* result,
                                             Scratch<Exec> scratch) {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  constexpr std::array weights{1.0 / 12, -8.0 / 12, 0.0, 8.0 / 12, -1.0 / 12};
  std::string const label = "korral::particles::advance::external_jerks";
  auto const points = take_triples<T>(exec, count, scratch);
  auto const accelerations = take_triples<T>(exec, count, scratch);
  double const spacing = dt / 8;
  for (int k = -2; k <= 2; ++k) {
    double const weight = weights.at(k + 2) / spacing;
    korral::parallel_for(
        label, exec, 0, count, KOKKOS_LAMBDA(Index i) {
          points.set(i, static_cast<Vector3<T>>(bodies[i].x + bodies[i].v * (k * spacing)));
        });
    external(exec, points.as_const(), time + k * spacing, accelerations);
    korral::parallel_for(
        label, exec, 0, count, KOKKOS_LAMBDA(Index i) {
          auto const pull = static_cast<Vector3<double>>(accelerations[i]);
          result[i].jerk = result[i].jerk + pull * weight;
          if (k != 0) return;
          result[i].a = result[i].a + pull;
          result[i].noise += epsilon * Kokkos::sqrt(dot(pull, pull));
        });
  }
}

}  // namespace korral::particles::detail
