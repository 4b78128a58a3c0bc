// Turns a tolerance into the FMM's settings, and measures the error that they gave.
#pragma once

#include <korral/particles/detail/direct_parts.hpp>

namespace korral::particles::detail {

struct FmmPlan {
  int degree;
  double pair_error;  ///< What the opening rule allows one pair of cells.
};

/// The settings that reach about a third of `tolerance` soonest, on star clusters, uniform cubes
/// and random charges. Softened expansions have more terms, so a lower degree pays.
inline FmmPlan plan_for(double tolerance, ForceOptions const& options) {
  bool const is_softened = options.softening > 0;
  if (is_softened && tolerance >= 5e-6) {
    // The next degrees have too many terms to unroll, which makes them very slow on a GPU.
    return {6, tolerance * (is_periodic(options) ? 0.3 : tolerance >= 5e-5 ? 1 : 0.7)};
  }
  // A box's weak field brings so many pairs of bodies that a higher degree pays sooner.
  if (tolerance >= (is_periodic(options) ? 5e-4 : 5e-5)) return {7, 2 * tolerance};
  if (tolerance >= 5e-6) return {9, 2 * tolerance};
  // A tighter tolerance brings more pairs of cells near their limit, so each is allowed less.
  if (tolerance >= 5e-7) return {is_softened ? 10 : 11, tolerance};
  return {12, tolerance / 5};
}

/// The relative error that the options allow expansions. The tree's is about what its θ gives.
template <class T>
double tolerance_of(ForceOptions const& options) {
  if (options.method == Method::direct) return std::numeric_limits<T>::epsilon();
  if (options.method == Method::tree)
    return std::max(0.008 * std::pow(options.theta, 3), least_tolerance<T>);
  if (options.tolerance < least_tolerance<T>) {
    fail("korral::particles::accelerations", "the tolerance is ", options.tolerance,
         ", but float reaches only ", least_tolerance<T>, "; use double");
  }
  return options.tolerance;
}

template <class T>
struct SampledTarget {
  Vector3<T> position;
  T softening;
  Vector3<double> found;
  Vector3<double> known;
};

/// In a box each target costs as much as its near images.
inline Index sample_size(ForceOptions const& options) { return is_periodic(options) ? 18 : 128; }

/// Fences `exec`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::vector<SampledTarget<T>> draw_sample(Exec const& exec,
                                                               ForceProblem<T> const& problem,
                                                               TargetList const& wanted, Index size,
                                                               Scratch<Exec> scratch) {
  auto* const sample = scratch.template take<SampledTarget<T>>(exec, size);
  korral::parallel_for(
      "korral::particles::fmm::sample", exec, 0, size, KOKKOS_LAMBDA(Index k) {
        // Steps of the golden ratio don't fall in with the rows of a lattice.
        auto const turn = static_cast<std::uint32_t>((k + 1) * 0x9e3779b9);
        Index const i = wanted[turn * wanted.count >> 32];
        sample[k] = {problem.targets[i], problem.softening_of_target(i),
                     problem.stored(i).acceleration, problem.known_at(i).acceleration};
      });
  return download(exec, sample, size);
}

/// The root-mean-square size of all the accelerations that were found, in this unit. Fences `exec`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS double size_of_field(Exec const& exec, ForceProblem<T> const& problem,
                                          TargetList const& wanted, double unit,
                                          AddOverRanks const& add_over_ranks,
                                          Scratch<Exec> scratch) {
  Triples<T> const found = problem.fields.accelerations;
  std::vector sums{korral::transform_reduce(
                       "korral::particles::fmm::sample", exec, 0, wanted.count,
                       KOKKOS_LAMBDA(Index k) {
                         auto const pull = static_cast<Vector3<double>>(found[wanted[k]]) / unit;
                         return dot(pull, pull);
                       },
                       scratch),
                   static_cast<double>(wanted.count)};
  if (add_over_ranks) add_over_ranks(sums);
  return std::sqrt(sums[0] / sums[1]);
}

/// The root-mean-square error of the sample's accelerations, over the size of all. A sample would
/// put that too low, since it misses the close pairs. Fences `exec`.
template <class Exec, class T>
double sampled_error(Exec const& exec, ForceProblem<T> const& problem, TargetList const& wanted,
                     std::vector<SampledTarget<T>> const& sample,
                     AddOverRanks const& add_over_ranks, Scratch<Exec> scratch) {
  Index const size = std::ssize(sample);
  std::vector<T> numbers;
  for (auto const& [at, softening, found, known] : sample)
    numbers.insert(numbers.end(), {at.x, at.y, at.z, softening});
  T const* const rows = upload(exec, numbers, scratch);
  auto const column = [&](Index c) { return Strided<T const>{rows + c, size, 4}; };
  FieldSum* const sums = upload(exec, std::vector<FieldSum>(size), scratch);
  add_directly(exec,
               ForceProblem<T>{problem.sources,
                               {column(0), column(1), column(2)},
                               false,
                               {},
                               problem.options,
                               column(3)},
               sums, scratch);
  std::vector<double> pulls;
  for (auto const& [pull, potential] : download(exec, sums, size))
    pulls.insert(pulls.end(), {pull.x, pull.y, pull.z});
  if (add_over_ranks) add_over_ranks(pulls);
  double error = 0;
  for (Index k = 0; k < size; ++k) {
    auto const exact =
        sample[k].known + Vector3<double>{pulls[3 * k], pulls[3 * k + 1], pulls[3 * k + 2]};
    auto const off = sample[k].found - exact;
    error = std::hypot(error, std::hypot(off.x, off.y, off.z));
  }
  if (error == 0) return 0;
  return 1 / size_of_field(exec, problem, wanted, error / std::sqrt(size), add_over_ranks, scratch);
}

/// The opening rule relies on a rough field, which is too strong where forces cancel by design, as
/// in a crystal. So sum(plan) is repeated while measure() finds its error too large. A subset
/// trusts any `proven_aim`, which is otherwise set.
template <class T, class Sum, class Measure>
void meet_tolerance(ForceProblem<T> const& problem, double* proven_aim, Sum const& sum,
                    Measure const& measure) {
  if (problem.is_subset && proven_aim != nullptr && *proven_aim > 0)
    return sum(plan_for(*proven_aim, problem.options));
  double const tolerance = tolerance_of<T>(problem.options);
  double const enough = std::max(0.7 * tolerance, 30.0 * std::numeric_limits<T>::epsilon());
  double const tightest = std::max(1e-4 * tolerance, least_tolerance<T> / 10);
  double last_error = HUGE_VAL;
  for (double aim = tolerance;;) {
    sum(plan_for(aim, problem.options));
    if (proven_aim != nullptr) *proven_aim = aim;
    double const error = measure();
    bool const is_improving = error < 0.7 * last_error;  // Or else it is rounding.
    if (error <= enough || !is_improving || aim <= tightest) return;
    aim = std::max(aim * tolerance / (4 * error), tightest);
    last_error = error;
  }
}

}  // namespace korral::particles::detail
