// Reduces segments with a thread for each, which is fastest where all are short, as in a mesh. A
// block of segments that has a long one is marked as uneven, and left to the merge path.
#pragma once

#include <atomic>

#include <korral/core/detail/segments/reduce_segments_common.hpp>

namespace korral::detail {

/// Which segments the merge path has to reduce. By default, all.
template <class Exec>
struct UnevenBlocks {
  static constexpr Index block = 4 * backend::Traits<Exec>::team_size;

  bool* is_uneven = nullptr;
  /// It holds `stamp` if any block is uneven. No two calls have one stamp, so it needs no clearing.
  std::uint64_t* mark = nullptr;
  std::uint64_t stamp = 0;

  static UnevenBlocks take(Exec const& exec, Index blocks, Scratch<Exec>& scratch) {
    static std::atomic<std::uint64_t> last_stamp{0x9e3779b97f4a7c15};
    auto* const words = scratch.template take<std::uint64_t>(exec, 1 + ceil_div(blocks, 8));
    return {reinterpret_cast<bool*>(words + 1), words, ++last_stamp};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool any() const { return mark == nullptr || *mark == stamp; }
  KOKKOS_FORCEINLINE_FUNCTION bool have(Index segment) const {
    return mark == nullptr || is_uneven[segment / block];
  }

  KOKKOS_FORCEINLINE_FUNCTION bool have_any(Index first, Index last) const {
    bool found = have(last);
    for (Index s = first; s < last && !found; s += block) found = have(s);
    return found;
  }
};

/// Above this mean length, it isn't tried.
inline constexpr Index longest_short_mean = 27;

template <class T, class Exec, class Reducer>
struct ReduceShortSegmentsGpu {
  using Team = backend::Team<Exec>;
  using StoreSum = typename Reducer::StoreSum;
  using Shared = typename Team::template ScanStorage<StoreSum>;
  static constexpr Index block = UnevenBlocks<Exec>::block;
  static constexpr Index longest = 48;
  static constexpr int at_once = Reducer::steps < 4 ? Reducer::steps : 4;

  Reducer reducer;
  UnevenBlocks<Exec> uneven;
  StoreSum* store_sums;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const first = team.index() * block + team.rank();
    bool has_long = false;
    KORRAL_UNROLL(4)
    for (int k = 0; k < block; k += Team::size) {
      Index const s = Kokkos::min(first + k, reducer.segments - 1);
      has_long |= offset(s + 1) - offset(s) > longest;
    }
    has_long = team.any(has_long);
    if (team.rank() == 0) uneven.is_uneven[team.index()] = has_long;
    if (team.rank() == 0 && has_long) backend::store_relaxed(uneven.mark, uneven.stamp);

    StoreSum stored{};
    KORRAL_UNROLL(1)
    for (Index s = first; !has_long && s < Kokkos::min(first + block, reducer.segments);
         s += Team::size)
      stored = stored + store_segment<typename Reducer::Options>(reducer.store, s, fold(s));
    if constexpr (Reducer::Options::sums_stores) {
      auto const others = team.exclusive_scan(stored, Plus{}, shared);
      if (team.rank() == Team::size - 1) store_sums[team.index()] = others + stored;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION T fold(Index s) const {
    auto const begin = offset(s);
    auto const length = static_cast<int>(offset(s + 1) - begin);
    T total = reducer.identity;
    KORRAL_UNROLL(1)
    for (int i = 0; i < length; i += at_once) {
      typename Reducer::Item loaded[at_once];
      KORRAL_UNROLL(4)
      for (int k = 0; k < at_once; ++k)
        loaded[k] = read(reducer.value, s, begin + Kokkos::min(i + k, length - 1));
      KORRAL_UNROLL(4)
      for (int k = 0; k < at_once; ++k) {
        if (i + k < length) total = reducer.op(total, static_cast<T>(loaded[k]));
      }
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION Index offset(Index s) const {
    return static_cast<Index>(read(reducer.offset, s));
  }

  /// A thread comes back to each cache line, so a functor that streams its loads offers `cached`.
  template <class Functor, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION static auto read(Functor const& functor, Indices... indices) {
    if constexpr (requires { functor.cached(indices...); }) {
      return functor.cached(indices...);
    } else {
      return functor(indices...);
    }
  }
};

}  // namespace korral::detail
