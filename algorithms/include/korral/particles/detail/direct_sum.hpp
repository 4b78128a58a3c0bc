// Gravity by direct summation, on all_pairs.
#pragma once

#include <korral/core/all_pairs.hpp>
#include <korral/particles/detail/gravity.hpp>

namespace korral::particles::detail {

template <class T>
struct StoreDirectSum {
  ForceProblem<T> problem;
  Units<T> const* units;

  template <std::size_t N>
  KOKKOS_FUNCTION void operator()(Index i, Kokkos::Array<T, N> const& terms) const {
    if (widened(terms).is_finite()) return problem.store(i, units->unscaled(widened(terms)));
    GuardedSum sum{static_cast<Vector3<double>>(problem.targets[i]), problem.options.softening};
    auto const softenings = problem.sources.softenings;
    for (Index j = 0; j < problem.sources.masses.size; ++j) {
      if (problem.at_sources && j == i) continue;
      sum.add(static_cast<Vector3<double>>(problem.sources.positions[j]), problem.sources.masses[j],
              spline_support *
                  Max{}(problem.softening_of_target(i), softenings.size != 0 ? softenings[j] : 0));
    }
    problem.store(i, sum.field);
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_splines_directly(Exec const& exec, ForceProblem<T> const& problem,
                                               Units<T> const* units, Scratch<Exec> scratch) {
  auto const sources = problem.sources;
  all_pairs(
      "korral::particles::accelerations::pairs", exec, problem.targets.size(), sources.masses.size,
      KOKKOS_LAMBDA(Index i) {
        Vector3<T> const p = problem.targets[i] * units->length;
        return Kokkos::Array<T, 4>{p.x, p.y, p.z,
                                   inverse_support(problem.softening_of_target(i) * units->length)};
      },
      KOKKOS_LAMBDA(Index j) {
        Vector3<T> const p = sources.positions[j] * units->length;
        return Kokkos::Array<T, 5>{p.x, p.y, p.z, sources.masses[j] * units->mass,
                                   inverse_support(sources.softenings[j] * units->length)};
      },
      SplineGravity{}, StoreDirectSum<T>{problem, units}, {.skip_diagonal = problem.at_sources},
      scratch);
}

/// It leaves out the images of any box, and works out all the targets of a subset.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_directly(Exec const& exec, ForceProblem<T> const& problem,
                                       Scratch<Exec> scratch) {
  auto const sources = problem.sources;
  Units<T> const* const units = choose_units(exec, problem, scratch);
  if (sources.softenings.size != 0) return sum_splines_directly(exec, problem, units, scratch);
  LoadTarget<T> const target{problem.targets, units, problem.options.softening};
  auto const source = KOKKOS_LAMBDA(Index j) {
    Vector3<T> const p = sources.positions[j] * units->length;
    return Kokkos::Array<T, 4>{p.x, p.y, p.z, sources.masses[j] * units->mass};
  };
  with_gravity(problem, [&](auto const& pair) {
    all_pairs("korral::particles::accelerations::pairs", exec, problem.targets.size(),
              sources.masses.size, target, source, pair, StoreDirectSum<T>{problem, units},
              {.skip_diagonal = problem.at_sources}, scratch);
  });
}

extern template void sum_directly(DefaultExecutionSpace const&, ForceProblem<float> const&,
                                  Scratch<DefaultExecutionSpace>);
extern template void sum_directly(DefaultExecutionSpace const&, ForceProblem<double> const&,
                                  Scratch<DefaultExecutionSpace>);

}  // namespace korral::particles::detail
