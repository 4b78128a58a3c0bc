// Gravity by an adaptive fast multipole method, in time N. Cells far enough apart interact through
// Taylor expansions about both, and the rest body by body. Greengard and Rokhlin, "A fast algorithm
// for particle simulations", 1987.
#pragma once

#include <korral/particles/detail/fmm/accuracy.hpp>
#include <korral/particles/detail/fmm/downward_pass.hpp>
#include <korral/particles/detail/fmm/far_cells.hpp>
#include <korral/particles/detail/fmm/near_field.hpp>
#include <korral/particles/detail/fmm/opening.hpp>
#include <korral/particles/detail/tree_sum.hpp>

namespace korral::particles::detail {

/// The expansions of a crowd that is too small for the units would overflow.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void require_wide_enough_cells(Exec const& exec, SortedBodies<T> const& tree,
                                                    double softening, Scratch<Exec> scratch) {
  constexpr bool is_float = sizeof(T) == 4;
  constexpr double least_share = is_float ? 1e-12 : 1e-80;
  TargetCell<T> const* const cells = tree.cells;
  T const none = Kokkos::Experimental::infinity_v<T>;
  T const narrowest = korral::transform_reduce(
      "korral::particles::fmm::check", exec, 0, tree.levels.back(), none, Min{},
      KOKKOS_LAMBDA(Index c) { return cells[c].links.child != 0 ? cells[c].radius : none; },
      scratch);
  if (narrowest + softening < least_share * (1 << Units<T>::length_exponent)) {
    fail("korral::particles::accelerations", "the FMM can't resolve a crowd of bodies within ",
         least_share, " of the largest coordinate; use ", is_float ? "double, " : "",
         "softening or the tree, or drop the far outliers");
  }
}

template <class Exec, class T>
void sum_by_plan(Exec const& exec, ForceProblem<T> const& problem, FmmPlan const& plan,
                 Scratch<Exec> scratch) {
  std::string const name = "korral::particles::fmm";
  Units<T> const* const device_units = choose_units(exec, problem, scratch);
  auto const sources = sort_bodies(exec, problem.sources, device_units, plan.leaf_bodies, scratch);
  auto const targets = problem.at_sources ? sources
                                          : sort_bodies(exec, Sources<T>{problem.targets, {}},
                                                        device_units, plan.leaf_bodies, scratch);
  Units<T> const units = read_back(name, exec, device_units);
  double const softening = problem.options.softening * units.length;
  require_wide_enough_cells(exec, sources, softening, scratch);
  TreePair<T> const trees{targets.cells,
                          weigh_cells(exec, sources, plan.degree, scratch),
                          targets.bodies,
                          sources.bodies,
                          static_cast<T>(softening * softening),
                          plan.leaf_bodies,
                          problem.at_sources};
  estimate_fields(exec, targets, trees);
  auto const* const lists =
      walk_dual_trees(name + "::walk", exec, targets.levels,
                      OpeningRule<T>{trees, plan.degree, static_cast<T>(plan.pair_error)}, scratch);

  Terms const terms{plan.degree, softening == 0 ? 2 : plan.degree + 1};
  Index const cells = targets.levels.back();
  T const* const multipoles = expand_sources(exec, sources.levels, trees, terms, scratch);
  T* const locals = sum_far_cells(exec, cells, trees, terms, lists, multipoles, scratch);
  auto* const far_fields = scratch.template take<Packed<T, 4>>(exec, problem.targets.size());
  for (std::size_t level = 0; level + 1 < targets.levels.size(); ++level) {
    for_each_lane_group<T>(name + "::locals", exec, targets.levels[level],
                           targets.levels[level + 1],
                           PassDown<T>{trees, terms, lists, multipoles, locals, far_fields});
  }
  with_gravity(problem, [&]<class Pair>(Pair) {
    for_each_lane_group<T>(
        name + "::near_field", exec, 0, cells,
        SumNearField<T, Pair>{trees, lists, far_fields, targets.order, units, problem});
  });
}

template <class Exec, class T>
void sum_by_fmm(Exec const& exec, ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  double const tolerance = problem.options.tolerance;
  require_tolerance_for<T>(tolerance);
  require_tree_input(exec, problem, scratch);
  // With so few on either side, a direct sum is both faster and exact.
  constexpr Index few = 512;
  if (std::min(problem.sources.masses.size, problem.targets.size()) <= few)
    return sum_directly(exec, problem, scratch);

  // The opening rule relies on a rough field, which is too strong where forces cancel by design, as
  // in a crystal. So the error is measured, and the sum is repeated if it is too large.
  double const enough = std::max(0.7 * tolerance, 30.0 * std::numeric_limits<T>::epsilon());
  double const tightest = std::max(1e-4 * tolerance, least_tolerance<T> / 10);
  double last_error = HUGE_VAL;
  for (double aim = tolerance;;) {
    sum_by_plan(exec, problem, plan_for(aim, problem.options.softening > 0), scratch);
    double const error = sampled_error(exec, problem, scratch);
    bool const is_improving = error < 0.7 * last_error;  // Or else it is rounding.
    if (error <= enough || !is_improving || aim <= tightest) return;
    aim = std::max(aim * tolerance / (4 * error), tightest);
    last_error = error;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): `prefix` is a keyword or nothing
#define KORRAL_IMPL_FMM_SUM(prefix, T)                                                   \
  prefix template void sum_by_fmm(DefaultExecutionSpace const&, ForceProblem<T> const&,  \
                                  Scratch<DefaultExecutionSpace>);                       \
  prefix template void sum_by_plan(DefaultExecutionSpace const&, ForceProblem<T> const&, \
                                   FmmPlan const&, Scratch<DefaultExecutionSpace>)
// NOLINTEND(bugprone-macro-parentheses)

KORRAL_IMPL_FMM_SUM(extern, float);
KORRAL_IMPL_FMM_SUM(extern, double);

}  // namespace korral::particles::detail
