// Gravity by direct summation. Triples are N×3 Views or `Coordinates{x, y, z}`. Neither function
// fences. Results repeat bit for bit on one device and thread count.
#pragma once

#include <korral/particles/detail/direct_sum.hpp>

namespace korral::detail {

template <class Exec, class Positions, class Masses, class Accelerations, class T>
void evaluate_forces(Exec const& exec, Positions const& positions, Masses const& masses,
                     Accelerations const& accelerations, Strided<T> const* potentials,
                     particles::ForceOptions const& options, Scratch<Exec> scratch) {
  static_assert(std::is_same_v<typename Accelerations::non_const_value_type, T> &&
                    std::is_same_v<typename Positions::non_const_value_type, T>,
                "korral::particles: a call's arrays must be all float or all double");
  char const* const name = "korral::particles::accelerations";
  check_force_options(name, options);
  auto const sources = checked_sources<Exec>(name, positions, masses);
  Fields<T> fields{writable_triples<Exec>(name, "accelerations", accelerations), {}};
  require_size(name, "accelerations", fields.accelerations.size(), sources.masses.size);
  if (potentials != nullptr) {
    require_size(name, "potentials", potentials->size, sources.masses.size);
    fields.potentials = *potentials;
  }
  sum_directly(exec, sources, fields, options, scratch);
}

}  // namespace korral::detail

namespace korral::particles {

/// aᵢ = G Σⱼ mⱼ d / (|d|² + ε²)^(3/2), where d = xⱼ - xᵢ. A pair at distance 0 exerts no force.
template <class Exec, class Positions, class Masses, class Accelerations>
void accelerations(Exec const& exec, Positions const& positions, Masses const& masses,
                   Accelerations const& result, ForceOptions const& options = {},
                   OptionalWorkspace<Exec> workspace = {}) {
  detail::Strided<typename Positions::non_const_value_type> const* const no_potentials = nullptr;
  detail::evaluate_forces(exec, positions, masses, result, no_potentials, options, workspace);
}

/// Also writes φᵢ = -G Σⱼ mⱼ / sqrt(|d|² + ε²) over j != i. At ε = 0, a pair at distance 0 adds
/// nothing.
template <class Exec, class Positions, class Masses, class Accelerations, class Potentials>
  requires Kokkos::is_view_v<Potentials>
void accelerations(Exec const& exec, Positions const& positions, Masses const& masses,
                   Accelerations const& result, Potentials const& potentials,
                   ForceOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  auto const out = detail::writable<Exec>(potentials);
  detail::evaluate_forces(exec, positions, masses, result, &out, options, workspace);
}

}  // namespace korral::particles
