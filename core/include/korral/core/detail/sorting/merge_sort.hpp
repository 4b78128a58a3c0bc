// Stable parallel merge sort, for keys that need a comparator. One binary search finds where any
// tile of a merge's output starts in the two input runs, so every pass divides evenly among the
// threads. Odeh, Green, Mwassi, Shmueli and Birk, "Merge path: parallel merging made simple", 2012.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>

#include <korral/core/detail/sorting/merge_sort_cpu.hpp>
#include <korral/core/detail/sorting/merge_sort_gpu.hpp>

namespace korral::detail {

/// Sorts the rows by less(key_of(rows, i), key_of(rows, j)). The result is in `current`.
template <class Exec, class Rows, class KeyOf, class Compare>
void merge_sort(std::string const& label, Exec const& exec, Index count, Buffers<Rows>& rows,
                KeyOf const& key_of, Compare const& less) {
  using Tile =
      std::conditional_t<backend::uses_teams<Exec>, MergeTileGpu<Exec, Rows, KeyOf, Compare>,
                         MergeTileCpu<Exec, Rows, KeyOf, Compare>>;
  for (Index width = 0; width < count; width = std::max<Index>(2 * width, Tile::tile)) {
    Tile{{rows.current, rows.spare, count, width, key_of, less}}.launch(label, exec);
    rows.flip();
  }
}

}  // namespace korral::detail
