// Measures an N-body system's energy, momentum and angular momentum.
#pragma once

#include <korral/particles/detail/whole_system.hpp>

namespace korral::particles {

/// What a system conserves, summed in double. An external field has no part in it.
struct Diagnostics {
  double kinetic_energy = 0;
  double potential_energy = 0;
  Vector3<double> momentum;
  Vector3<double> angular_momentum;  ///< About the origin.

  double energy() const { return kinetic_energy + potential_energy; }
  /// 2K/|W|, which is 1 in equilibrium. It is 0 without potential energy.
  double virial_ratio() const {
    return potential_energy == 0 ? 0 : 2 * kinetic_energy / std::abs(potential_energy);
  }

  friend KOKKOS_FUNCTION Diagnostics operator+(Diagnostics const& a, Diagnostics const& b) {
    return {a.kinetic_energy + b.kinetic_energy, a.potential_energy + b.potential_energy,
            a.momentum + b.momentum, a.angular_momentum + b.angular_momentum};
  }
};

}  // namespace korral::particles

namespace korral::particles::detail {

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Diagnostics diagnose(Exec const& exec, Sources<T> const& bodies,
                                          Triples<T const> const& velocities,
                                          ForceOptions const& options,
                                          WholeSystem<Exec, T> const& system,
                                          Scratch<Exec> scratch) {
  Index const count = bodies.masses.size;
  Fields<T> const fields{take_triples<T>(exec, count, scratch),
                         {scratch.template take<T>(exec, count), count}};
  system.find_forces(exec, ForceProblem<T>{bodies, bodies.positions, true, fields, options},
                     scratch);
  return korral::transform_reduce(
      "korral::particles::diagnostics::sum", exec, 0, count,
      KOKKOS_LAMBDA(Index i) {
        double const mass = bodies.masses[i];
        auto const x = static_cast<Vector3<double>>(bodies.positions[i]);
        auto const v = static_cast<Vector3<double>>(velocities[i]);
        Vector3<double> const turning{x.y * v.z - x.z * v.y, x.z * v.x - x.x * v.z,
                                      x.x * v.y - x.y * v.x};
        return Diagnostics{mass * dot(v, v) / 2, mass * fields.potentials[i] / 2, v * mass,
                           turning * mass};
      },
      scratch);
}

template <class Exec, class Positions, class Velocities, class Masses>
Diagnostics diagnose_views(
    Exec const& exec, Positions const& positions, Velocities const& velocities,
    Masses const& masses, ForceOptions const& options,
    WholeSystem<Exec, typename Positions::non_const_value_type> const& system,
    Scratch<Exec> scratch) {
  char const* const name = "korral::particles::diagnostics";
  check_force_options(name, options);
  auto const bodies = checked_sources<Exec>(name, positions, masses);
  auto const moving = triples<Exec>(name, "velocities", velocities).as_const();
  require_size(name, "velocities", moving.size(), bodies.masses.size);
  return diagnose(exec, bodies, moving, options, system, scratch);
}

}  // namespace korral::particles::detail

namespace korral::particles {

/// Costs one force evaluation, by the method of `options`. Fences `exec`.
template <class Exec, class Positions, class Velocities, class Masses>
Diagnostics diagnostics(Exec const& exec, Positions const& positions, Velocities const& velocities,
                        Masses const& masses, ForceOptions const& options = {},
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::MovingBodies<Exec, Positions, Velocities, Masses>>) {
    return detail::diagnose_views(exec, positions, velocities, masses, options, {}, workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(diagnostics, "diagnostics(exec, positions, velocities, masses[, options])");

}  // namespace korral::particles
