// Sorts short segments of distinct keys in place. An item's place is the number of lesser keys,
// which a warp or SIMD vectors count without a branch.
#pragma once

#include <korral/core/backend/warp.hpp>
#include <korral/core/detail/sorting/sort_segments_common.hpp>

namespace korral::detail {

inline constexpr int longest_short_segment = 256;

template <class Offset, class Key, class Value>
struct SortShortSegment {
  static constexpr int lanes = 32;
  static constexpr int rounds = longest_short_segment / lanes;

  SegmentedItems<Offset, Key, Value> all;

  template <class Warp>
    requires(!std::is_integral_v<Warp>)
  KOKKOS_FUNCTION void operator()(Warp const& warp) const {
    Index const first = all.offsets[warp.index()];
    auto const length = static_cast<int>(all.offsets[warp.index() + 1] - first);
    Key keys[rounds];
    Value values[rounds];
    int ranks[rounds] = {};
    KORRAL_UNROLL(rounds)
    for (int r = 0; r < rounds; ++r) {
      int const own = r * lanes + warp.lane();
      if (own >= length) break;
      keys[r] = all.keys[first + own];
      copy_value(values, r, all.values, first + own);
      for (int s = 0; s < length; ++s) ranks[r] += all.keys[first + s] < keys[r];
    }
    warp.barrier();
    KORRAL_UNROLL(rounds)
    for (int r = 0; r < rounds; ++r) {
      if (r * lanes + warp.lane() >= length) break;
      all.keys[first + ranks[r]] = keys[r];
      copy_value(all.values, first + ranks[r], values, r);
    }
  }

  KOKKOS_FUNCTION void operator()(Index segment) const {
    Index const first = all.offsets[segment];
    auto const length = static_cast<int>(all.offsets[segment + 1] - first);
    Key keys[longest_short_segment];
    Value values[longest_short_segment];
    for (int s = 0; s < (length + lanes - 1) / lanes * lanes; ++s) {
      Index const item = first + Kokkos::min(s, length - 1);
      keys[s] = all.keys[item];
      copy_value(values, s, all.values, item);
    }
    for (int block = 0; block < length; block += lanes) {
      int ranks[lanes];
      for (int c = 0; c < lanes; ++c) ranks[c] = keys[0] < keys[block + c];
      for (int s = 1; s < length; ++s) {
        for (int c = 0; c < lanes; ++c) ranks[c] += keys[s] < keys[block + c];
      }
      for (int c = 0; c < Kokkos::min(length - block, int{lanes}); ++c) {
        all.keys[first + ranks[c]] = keys[block + c];
        copy_value(all.values, first + ranks[c], values, block + c);
      }
    }
  }
};

/// No segment may be longer than `longest_short_segment`. Doesn't fence.
template <class Exec, class Offset, class Key, class Value>
void sort_short_segments(std::string const& label, Exec const& exec,
                         SegmentedItems<Offset, Key, Value> const& all) {
  using Kernel = SortShortSegment<Offset, Key, Value>;
  if constexpr (backend::Traits<Exec>::is_gpu) {
    backend::for_each_warp<Kernel::lanes>(label, exec, all.segments, Kernel{all});
  } else {
    backend::for_each_index(label, exec, all.segments, Kernel{all});
  }
}

}  // namespace korral::detail
