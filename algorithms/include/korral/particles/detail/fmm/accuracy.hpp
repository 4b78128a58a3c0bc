// Turns a tolerance into the FMM's settings, and measures the error that they gave.
#pragma once

#include <korral/core/loops.hpp>
#include <korral/particles/detail/checks.hpp>
#include <korral/particles/detail/direct_sum.hpp>

namespace korral::particles::detail {

struct FmmPlan {
  int degree;
  std::uint32_t leaf_bodies;
  double pair_error;  ///< What the opening rule allows one pair of cells.
};

/// The settings that reach about a third of `tolerance` soonest, on star clusters, uniform cubes
/// and random charges. Softened expansions have more terms, so a lower degree pays.
inline FmmPlan plan_for(double tolerance, bool is_softened) {
  constexpr std::uint32_t leaf_bodies = 64;
  // A tighter tolerance brings more pairs of cells near their limit, so each is allowed less.
  if (tolerance >= 5e-5)
    return {is_softened ? 6 : 7, leaf_bodies, (is_softened ? 1 : 2) * tolerance};
  if (tolerance >= 5e-6) return {9, leaf_bodies, 2 * tolerance};
  if (tolerance >= 5e-7) return {is_softened ? 10 : 11, leaf_bodies, tolerance};
  return {12, leaf_bodies, tolerance / 5};
}

template <class T>
void require_tolerance_for(double tolerance) {
  if (tolerance < least_tolerance<T>) {
    fail("korral::particles::accelerations", "the tolerance is ", tolerance,
         ", but float reaches only ", least_tolerance<T>, "; use double");
  }
}

template <class T>
struct ErrorSample {
  static constexpr int size = 128;

  T positions[3 * size];
  T found[3 * size];
  T exact[3 * size];
};

/// The root-mean-square error of some of the stored accelerations, over their root-mean-square
/// size. Fences `exec`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS double sampled_error(Exec const& exec, ForceProblem<T> const& problem,
                                          Scratch<Exec> scratch) {
  std::string const name = "korral::particles::fmm::sample";
  constexpr int size = ErrorSample<T>::size;
  auto* const sample = scratch.template take<ErrorSample<T>>(exec, 1);
  Triples<T> const positions = packed_triples(sample->positions, size);
  Triples<T> const found = packed_triples(sample->found, size);
  korral::parallel_for(
      name, exec, 0, size, KOKKOS_LAMBDA(Index k) {
        // Steps of the golden ratio don't fall in with the rows of a lattice.
        auto const turn = static_cast<std::uint32_t>((k + 1) * 0x9e3779b9);
        Index const i = turn * problem.targets.size() >> 32;
        positions.set(k, problem.targets[i]);
        found.set(k, problem.fields.accelerations[i]);
      });
  Fields<T> const exact{packed_triples(sample->exact, size), {}};
  sum_directly(
      exec, ForceProblem<T>{problem.sources, positions.as_const(), false, exact, problem.options},
      scratch);
  ErrorSample<T> const sums = read_back(name, exec, sample);
  double error = 0;
  double magnitude = 0;
  for (int k = 0; k < 3 * size; ++k) {
    error = std::hypot(error, double{sums.found[k]} - sums.exact[k]);
    magnitude = std::hypot(magnitude, double{sums.exact[k]});
  }
  return error == 0 ? 0 : error / magnitude;
}

}  // namespace korral::particles::detail
