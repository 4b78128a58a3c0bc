#include <korral/mpi/detail/particles/curve_ranges.hpp>

#include <algorithm>
#include <bit>
#include <numeric>

namespace korral::mpi::detail {
namespace {

constexpr Index curve_end = Index{1} << 3 * domain_levels;

Index bits_of(Index value) {
  return static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(value)));
}

}  // namespace

/// A walk opens about as many cells at each level, so a body costs as much as it is deep in the
/// tree, which the gaps between sorted keys show. Depths are in thirds of a level.
std::vector<Index> estimate_costs(std::vector<Index> const& keys, Index stride) {
  constexpr Index reach = 4;
  constexpr Index bodies_in_a_leaf = 16;
  constexpr Index free_depth = 6;  // Cells of the top two levels have few neighbours.
  std::vector<Index> costs;
  for (Index s = 0; s < std::ssize(keys); ++s) {
    Index const first = std::max<Index>(s - reach, 0);
    Index const last = std::min(s + reach, std::ssize(keys) - 1);
    Index const depth = bits_of(curve_end) - bits_of(keys[last] - keys[first]) +
                        bits_of((last - first) * stride / bodies_in_a_leaf);
    costs.push_back(std::max<Index>(depth - free_depth, 1));
  }
  // The estimate is rough, and memory must stay shared out too.
  Index const mean = std::reduce(costs.begin(), costs.end()) / std::ssize(costs);
  for (Index& cost : costs) cost = std::clamp(6 * cost, 4 * mean, 8 * mean);
  return costs;
}

std::pair<std::vector<Index>, std::vector<Index>> aligned_runs(std::vector<Index> splitters) {
  splitters.push_back(curve_end);
  std::vector<Index> keys{0};
  std::vector<Index> first_runs{0};
  for (Index const stop : splitters) {
    while (keys.back() < stop) {
      auto const at = static_cast<std::uint64_t>(keys.back());
      std::uint64_t const aligned = (at | curve_end) & -(at | curve_end);
      keys.push_back(static_cast<Index>(at + std::min(aligned, std::bit_floor(stop - at))));
    }
    first_runs.push_back(std::ssize(keys) - 1);
  }
  return {keys, first_runs};
}

}  // namespace korral::mpi::detail
