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
    for (Index j = 0; j < problem.sources.masses.size; ++j) {
      if (problem.at_sources && j == i) continue;
      sum.add(static_cast<Vector3<double>>(problem.sources.positions[j]),
              problem.sources.masses[j]);
    }
    problem.store(i, sum.field);
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_directly(Exec const& exec, ForceProblem<T> const& problem,
                                       Scratch<Exec> scratch) {
  auto const sources = problem.sources;
  Units<T> const* const units = choose_units(exec, problem, scratch);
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
