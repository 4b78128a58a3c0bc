// The host arrays in which generators, readers and writers pass bodies.
#pragma once

#include <vector>

#include <korral/core/index.hpp>

namespace korral::particles {

/// Bodies in host memory, as generators and files give them.
struct HostBodies {
  std::vector<double> positions;   ///< x, y and z of each body in turn.
  std::vector<double> velocities;  ///< Likewise.
  std::vector<double> masses;

  Index size() const { return static_cast<Index>(masses.size()); }
};

}  // namespace korral::particles
