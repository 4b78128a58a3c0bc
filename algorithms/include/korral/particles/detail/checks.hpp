// Checks the options and the bodies of a force evaluation or a run.
#pragma once

#include <array>
#include <cmath>

#include <korral/core/transform_reduce.hpp>
#include <korral/particles/detail/force_problem.hpp>
#include <korral/particles/detail/periodic/images.hpp>
#include <korral/particles/detail/rules.hpp>

namespace korral::particles::detail {

/// Rounding keeps the FMM from any better.
template <class T>
inline constexpr double least_tolerance = sizeof(T) == 4 ? 1e-6 : 1e-10;

inline void check_force_options(std::string_view function, ForceOptions const& options) {
  if (!(options.softening >= 0) || std::isinf(options.softening)) {
    fail(function, "the softening is ", options.softening, ", but must be finite and not negative");
  }
  if (!std::isfinite(options.G)) fail(function, "G is ", options.G, ", but must be finite");
  if (!(options.theta >= 0 && options.theta <= 1))
    fail(function, "theta is ", options.theta, ", outside [0, 1]");
  if (!(options.tolerance >= least_tolerance<double> && options.tolerance <= 1e-2))
    fail(function, "the tolerance is ", options.tolerance, ", outside [1e-10, 1e-2]");
  check_box(function, options.box);
}

template <class Exec, class Positions, class Masses>
Sources<typename Positions::non_const_value_type> checked_sources(std::string_view function,
                                                                  Positions const& positions,
                                                                  Masses const& masses) {
  auto const where = triples<Exec>(function, "positions", positions).as_const();
  auto const weights = strided<Exec>(masses).as_const();
  require_size(function, "masses", weights.size, where.size());
  return {where, weights};
}

/// Throws for the first body with a number that isn't finite, a negative softening, or a negative
/// mass unless they `are_signed`. All but the positions may be empty. Returns whether any mass is
/// negative. Fences `exec`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS bool require_valid_bodies(std::string_view function, char const* noun,
                                               Exec const& exec, Sources<T> const& bodies,
                                               Triples<T const> const& velocities,
                                               Scratch<Exec> scratch, bool are_signed = false) {
  std::string const label = "korral::particles::bodies::check";
  constexpr std::array faults{"a position that is not finite", "a velocity that is not finite",
                              "a mass that is not finite", "a negative mass",
                              "a softening that is negative or not finite"};
  constexpr Index kinds = 5;
  Index const only_signs = kinds * bodies.positions.size();
  Index const first = korral::transform_reduce(
      label, exec, 0, bodies.positions.size(), only_signs + 1, Min{},
      KOKKOS_LAMBDA(Index i) {
        T const mass = bodies.masses.size != 0 ? bodies.masses[i] : 0;
        T const softening = bodies.softenings.size != 0 ? bodies.softenings[i] : 0;
        if (!is_finite(bodies.positions[i])) return kinds * i;
        if (velocities.size() != 0 && !is_finite(velocities[i])) return kinds * i + 1;
        if (!Kokkos::isfinite(mass)) return kinds * i + 2;
        if (mass < 0 && !are_signed) return kinds * i + 3;
        if (!Kokkos::isfinite(softening) || softening < 0) return kinds * i + 4;
        return only_signs + (mass < 0 ? 0 : 1);
      },
      scratch);
  if (first < only_signs)
    fail(function, noun, " ", first / kinds, " has ", faults.at(first % kinds));
  return first == only_signs;
}

inline void require_one_softening(std::string_view function, ForceOptions const& options) {
  if (options.softening == 0) return;
  fail(function, "the bodies have their own softenings, so the options' must be 0, but is ",
       options.softening);
}

}  // namespace korral::particles::detail
