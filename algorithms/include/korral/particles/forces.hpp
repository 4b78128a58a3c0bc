// Gravity, by direct summation, a tree or the FMM. Triples are N×3 Views or `Coordinates{x, y, z}`.
// A body of mass 0 feels the others and pulls on none. Results repeat bit for bit on one device and
// thread count.
//
// In open space the direct sum doesn't fence, and doesn't check the bodies. All else fences `exec`,
// and throws for a number that isn't finite.
#pragma once

#include <korral/particles/detail/solve.hpp>

namespace korral::particles::detail {

/// Stands for an argument that wasn't given.
struct Omitted {};

template <class Exec, class Positions, class Masses, class Targets, class Accelerations,
          class Potentials>
ForceProblem<typename Positions::non_const_value_type> checked_problem(
    Positions const& positions, Masses const& masses, Targets const& targets,
    Accelerations const& accelerations, Potentials const& potentials, ForceOptions const& options) {
  using T = typename Positions::non_const_value_type;
  char const* const name = "korral::particles::accelerations";
  check_force_options(name, options);
  auto const sources = checked_sources<Exec>(name, positions, masses);
  ForceProblem<T> problem{sources,
                          sources.positions,
                          std::is_same_v<Targets, Omitted>,
                          {writable_triples<Exec>(name, "accelerations", accelerations), {}},
                          options};
  if constexpr (!std::is_same_v<Targets, Omitted>) {
    problem.targets = triples<Exec>(name, "targets", targets).as_const();
  }
  require_size(name, "accelerations", problem.fields.accelerations.size(), problem.targets.size());
  if constexpr (!std::is_same_v<Potentials, Omitted>) {
    problem.fields.potentials = writable<Exec>(potentials);
    require_size(name, "potentials", problem.fields.potentials.size, problem.targets.size());
  }
  return problem;
}

}  // namespace korral::particles::detail

namespace korral::particles {

/// aᵢ = G Σⱼ mⱼ d / (|d|² + ε²)^(3/2), where d = xⱼ - xᵢ. A pair at distance 0 exerts no force.
template <class Exec, class Positions, class Masses, class Accelerations>
void accelerations(Exec const& exec, Positions const& positions, Masses const& masses,
                   Accelerations const& result, ForceOptions const& options = {},
                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::ForceArrays<Exec, Positions, Masses, Positions, Accelerations>>) {
    detail::solve(exec,
                  detail::checked_problem<Exec>(positions, masses, detail::Omitted{}, result,
                                                detail::Omitted{}, options),
                  workspace);
  }
}

/// Also writes φᵢ = -G Σⱼ mⱼ / sqrt(|d|² + ε²) over j != i. At ε = 0, a pair at distance 0 adds
/// nothing.
template <class Exec, class Positions, class Masses, class Accelerations, class Potentials>
  requires Kokkos::is_view_v<Potentials>
void accelerations(Exec const& exec, Positions const& positions, Masses const& masses,
                   Accelerations const& result, Potentials const& potentials,
                   ForceOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::ForceArrays<Exec, Positions, Masses, Positions,
                                                    Accelerations, Potentials>>) {
    detail::solve(exec,
                  detail::checked_problem<Exec>(positions, masses, detail::Omitted{}, result,
                                                potentials, options),
                  workspace);
  }
}

/// The accelerations that all the bodies give at other points.
template <class Exec, class Positions, class Masses, class Targets, class Accelerations>
void accelerations_at(Exec const& exec, Positions const& positions, Masses const& masses,
                      Targets const& targets, Accelerations const& result,
                      ForceOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<
                    detail::ForceArrays<Exec, Positions, Masses, Targets, Accelerations>>) {
    detail::solve(exec,
                  detail::checked_problem<Exec>(positions, masses, targets, result,
                                                detail::Omitted{}, options),
                  workspace);
  }
}

/// And the potentials there.
template <class Exec, class Positions, class Masses, class Targets, class Accelerations,
          class Potentials>
  requires Kokkos::is_view_v<Potentials>
void accelerations_at(Exec const& exec, Positions const& positions, Masses const& masses,
                      Targets const& targets, Accelerations const& result,
                      Potentials const& potentials, ForceOptions const& options = {},
                      OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::ForceArrays<Exec, Positions, Masses, Targets, Accelerations,
                                                    Potentials>>) {
    detail::solve(
        exec,
        detail::checked_problem<Exec>(positions, masses, targets, result, potentials, options),
        workspace);
  }
}

KORRAL_IMPL_USAGE(accelerations,
                  "accelerations(exec, positions, masses, result[, potentials][, options])");
KORRAL_IMPL_USAGE_WITH(accelerations,
                       "accelerations(exec, positions, masses, result[, potentials][, options])",
                       detail::Anything, detail::Anything, detail::Anything, ForceOptions const&);

KORRAL_IMPL_USAGE(
    accelerations_at,
    "accelerations_at(exec, positions, masses, targets, result[, potentials][, options])");

}  // namespace korral::particles
