// The CPU schedule of sort_with_rows: the keys move with the rows, and a thread sorts each bucket.
#pragma once

#include <korral/core/detail/sorting/radix_sort_cpu.hpp>

namespace korral::detail {

template <class Exec, class Key, class KeyOf, class Pack>
void sort_with_rows_cpu(std::string const& label, Exec const& exec, Index count, int bits,
                        KeyOf const& key_of, Pack const& pack, DoubleBuffer<Key> const keys,
                        DoubleBuffer<std::uint32_t> const order, Scratch<Exec> scratch) {
  using Rows = Table<Key*, std::uint32_t*>;
  using Sort = RadixSortCpu<0, Rows>;
  BitField const digit{std::max(bits - Sort::most_split_bits, 0), bits};
  Index const workers = backend::worker_count(exec, count);
  auto* const counts = scratch.template take<typename Sort::Counts>(exec, exec.concurrency());
  auto const begin = [=](Index worker) { return part_begin(count, workers, worker); };
  backend::for_each_chunk(label + "::keys", exec, workers, [=](Index w) {
    KeyOf const local = key_of;
    for (Index i = begin(w), end = begin(w + 1); i < end; ++i)
      keys.spare[i] = static_cast<Key>(local(i));
    counts[w] = Sort::count_digits(Rows{{keys.spare, order.spare}} + begin(w),
                                   begin(w + 1) - begin(w), digit);
  });
  exec.fence(label + "::keys");
  auto const starts = Sort::make_places(counts, workers);
  backend::for_each_chunk(label + "::move", exec, workers, [=](Index w) {
    constexpr Index batch = 64;
    Pack const local = pack;
    auto next = counts[w];
    for (Index first = begin(w), end = begin(w + 1); first < end; first += batch) {
      Index const size = std::min(batch, end - first);
      Index places[batch];
      for (Index k = 0; k < size; ++k) {
        places[k] = next[digit.of(keys.spare[first + k])]++;
        backend::prefetch(keys.current + places[k]);
        backend::prefetch(local.words + (places[k] + 1) * local.row_words - 1);
      }
      for (Index k = 0; k < size; ++k) {
        keys.current[places[k]] = keys.spare[first + k];
        local(first + k, local.words + places[k] * local.row_words);
      }
    }
  });
  backend::for_each_index(label + "::places", exec, count,
                          [=](Index k) { order.current[k] = static_cast<std::uint32_t>(k); });
  Sort::sort_buckets(label, exec,
                     {{{keys.spare, order.spare}}, {{keys.current, order.current}}, count, false},
                     starts, {0, digit.begin}, counts);
}

}  // namespace korral::detail
