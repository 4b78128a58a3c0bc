// Bodies on the device for the tests of pair forces, on one rank or many.
#pragma once

#include <korral/particles.hpp>
#include <korral/particles/reference.hpp>

#include "support/device.hpp"

namespace korral::test {

template <class T>
struct Atoms {
  Rows<T> positions;
  Rows<T> velocities;
  Array<T> masses;

  explicit Atoms(particles::HostBodies const& bodies)
      : positions(to_device<3>(Exec{}, rounded(bodies.positions))),
        velocities(to_device<3>(Exec{}, rounded(bodies.velocities))),
        masses(device(rounded(bodies.masses))) {}

  static std::vector<T> rounded(std::vector<double> const& all) { return {all.begin(), all.end()}; }

  particles::HostBodies on_host() const {
    auto const widened = [](auto const& all) {
      return std::vector<double>(all.begin(), all.end());
    };
    return {widened(host(positions)), widened(host(velocities)), widened(host(masses))};
  }

  particles::StepResult advance(particles::StepOptions const& options,
                                particles::Force<T> const& force) const {
    return particles::advance(Exec{}, positions, velocities, masses, options, force);
  }

  particles::Diagnostics measure(particles::Force<T> const& force) const {
    return particles::diagnostics(Exec{}, positions, velocities, masses, force);
  }

  std::vector<T> accelerations(particles::Force<T> const& force, double time = 0) const {
    Rows<T> const result("result", masses.size());
    particles::evaluate_force(Exec{}, positions, velocities, masses, force, result, time);
    return host(result);
  }
};

template <class T>
particles::Force<T> melt_force(Index cells, double skin = 0.3) {
  double const side = particles::fcc_side(cells);
  return particles::pair_force<T>(particles::LennardJones<T>{}, {2.5, skin, {side, side, side}});
}

/// A spring between bodies whose numbers are 1 apart.
struct ChainLink {
  KOKKOS_FUNCTION particles::PairTerm<double> operator()(Index i, Index j,
                                                         Vector3<double> const& displacement,
                                                         double distance_squared) const {
    double const strength = i - j == 1 || j - i == 1 ? static_cast<double>(i + j) : 0;
    return {displacement * strength, strength * distance_squared / 2};
  }
};

/// A body is its charge and its velocity. Pairs repel, and drag each other along.
struct ChargedDrag {
  Array<double> charges;

  KOKKOS_FUNCTION Kokkos::Array<double, 5> operator()(Index i, Vector3<double> const& v) const {
    return {v.x, v.y, v.z, 0, charges(i)};
  }
  template <class Real>
  KOKKOS_FUNCTION particles::PairTerm<Real> operator()(Kokkos::Array<Real, 5> const& a,
                                                       Kokkos::Array<Real, 5> const& b,
                                                       Vector3<Real> const& displacement,
                                                       Real const& distance_squared) const {
    return {Vector3<Real>{b[0] - a[0], b[1] - a[1], b[2] - a[2]} -
            displacement * (a[4] * b[4] / distance_squared)};
  }
};

}  // namespace korral::test
