// Chooses splitters from samples, as in a sample sort, to give each rank a range of keys.
#pragma once

#include <korral/mpi/communicator.hpp>
#include <korral/mpi/detail/namespace.hpp>

namespace korral::mpi::detail {

/// Every how many of `total` items to take a sample. It is odd, so that it misses no half of pairs.
inline Index sample_stride(Communicator const& ranks, Index total) {
  return total / (Index{128} * ranks.size()) | 1;
}

struct EqualCosts {
  template <class Key>
  std::vector<Index> operator()(std::vector<Key> const& sorted) const {
    return std::vector<Index>(sorted.size(), 1);
  }
};

/// The lowest key of each rank after the first, such that all get about the same cost.
/// costs_of(sorted) gives one, above 0, for each of all ranks' samples.
template <class Key, class CostsOf = EqualCosts>
std::vector<Key> choose_splitters(Communicator const& ranks, std::vector<Key> const& samples,
                                  CostsOf const& costs_of = {}) {
  std::vector<Key> splitters(ranks.size() - 1);
  auto all = ranks.join(samples);
  if (all.empty()) return splitters;
  std::ranges::sort(all);
  std::vector<Index> through = costs_of(all);
  std::partial_sum(through.begin(), through.end(), through.begin());
  for (int r = 1; r < ranks.size(); ++r) {
    splitters[r - 1] =
        all[std::ranges::upper_bound(through, through.back() * r / ranks.size()) - through.begin()];
  }
  return splitters;
}

/// The same for keys in [0, end): where each rank's begin, and then `end`.
inline std::vector<Index> choose_starts(Communicator const& ranks,
                                        std::vector<Index> const& samples, Index end) {
  auto starts = choose_splitters(ranks, samples);
  starts.insert(starts.begin(), 0);
  starts.push_back(end);
  return starts;
}

}  // namespace korral::mpi::detail
