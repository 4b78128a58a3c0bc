// The arguments that sort_segments' two schedules share.
#pragma once

#include <korral/core/detail/segments/merge_path.hpp>
#include <korral/core/detail/sorting/radix_sort_common.hpp>

namespace korral::detail {

/// What stands in the place of a key that repeats the one before it.
template <class Key>
inline constexpr Key duplicate_mark = static_cast<Key>(-1);

/// There must be fewer than 2^32 segments, and keys must be below 2^32 - 1.
template <class Offset, class Key, class Value>
struct SegmentedItems {
  Index segments;
  Index items;
  Offset const* offsets;
  int key_bits;
  Key* keys;
  Value* values;  ///< Null, if Value is NoValue.
};

struct SegmentBatch {
  PathPoint begin;
  PathPoint end;
};

}  // namespace korral::detail
