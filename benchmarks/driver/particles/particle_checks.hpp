// --verify for forces and nbody. Each checks a sample of the bodies, and throws at the first that
// is off by more than rounding to `epsilon`, and the tree's expansion, explain.
#pragma once

#include <functional>
#include <string>

#include <korral/core/share.hpp>
#include <korral/io/snapshots.hpp>

namespace korral::driver {

/// The force is that of `start`, here and below. Of charges alone, these are the field and its
/// potential.
void check_forces(std::string const& input, particles::HostBodies const& bodies,
                  io::Checkpoint const& start, std::vector<double> const& accelerations,
                  std::vector<double> const& potentials, double epsilon);

/// The library's result after one step.
using TakeStep = std::function<particles::HostBodies(io::Checkpoint const&)>;

/// Checks that one step leads from `before` to `after`. Orbits are chaotic, so two right runs of
/// many steps can differ by any amount, and only single steps can be compared. The first share has
/// all the bodies, and the others only join in `take_step`.
void check_step(std::string const& input, particles::HostBodies const& before,
                particles::HostBodies const& after, io::Checkpoint const& start,
                particles::StepOptions const& options, TakeStep const& take_step, double epsilon,
                Share const& share);

/// Every `stride`-th body.
particles::HostBodies every(Index stride, particles::HostBodies const& bodies);

}  // namespace korral::driver
