// Sorts keys whose items are rows of data that the caller then reads in the keys' order. Read where
// they lie, each row would be a cache miss. So they are first copied into buckets by the top bits
// of their keys, and each bucket fits the cache.
#pragma once

#include <korral/core/detail/sorting/sort_with_rows_cpu.hpp>
#include <korral/core/detail/sorting/sort_with_rows_gpu.hpp>

namespace korral::detail {

/// With fewer bytes than this, the rows are in the cache anyway.
template <class Exec>
inline constexpr Index bytes_worth_moving = backend::Traits<Exec>::is_gpu ? 1 << 26
                                            : backend::uses_teams<Exec>   ? 1 << 16
                                                                          : 1 << 24;

/// Sorts key_of(i), for i in [0, count), stably by its low `bits` into `keys.current`. Has pack(i,
/// row) write each item's `pack.row_words` words, of at most 16, somewhere in `pack.words`, and
/// leaves in `order.current` the row that belongs to each key. There must be fewer than 2^32.
template <class Exec, class Key, class KeyOf, class Pack>
void sort_with_rows(std::string const& label, Exec const& exec, Index count, int bits,
                    KeyOf const& key_of, Pack const& pack, DoubleBuffer<Key>& keys,
                    DoubleBuffer<std::uint32_t>& order, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    sort_with_rows_gpu(label, exec, count, bits, key_of, pack, keys, order, scratch);
  } else {
    sort_with_rows_cpu(label, exec, count, bits, key_of, pack, keys, order, scratch);
  }
}

}  // namespace korral::detail
