// The options of reduce_segments, and the arguments that its two schedules share.
#pragma once

#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/segments/merge_path.hpp>
#include <korral/core/detail/support/callable.hpp>

namespace korral::detail {

/// A caller of reduce_segments derives from this to change an option. They are never read from the
/// functors, which may be a user's, with members of any name.
struct SegmentOptions {
  /// Below 100%, fewer teams run at once, which leaves more cache for scattered loads.
  static constexpr int occupancy = 100;
  /// Whether a GPU thread takes whole segments in a tile where all are short. That is faster for
  /// degree sums, but half as fast for PageRank. It can't be combined with the next.
  static constexpr bool thread_per_short_segment = false;
  /// Whether store(s, total) returns a value. The sum of those is written to `*store.total`.
  static constexpr bool sums_stores = false;
};

struct NoStoreSum {
  friend KOKKOS_FUNCTION NoStoreSum operator+(NoStoreSum /*a*/, NoStoreSum /*b*/) { return {}; }
};

template <class Options, class Store, class T>
KOKKOS_FORCEINLINE_FUNCTION auto store_segment(Store const& store, Index segment, T const& total) {
  if constexpr (Options::sums_stores) {
    return store(segment, total);
  } else {
    store(segment, total);
    return NoStoreSum{};
  }
}

template <class Chosen, class T, class Exec, class Offset, class Value, class Op, class Store>
struct SegmentReducer {
  using Options = Chosen;
  static_assert(!Options::thread_per_short_segment || !Options::sums_stores);
  using StoreSum = decltype(store_segment<Options>(std::declval<Store>(), 0, std::declval<T>()));
  using Item = ResultOf<Value, Index, Index>;
  static constexpr int steps =
      backend::items_per_thread(std::max({sizeof(Item), sizeof(T) / 2, std::size_t{8}}));

  Offset offset;
  Value value;
  Op op;
  T identity;
  Store store;
  PathPoint const* corners;
  T* heads;                  ///< Each tile's part of the first segment that ends in it.
  SegmentedValue<T>* tails;  ///< Each tile's part of the segment that it leaves open.
  StoreSum* store_sums;
};

}  // namespace korral::detail
