// A point cloud for tests and benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include <korral/core/share.hpp>

namespace korral::points {

/// x, y and z of each point in turn, on a wavy sheet: x and y are uniform in [0, 20), and z is
/// sin x cos y + uniform [0, 0.002). It is made on the host, so a seed gives the same points on
/// every backend.
std::vector<float> wavy_surface(Index count, std::uint64_t seed = 1, Share const& share = {});

}  // namespace korral::points
