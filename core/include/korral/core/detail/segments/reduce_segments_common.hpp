// What the two schedules of reduce_segments.hpp share, and the CPU's walk of a tile.
#pragma once

#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/segments/merge_path.hpp>
#include <korral/core/detail/support/callable.hpp>

namespace korral::detail {

/// A store that has a type `Tally` returns one for each segment, and gets their sum at `total`.
template <class Store>
concept Tallying = requires { typename Store::Tally; };

/// A store that has a type `Light` lets a GPU thread take whole segments where all are short. That
/// measures faster for degree sums, but twice as slow for PageRank, so it is left to the store.
template <class Store>
concept LightStore = !Tallying<Store> && requires { typename Store::Light; };

/// A store may ask for fewer teams at once, to leave more cache for the values' scattered loads.
template <class Store>
constexpr int occupancy_for() {
  if constexpr (requires { Store::occupancy; }) {
    return Store::occupancy;
  } else {
    return 100;
  }
}

struct NoTally {
  friend KOKKOS_FUNCTION NoTally operator+(NoTally /*a*/, NoTally /*b*/) { return {}; }
};

template <class Store, class T>
KOKKOS_FORCEINLINE_FUNCTION auto store_and_tally(Store const& store, Index segment,
                                                 T const& total) {
  if constexpr (Tallying<Store>) {
    return store(segment, total);
  } else {
    store(segment, total);
    return NoTally{};
  }
}

template <class T, class Exec, class Offset, class Value, class Op, class Store>
struct SegmentReducer {
  using Tally = decltype(store_and_tally(std::declval<Store>(), 0, std::declval<T>()));
  using Item = ResultOf<Value, Index, Index>;
  static constexpr int steps =
      backend::items_per_thread(std::max({sizeof(Item), sizeof(T) / 2, std::size_t{8}}));

  Offset offset;
  Value value;
  Op op;
  T identity;
  Store store;
  PathPoint const* corners;
  T* heads;            ///< Each tile's part of the first segment that ends in it.
  OpenFold<T>* tails;  ///< Each tile's part of the segment that it leaves open.
  Tally* tallies;
};

}  // namespace korral::detail
