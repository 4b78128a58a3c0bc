// Cuts the Hilbert curve into a range for each rank. It uses integers alone, so that all ranks
// agree.
#pragma once

#include <utility>
#include <vector>

#include <korral/core/index.hpp>

namespace korral::detail {

inline constexpr int domain_levels = 20;

/// The lowest key of each range after the first, such that all cost about as much to walk. Each of
/// the keys stands for `stride` bodies.
std::vector<Index> split_by_work(std::vector<Index> keys, Index stride, int ranges);

/// The first key of each aligned run, then the end of the curve, and the first run of each range.
std::pair<std::vector<Index>, std::vector<Index>> aligned_runs(std::vector<Index> splitters);

}  // namespace korral::detail
