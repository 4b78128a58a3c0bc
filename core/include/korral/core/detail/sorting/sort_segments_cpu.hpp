// The CPU schedule of sort_segments: a thread sorts one segment at a time, in its cache.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>

#include <korral/core/detail/sorting/radix_sort_cpu.hpp>
#include <korral/core/detail/sorting/sort_segments_common.hpp>

namespace korral::detail {

template <class Rows>
void sort_segment(Rows const rows, Rows const spare, Index count, int key_bits,
                  bool mark_duplicates) {
  auto* const keys = korral::get<0>(rows.columns);
  if (!std::is_sorted(keys, keys + count)) {
    RadixSortCpu<0, Rows>::sort_alone({rows, spare, count, true}, {0, key_bits});
  }
  for (auto* run = keys; (run = std::adjacent_find(run, keys + count)) != keys + count;) {
    auto* const end = std::find_if(run, keys + count, [&](auto key) { return key != *run; });
    if constexpr (Rows::width == 2) {
      auto* const values = korral::get<1>(rows.columns);
      std::sort(values + (run - keys), values + (end - keys));
    }
    if (mark_duplicates)
      std::fill(run + 1, end, duplicate_mark<std::remove_reference_t<decltype(*run)>>);
    run = end;
  }
}

template <class Key, class Value>
auto rows_of(Key* keys, [[maybe_unused]] Value* values) {
  if constexpr (has_values<Value>) {
    return Table<Key*, Value*>{{keys, values}};
  } else {
    return Table<Key*>{{keys}};
  }
}

template <class Exec, class Offset, class Key, class Value>
void sort_segments_cpu(std::string const& label, Exec const& exec, SegmentBatch const batch,
                       SegmentedItems<Offset, Key, Value> const& all, bool mark_duplicates,
                       Key* spare_keys, Value* spare_values) {
  constexpr Index chunk = 1 << 15;
  auto const rows = rows_of(all.keys, all.values);
  auto const spare = rows_of(spare_keys, spare_values);
  backend::for_each_chunk(
      label, exec, ceil_div(batch.end.item - batch.begin.item, chunk), [=](Index c) {
        auto const begin = [&](Index s) { return static_cast<Index>(all.offsets[s]); };
        Index const first = batch.begin.item + c * chunk;
        Index s = partition_point(batch.begin.segment, batch.end.segment,
                                  [&](Index k) { return begin(k) < first; });
        // The segments that begin in this chunk can all use the spare room of the first.
        auto const buffer = spare + (begin(s) - batch.begin.item);
        for (; s < batch.end.segment && begin(s) < first + chunk; ++s) {
          sort_segment(rows + begin(s), buffer, begin(s + 1) - begin(s), all.key_bits,
                       mark_duplicates);
        }
      });
}

}  // namespace korral::detail
