// Measures an N-body system's energy, momenta, temperature and pressure.
#pragma once

#include <korral/particles/force.hpp>

namespace korral::particles {

/// What a system conserves, summed in double. An external field has no part in it.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;
  Vector3<double> momentum;
  Vector3<double> angular_momentum;  ///< About the origin.
  double virial = 0;                 ///< Σ r · F over the pairs of the pair forces.
  Index bodies = 0;

  double energy() const { return kinetic_energy + potential_energy; }
  /// 2K/|W|, which is 1 in equilibrium. It is 0 without potential energy.
  double virial_ratio() const {
    return potential_energy == 0 ? 0 : 2 * kinetic_energy / std::abs(potential_energy);
  }

  /// With Boltzmann's constant 1, and without the degrees of freedom of the centre of mass.
  double temperature(int dimensions = 3) const {
    return bodies < 2 ? 0 : 2 * kinetic_energy / static_cast<double>(dimensions * (bodies - 1));
  }
  double pressure(double volume, int dimensions = 3) const {
    return (2 * kinetic_energy + virial) / (dimensions * volume);
  }

  friend KOKKOS_FUNCTION Diagnostics operator+(Diagnostics const& a, Diagnostics const& b) {
    return {a.kinetic_energy + b.kinetic_energy,
            a.potential_energy + b.potential_energy,
            a.momentum + b.momentum,
            a.angular_momentum + b.angular_momentum,
            a.virial + b.virial,
            a.bodies + b.bodies};
  }
};

}  // namespace korral::particles

namespace korral::particles::detail {

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Diagnostics diagnose(Exec const& exec, Evaluation<T> wanted,
                                          ForceSum<Exec, T> const& force,
                                          WholeSystem<Exec, T> const& system,
                                          Scratch<Exec> scratch) {
  Index const count = wanted.size();
  require_fitting_bodies("korral::particles::diagnostics", exec, force, wanted.bodies.masses,
                         scratch);
  wanted.fields = {take_triples<T>(exec, count, scratch),
                   {scratch.template take<T>(exec, count), count}};
  wanted.virials = {scratch.template take<T>(exec, count), count};
  wanted.has_energies = true;
  sum_terms(exec, force, wanted, system, scratch);
  return korral::transform_reduce(
      "korral::particles::diagnostics::sum", exec, 0, count,
      KOKKOS_LAMBDA(Index i) {
        double const mass = wanted.bodies.masses[i];
        auto const x = static_cast<Vector3<double>>(wanted.bodies.positions[i]);
        auto const v = static_cast<Vector3<double>>(wanted.velocities[i]);
        Vector3<double> const turning{x.y * v.z - x.z * v.y, x.z * v.x - x.x * v.z,
                                      x.x * v.y - x.y * v.x};
        return Diagnostics{mass * dot(v, v) / 2,
                           mass * wanted.fields.potentials[i] / 2,
                           v * mass,
                           turning * mass,
                           wanted.virials[i],
                           1};
      },
      scratch);
}

#define KORRAL_IMPL_DIAGNOSE(T)                                                               \
  template Diagnostics diagnose(                                                              \
      DefaultExecutionSpace const&, Evaluation<T>, ForceSum<DefaultExecutionSpace, T> const&, \
      WholeSystem<DefaultExecutionSpace, T> const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_DIAGNOSE(float);
extern KORRAL_IMPL_DIAGNOSE(double);

template <class Exec, class Positions, class Velocities, class Masses, class T>
Diagnostics diagnose_views(Exec const& exec, Positions const& positions,
                           Velocities const& velocities, Masses const& masses,
                           ForceSum<Exec, T> const& force, double time,
                           WholeSystem<Exec, T> const& system, Scratch<Exec> scratch) {
  return diagnose(exec,
                  checked_evaluation<Exec, T>("korral::particles::diagnostics", positions,
                                              velocities, masses, time),
                  force, system, scratch);
}

template <class Exec, class Positions>
auto checked_gravity(ForceOptions const& options) {
  check_force_options("korral::particles::diagnostics", options);
  return ForceSum<Exec, ElementOf<Positions>>{{gravity_term<Exec, ElementOf<Positions>>(options)}};
}

}  // namespace korral::particles::detail

namespace korral::particles {

/// Costs one force evaluation, by the method of `options`. Fences `exec`.
template <class Exec, class Positions, class Velocities, class Masses>
Diagnostics diagnostics(Exec const& exec, Positions const& positions, Velocities const& velocities,
                        Masses const& masses, ForceOptions const& options = {},
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::MovingBodies<Exec, Positions, Velocities, Masses>>) {
    return detail::diagnose_views(exec, positions, velocities, masses,
                                  detail::checked_gravity<Exec, Positions>(options), 0, {},
                                  workspace);
  } else {
    return {};
  }
}

/// The same under `force`, at `time`.
template <class Exec, class Positions, class Velocities, class Masses, class T>
Diagnostics diagnostics(Exec const& exec, Positions const& positions, Velocities const& velocities,
                        Masses const& masses, Force<T, Exec> const& force, double time = 0,
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::MovingBodies<Exec, Positions, Velocities, Masses>,
                                detail::HasPrecisionOfForce<Positions, T>>) {
    return detail::diagnose_views(exec, positions, velocities, masses, force.impl_sum(), time, {},
                                  workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(diagnostics, "diagnostics(exec, positions, velocities, masses[, options])");

}  // namespace korral::particles
