// Bodies for tests and benchmarks. The shares of a system are the whole, to the bit.
#pragma once

#include <cstdint>

#include <korral/core/share.hpp>
#include <korral/particles/bodies.hpp>

namespace korral::particles {

/// A Plummer sphere in equilibrium, in Hénon units (G = 1, mass 1, energy -1/4), at rest about the
/// origin. It is made on the host, so a seed gives the same bodies on every backend.
HostBodies plummer_sphere(Index count, std::uint64_t seed = 1, Share const& share = {});

/// Hernquist's sphere in equilibrium, whose density has a cusp: G = 1, mass 1 and scale radius 1.
HostBodies hernquist_sphere(Index count, std::uint64_t seed = 1, Share const& share = {});

/// A uniform sphere of radius 1 and mass 1, at rest. It collapses at time π/√8.
HostBodies cold_sphere(Index count, std::uint64_t seed = 1, Share const& share = {});

/// Bodies at random in the cube from 0 to 1, of mass 1 in all, at rest.
HostBodies uniform_cube(Index count, std::uint64_t seed = 1, Share const& share = {});

/// 4 × `cells`³ unit masses on a face-centred cubic lattice at density 0.8442, with random
/// velocities at temperature 1.44 and no net momentum: the usual start of a Lennard-Jones melt.
HostBodies fcc_lattice(Index cells, std::uint64_t seed = 1, Share const& share = {});

/// The side of that lattice's periodic box.
double fcc_side(Index cells);

/// Two Plummer spheres, each of half the bodies and mass 1/2, that fall together off centre and
/// merge. They start 6 apart in x and 1.5 in y, and first meet at about time 10.
HostBodies colliding_spheres(Index count, std::uint64_t seed = 1, Share const& share = {});

}  // namespace korral::particles
