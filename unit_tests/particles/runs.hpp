// Runs bodies from the host, for tests.
#pragma once

#include <korral/particles/advance.hpp>
#include <korral/particles/bodies.hpp>

#include "support/device.hpp"

namespace korral::test {

inline particles::HostBodies advanced(particles::HostBodies const& bodies,
                                      particles::StepOptions const& options) {
  auto const positions = to_device<3>(Exec{}, bodies.positions);
  auto const velocities = to_device<3>(Exec{}, bodies.velocities);
  particles::advance(Exec{}, positions, velocities, device(bodies.masses), options);
  return {host(positions), host(velocities), bodies.masses};
}

inline double largest_gap(std::vector<double> const& a, std::vector<double> const& b) {
  double gap = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (!(std::abs(a[k] - b[k]) <= gap)) gap = std::abs(a[k] - b[k]);
  }
  return gap;
}

}  // namespace korral::test
