// The hash table and the arguments that intersect_segments' two schedules share.
#pragma once

#include <cstdint>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

/// Up to `capacity` items of one segment. A longer one is taken a window at a time.
template <class Id, class Link, int Capacity, int SlotBits>
struct ItemTable {
  static constexpr int capacity = Capacity;
  static constexpr int slot_count = 1 << SlotBits;

  Link slots[slot_count];  ///< A chain's first place, counted from 1. Zero ends a chain.
  Link next[capacity + 1];
  Id items[capacity + 1];
  std::uint32_t matches[capacity + 1];

  KOKKOS_FORCEINLINE_FUNCTION Link& slot(Id item) {
    return slots[static_cast<std::uint32_t>(item) * 0x9e3779b1U >> (32 - SlotBits)];
  }

  KOKKOS_FORCEINLINE_FUNCTION int find(Id item) {
    int place = slot(item);
    while (place != 0 && items[place] != item) place = next[place];
    return place;
  }
};

template <class Id, class Offset, class Add>
struct Intersections {
  Index segments;
  Offset const* offsets;
  Id const* items;
  Add add;

  KOKKOS_FORCEINLINE_FUNCTION Index begin(Index s) const { return static_cast<Index>(offsets[s]); }
  KOKKOS_FORCEINLINE_FUNCTION Index end(Index s) const { return begin(s + 1); }
};

}  // namespace korral::detail
