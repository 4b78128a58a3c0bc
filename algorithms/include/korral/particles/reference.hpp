// Plain serial versions of the particle algorithms, to check the fast ones against.
#pragma once

#include <array>

#include <korral/particles/bodies.hpp>
#include <korral/particles/options.hpp>

namespace korral::particles::reference {

struct Field {
  std::array<double, 3> acceleration{};
  double potential = 0;
  /// The sum of the magnitudes of the acceleration's terms: what its rounding error scales with.
  double total_pull = 0;
};

/// The field at one body, summed in long double, and in a periodic box by Ewald's method.
Field field_at(HostBodies const& bodies, Index body, ForceOptions const& options = {});
/// With a softening for each body, unless there are none.
Field field_at(HostBodies const& bodies, Index body, ForceOptions const& options,
               std::vector<double> const& softenings);

/// The same for Lennard-Jones pairs, in a periodic box with these sides, or 0 for an open axis.
Field lennard_jones_at(HostBodies const& bodies, Index body, LennardJonesOptions const& options,
                       std::array<double, 3> const& box = {});

/// Forces are always direct. `hermite4` chooses its steps in another way, so it agrees with the
/// library only to their truncation error, unless η is 0. Bodies aren't kept within a box.
void advance(HostBodies& bodies, StepOptions const& options);
void advance(HostBodies& bodies, StepOptions const& options, std::vector<double> const& softenings);

}  // namespace korral::particles::reference
