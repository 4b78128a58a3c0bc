// The CPU schedule of sum_by_key. Each thread has tables of its own, so none needs an atomic.
#pragma once

#include <bit>
#include <utility>

#include <korral/core/detail/hash_reduction/sum_by_key_common.hpp>

namespace korral::detail {

template <class Exec, class Problem, class Outputs>
Index sum_dense_cpu(std::string const& label, Exec const& exec, Problem const& problem,
                    Outputs const& outputs, Scratch<Exec> scratch) {
  Index const workers = backend::worker_count(exec, problem.count);
  // One more for the items that are left out, and a gap between the threads' cache lines.
  Index const slots = problem.keys + 4;
  auto* const totals = scratch.template take<KeyTotal>(exec, workers * slots);
  backend::for_each_chunk(label + "::sum", exec, workers, [=](Index w) {
    Problem const local = problem;
    KeyTotal* const table = totals + w * slots;
    std::fill_n(table, slots, KeyTotal{});
    Index const end = part_begin(local.count, workers, w + 1);
    for (Index i = part_begin(local.count, workers, w); i < end; ++i) {
      auto const item = local.item(i);
      Index const key = local.key(item);
      if (key < local.keys) table[key] = table[key] + KeyTotal{local.value(item), 1};
    }
  });
  backend::for_each_index(label + "::combine", exec, problem.keys, [=](Index key) {
    for (Index w = 1; w < workers; ++w) totals[key] = totals[key] + totals[w * slots + key];
  });
  return gather_table(label, exec, problem, totals, outputs, scratch);
}

template <class Item>
struct KeyedItem {
  std::uint32_t key;
  Item item;
};

/// Moves the items into buckets of 2^`low_bits` keys, and writes where each begins and the last
/// ends. Fences `exec`.
template <class Exec, class Problem>
void split_into_buckets(std::string const& label, Exec const& exec, Problem const& problem,
                        int low_bits, Index buckets, KeyedItem<typename Problem::Item>* split,
                        Index* starts, Scratch<Exec> scratch) {
  Index const workers = backend::worker_count(exec, problem.count);
  Index const slots = buckets + 8;
  auto* const keys = scratch.template take<std::uint32_t>(exec, problem.count);
  auto* const places = scratch.template take<Index>(exec, workers * slots);
  auto const for_each_of = [=](Index worker, auto const& body) {
    Index const end = part_begin(problem.count, workers, worker + 1);
    for (Index i = part_begin(problem.count, workers, worker); i < end; ++i) body(i);
  };
  backend::for_each_chunk(label + "::keys", exec, workers, [=](Index w) {
    Problem const local = problem;
    Index* const counts = places + w * slots;
    std::fill_n(counts, buckets, 0);
    for_each_of(w, [&](Index i) { keys[i] = local.key(local.item(i)); });
    for_each_of(w, [&](Index i) {
      if (keys[i] < local.keys) ++counts[keys[i] >> low_bits];
    });
  });
  exec.fence(label + "::keys");
  starts[0] = 0;
  for (Index b = 0; b < buckets; ++b) {
    Index& end = starts[b + 1] = starts[b];
    for (Index w = 0; w < workers; ++w) end += std::exchange(places[w * slots + b], end);
  }
  backend::for_each_chunk(label + "::split", exec, workers, [=](Index w) {
    Problem const local = problem;
    Index* const next = places + w * slots;
    for_each_of(w, [&, shift = low_bits](Index i) {
      std::uint32_t const key = keys[i];
      if (key >= local.keys) return;
      auto* const place = split + next[key >> shift]++;
      *place = {key, local.item(i)};
      backend::prefetch(place + 8);
    });
  });
}

/// One thread's tables.
struct BucketTables {
  Index words;
  std::uint64_t* bits;
  std::uint32_t* before;  ///< How many keys occur before each word.
  KeyTotal* totals;

  /// Overwrites the bucket's first items with its results, and returns how many there are.
  template <class Problem>
  Index sum(Problem const problem, KeyedItem<typename Problem::Item>* items, Index count) const {
    auto const word_of = [mask = words - 1](std::uint32_t key) { return key >> 6 & mask; };
    auto const bit_of = [](std::uint32_t key) { return std::uint64_t{1} << (key & 63); };
    std::fill_n(bits, words, 0);
    for (Index i = 0; i < count; ++i) bits[word_of(items[i].key)] |= bit_of(items[i].key);
    std::uint32_t used = 0;
    for (Index w = 0; w < words; ++w)
      before[w] = std::exchange(used, used + std::popcount(bits[w]));
    std::fill_n(totals, used, KeyTotal{});
    for (Index i = 0; i < count; ++i) {
      std::uint32_t const key = items[i].key;
      KeyTotal& total =
          totals[before[word_of(key)] + std::popcount(bits[word_of(key)] & (bit_of(key) - 1))];
      total = total + KeyTotal{problem.value(items[i].item), 1};
    }
    for (Index k = 0; k < used; ++k) items[k].item = problem.result(totals[k]);
    return used;
  }
};

template <class Exec, class Problem, class Outputs>
std::optional<Index> sum_buckets_cpu(std::string const& label, Exec const& exec,
                                     Problem const& problem, Outputs const& outputs,
                                     Scratch<Exec> scratch) {
  constexpr Index sparsest = 256;  // Keys for each item; the bitmaps are read from end to end.
  if (problem.keys > sparsest * problem.count) return {};
  Index const threads = backend::worker_count(exec, problem.count);
  Index const most_buckets = std::max(std::min<Index>(problem.count >> 14, 1024), 16 * threads);
  int const low_bits = std::max(bits_for(problem.keys / most_buckets), 6);
  Index const bucket_keys = Index{1} << low_bits;
  Index const buckets = ceil_div(problem.keys, bucket_keys);
  auto* const items = scratch.template take<KeyedItem<typename Problem::Item>>(exec, problem.count);
  auto* const starts = scratch.template take<Index>(exec, buckets + 1);
  auto* const sizes = scratch.template take<Index>(exec, buckets + 1);
  split_into_buckets(label, exec, problem, low_bits, buckets, items, starts, scratch);

  Index slots = 0;
  for (Index b = 0; b < buckets; ++b) slots = std::max(slots, starts[b + 1] - starts[b]);
  slots = std::min(slots, bucket_keys);
  Index const words = bucket_keys / 64;
  // Fewer threads take part where their tables would need more than 11 bytes an item.
  Index const workers = std::min(11 * problem.count / (32 * slots + 12 * words), threads);
  if (workers == 0) return {};
  auto* const totals = scratch.template take<KeyTotal>(exec, workers * slots);
  auto* const bits = scratch.template take<std::uint64_t>(exec, workers * words);
  auto* const before = scratch.template take<std::uint32_t>(exec, workers * words);
  Index* const taken = &(sizes[buckets] = 0);
  backend::for_each_chunk(label + "::sum", exec, workers, [=](Index w) {
    BucketTables const tables{words, bits + w * words, before + w * words, totals + w * slots};
    for (Index b = 0; (b = Kokkos::atomic_fetch_add(taken, 1)) < buckets;) {
      Index const count = starts[b + 1] - starts[b];
      sizes[b] = count == 0 ? 0 : tables.sum(problem, items + starts[b], count);
    }
  });
  return gather_buckets(
      label, exec, buckets, starts, sizes, [=](Index k) { return items[k].item; }, outputs,
      scratch);
}

}  // namespace korral::detail
