// Cuts the Hilbert curve into a range for each rank. It uses integers alone, so that all ranks
// agree.
#pragma once

#include <utility>
#include <vector>

#include <korral/core/index.hpp>
#include <korral/mpi/detail/namespace.hpp>

namespace korral::mpi::detail {

inline constexpr int domain_levels = 20;

/// About what it costs to walk the tree for each of the sorted keys, which stand for `stride`
/// bodies each.
std::vector<Index> estimate_costs(std::vector<Index> const& keys, Index stride);

/// The first key of each aligned run, then the end of the curve, and the first run of each range.
std::pair<std::vector<Index>, std::vector<Index>> aligned_runs(std::vector<Index> splitters);

}  // namespace korral::mpi::detail
