// The GPU schedule of sort_with_rows. A team reserves room in each bucket for its tile, so rows lie
// in no fixed order there. They pass through shared memory, so that the stores coalesce. The keys
// stay where they are until they are sorted, and theirs is fixed.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>

namespace korral::detail {

template <class Exec, class Key, class KeyOf, class Pack>
struct MoveRowsGpu {
  using Team = backend::Team<Exec>;
  static constexpr int digit_bits = Team::size >= 256 ? 8 : 3;
  static constexpr int buckets = 1 << digit_bits;
  static constexpr int buckets_per_thread = buckets / Team::size;
  static constexpr int most_items = 8;
  static constexpr int staged_words = 18 * Team::size;

  struct CountShared {
    std::uint32_t counts[buckets];
  };

  struct Shared {
    std::uint64_t words[staged_words];
    std::uint32_t starts[buckets];
    std::uint32_t shifts[buckets];  ///< From a slot of the tile to its row.
    std::uint8_t bucket_of[most_items * Team::size];
    typename Team::template ScanStorage<std::uint32_t> scan;
  };

  Index count;
  BitField digit;
  KeyOf key_of;
  Pack pack;
  Key* keys;
  std::uint32_t* places;
  std::uint32_t* next;  ///< Each bucket's size, and then its first free place.

  KOKKOS_FUNCTION void operator()(Index bucket) const { next[bucket] = 0; }
  KOKKOS_FUNCTION void operator()(Index bucket, std::uint32_t before,
                                  std::uint32_t /*through*/) const {
    next[bucket] = before;
  }

  KOKKOS_FUNCTION int tile() const {
    return Kokkos::min(staged_words / pack.row_words, most_items * Team::size);
  }

  KOKKOS_FUNCTION void operator()(Team const& team, CountShared& shared) const {
    for (int b = team.rank(); b < buckets; b += Team::size) shared.counts[b] = 0;
    team.barrier();
    Index const end = Kokkos::min((team.index() + 1) * tile(), count);
    KORRAL_UNROLL(4)
    for (Index i = team.index() * tile() + team.rank(); i < end; i += Team::size)
      Team::fetch_add(shared.counts + digit.of(keys[i] = static_cast<Key>(key_of(i))), 1U);
    team.barrier();
    for (int b = team.rank(); b < buckets; b += Team::size)
      Kokkos::atomic_add(next + b, shared.counts[b]);
  }

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const first = team.index() * tile();
    auto const present = static_cast<int>(Kokkos::min(count - first, Index{tile()}));
    for (int b = team.rank(); b < buckets; b += Team::size) shared.starts[b] = 0;
    team.barrier();
    std::uint32_t ranks[most_items];  // Each above its bucket.
    KORRAL_UNROLL(most_items)
    for (int k = 0; k < most_items; ++k)
      ranks[k] = static_cast<std::uint32_t>(
          digit.of(keys[first + Kokkos::min(k * Team::size + team.rank(), present - 1)]));
    KORRAL_UNROLL(most_items)
    for (int k = 0; k < most_items; ++k) {
      if (k * Team::size + team.rank() < present)
        ranks[k] |= Team::fetch_add(shared.starts + ranks[k], 1U) << digit_bits;
    }
    team.barrier();
    reserve(team, shared);
    KORRAL_UNROLL(most_items)
    for (int k = 0; k < most_items; ++k) {
      if (k * Team::size + team.rank() >= present) break;
      Index const i = first + k * Team::size + team.rank();
      std::uint32_t const bucket = ranks[k] % buckets;
      std::uint32_t const slot = shared.starts[bucket] + ranks[k] / buckets;
      pack(i, shared.words + slot * pack.row_words);
      shared.bucket_of[slot] = static_cast<std::uint8_t>(bucket);
      places[i] = shared.shifts[bucket] + slot;
    }
    team.barrier();
    auto const row_words = static_cast<std::uint32_t>(pack.row_words);
    for (auto w = static_cast<std::uint32_t>(team.rank()); w < present * row_words;
         w += Team::size) {
      std::uint32_t const slot = w / row_words;
      std::uint32_t const row = shared.shifts[shared.bucket_of[slot]] + slot;
      pack.words[Index{row} * row_words + w % row_words] = shared.words[w];
    }
  }

  /// Turns the tile's counts into starts, and takes that much room in each bucket.
  KOKKOS_FORCEINLINE_FUNCTION void reserve(Team const& team, Shared& shared) const {
    int const own = team.rank() * buckets_per_thread;
    std::uint32_t total = 0;
    for (int b = own; b < own + buckets_per_thread; ++b) total += shared.starts[b];
    std::uint32_t before = team.exclusive_scan(total, Plus{}, shared.scan);
    if (team.rank() == 0) before = 0;
    for (int b = own; b < own + buckets_per_thread; ++b) {
      std::uint32_t const size = shared.starts[b];
      shared.starts[b] = before;
      shared.shifts[b] = Kokkos::atomic_fetch_add(next + b, size) - before;
      before += size;
    }
    team.barrier();
  }
};

template <class Exec, class Key, class KeyOf, class Pack>
void sort_with_rows_gpu(std::string const& label, Exec const& exec, Index count, int bits,
                        KeyOf const& key_of, Pack const& pack, DoubleBuffer<Key>& keys,
                        DoubleBuffer<std::uint32_t>& order, Scratch<Exec> scratch) {
  using Kernel = MoveRowsGpu<Exec, Key, KeyOf, Pack>;
  Kernel const kernel{count,
                      {std::max(bits - Kernel::digit_bits, 0), bits},
                      key_of,
                      pack,
                      keys.current,
                      order.current,
                      scratch.template take<std::uint32_t>(exec, Kernel::buckets)};
  Index const tiles = ceil_div(count, kernel.tile());
  backend::for_each_index(label + "::clear", exec, Kernel::buckets, kernel);
  backend::for_each_team<typename Kernel::CountShared>(label + "::keys", exec, tiles, kernel);
  scan_indices<std::uint32_t>(label + "::buckets", exec, Kernel::buckets,
                              ReadArray<std::uint32_t>{kernel.next}, Plus{}, kernel, scratch);
  backend::for_each_team<typename Kernel::Shared>(label + "::move", exec, tiles, kernel);
  radix_sort(label, exec, count, {0, bits}, scratch, keys, order);
}

}  // namespace korral::detail
