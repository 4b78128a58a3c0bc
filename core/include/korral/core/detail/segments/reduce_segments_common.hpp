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
  /// Whether a GPU first tries a thread for each segment, which pays if all are likely to be short.
  static constexpr bool tries_short_segments = false;
  /// Whether store(s, total) returns a value. The sum of those is written to `*store.total`.
  static constexpr bool sums_stores = false;
};

struct MostlyShortSegments : SegmentOptions {
  static constexpr bool tries_short_segments = true;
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
  using StoreSum = decltype(store_segment<Options>(std::declval<Store>(), 0, std::declval<T>()));
  using Item = ResultOf<Value, Index, Index>;
  static constexpr int steps =
      backend::items_per_thread(std::max({sizeof(Item), sizeof(T) / 2, std::size_t{8}}));

  Offset offset;
  Value value;
  Op op;
  T identity;
  Store store;
  Index segments;
  Index tiles;
  PathPoint* corners;
  T* heads;                  ///< Each tile's part of the first segment that ends in it.
  SegmentedValue<T>* tails;  ///< Each tile's part of the segment that it leaves open.
  StoreSum* store_sums;

  KOKKOS_FORCEINLINE_FUNCTION void cut(Index t) const {
    corners[t] = cut_path(segments, offset, t * path_tile<Exec, steps>);
  }

  /// Stores the first segment that ends in tile t. `before` is what the earlier tiles left open.
  KOKKOS_FORCEINLINE_FUNCTION void join(Index t, T const& before) const {
    if (!tails[t].restarted) return;
    T const total = t == 0 ? heads[t] : static_cast<T>(op(before, heads[t]));
    store_sums[t] = store_sums[t] + store_segment<Options>(store, corners[t].segment, total);
  }
};

}  // namespace korral::detail
