// The GPU schedule of sort_segments: each key gets its segment's number as its top bits, and one
// radix sort orders a whole batch of segments.
#pragma once

#include <cstdint>
#include <string>

#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/sorting/sort_segments_common.hpp>

namespace korral::detail {

template <class Exec, class Offset, class Key, class Value>
KORRAL_HOLDS_LAMBDAS void sort_segments_gpu(std::string const& label, Exec const& exec,
                                            SegmentBatch const batch,
                                            SegmentedItems<Offset, Key, Value> const& all,
                                            bool mark_duplicates, DoubleBuffer<std::uint64_t> keys,
                                            DoubleBuffer<Value> values, Scratch<Exec> scratch) {
  Index const segments = batch.end.segment - batch.begin.segment;
  Index const first = batch.begin.item;
  Index const count = batch.end.item - first;
  for_each_item(
      label + "::pack", exec, segments, count, all.offsets + batch.begin.segment,
      KOKKOS_LAMBDA(Index segment, Index i) {
        keys.current[i - first] = static_cast<std::uint64_t>(segment) << all.key_bits |
                                  static_cast<std::uint64_t>(all.keys[i]);
        copy_value(values.current, i - first, all.values, i);
      },
      scratch);
  BitField const bits{0, all.key_bits + bits_for(segments)};
  if constexpr (has_values<Value>) {
    radix_sort(label, exec, count, {0, 8 * sizeof(Value)}, scratch, values, keys);
    radix_sort(label, exec, count, bits, scratch, keys, values);
  } else {
    radix_sort(label, exec, count, bits, scratch, keys);
  }
  backend::for_each_index(
      label + "::unpack", exec, count, KOKKOS_LAMBDA(Index k) {
        bool const repeats = mark_duplicates && k > 0 && keys.current[k] == keys.current[k - 1];
        all.keys[first + k] = repeats ? duplicate_mark<Key>
                                      : static_cast<Key>(keys.current[k] & low_bits(all.key_bits));
        copy_value(all.values, first + k, values.current, k);
      });
}

}  // namespace korral::detail
