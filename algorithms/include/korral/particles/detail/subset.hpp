// Picks out some of a problem's targets as a problem of their own.
#pragma once

#include <functional>

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/loops.hpp>
#include <korral/particles/detail/force_problem.hpp>

namespace korral::particles::detail {

/// Targets by their numbers. Without `numbers`, the first `count`.
struct TargetList {
  Index count;
  Index const* numbers = nullptr;

  KOKKOS_FUNCTION Index operator[](Index k) const { return numbers != nullptr ? numbers[k] : k; }
};

/// Fences `exec` for a subset.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS TargetList wanted_targets(Exec const& exec, ForceProblem<T> const& problem,
                                               Scratch<Exec>& scratch) {
  if (!problem.is_subset) return {problem.targets.size()};
  std::uint8_t const* const is_active = problem.is_active;
  auto* const numbers = scratch.template take<Index>(exec, problem.targets.size());
  Index const count = select_indices(
      "korral::particles::subset::select", exec, problem.targets.size(),
      KOKKOS_LAMBDA(Index i) { return is_active[i] != 0; },
      KOKKOS_LAMBDA(Index i, Index place) { numbers[place] = i; }, scratch);
  return {count, numbers};
}

/// A problem for other targets, whose positions and softenings are still to be filled in.
template <class T>
struct SeparateTargets {
  Triples<T> positions;
  Strided<T> softenings;
  ForceProblem<T> problem;
};

template <class Exec, class T>
SeparateTargets<T> take_targets(Exec const& exec, ForceProblem<T> const& whole, Index count,
                                Scratch<Exec>& scratch) {
  T* const numbers = scratch.template take<T>(exec, 8 * count);
  auto const column = [&](Index c) { return Strided<T>{numbers + c * count, count}; };
  Triples<T> const positions{column(0), column(1), column(2)};
  Fields<T> const fields{{column(4), column(5), column(6)},
                         whole.wants_potentials() ? column(7) : Strided<T>{}};
  return {
      positions,
      column(3),
      {whole.sources, positions.as_const(), false, fields, whole.options, column(3).as_const()}};
}

/// Solves a problem by sum(problem), which knows no subsets: their bodies become separate targets.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_for_wanted(
    Exec const& exec, ForceProblem<T> const& problem, TargetList const& wanted,
    std::type_identity_t<std::function<void(ForceProblem<T> const&)>> const& sum,
    Scratch<Exec> scratch) {
  // As a separate target, a body would get its own softened potential.
  bool const is_softened = problem.options.softening > 0 || problem.has_own_softenings();
  if (wanted.count == problem.targets.size() || (problem.wants_potentials() && is_softened))
    return sum(problem);
  std::string const name = "korral::particles::subset::copy";
  Index const count = wanted.count;
  SeparateTargets<T> const some = take_targets(exec, problem, count, scratch);
  korral::parallel_for(
      name, exec, 0, count, KOKKOS_LAMBDA(Index k) {
        some.positions.set(k, problem.targets[wanted[k]]);
        some.softenings[k] = problem.softening_of_target(wanted[k]);
      });
  sum(some.problem);
  korral::parallel_for(
      name, exec, 0, count,
      KOKKOS_LAMBDA(Index k) { problem.store_result(wanted[k], some.problem.stored(k)); });
}

}  // namespace korral::particles::detail
