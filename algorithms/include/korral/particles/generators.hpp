#pragma once

#include <cstdint>

#include <korral/particles/bodies.hpp>

namespace korral::particles {

/// A Plummer sphere in equilibrium, in Hénon units (G = 1, mass 1, energy -1/4), at rest about the
/// origin. It is made on the host, so a seed gives the same bodies on every backend.
HostBodies plummer_sphere(Index count, std::uint64_t seed = 1);

}  // namespace korral::particles
