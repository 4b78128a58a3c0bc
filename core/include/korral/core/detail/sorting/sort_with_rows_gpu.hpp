// The GPU schedule of sort_with_rows. A team reserves room in each bucket for its tile, so rows lie
// in no fixed order there. The keys stay where they are until they are sorted, and theirs is fixed.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>

namespace korral::detail {

template <class Exec, class Key, class KeyOf, class Move>
struct MoveRowsGpu {
  using Team = backend::Team<Exec>;
  static constexpr int digit_bits = Team::size >= 256 ? 8 : 3;
  static constexpr int buckets = 1 << digit_bits;
  static constexpr int items = 16;
  static constexpr Index tile = Index{items} * Team::size;

  struct CountShared {
    std::uint32_t counts[buckets];
  };

  struct Shared {
    std::uint32_t next[buckets];
  };

  Index count;
  BitField digit;
  KeyOf key_of;
  Move move;
  Key* keys;
  std::uint32_t* places;
  std::uint32_t* next;  ///< Each bucket's size, and then its first free place.

  KOKKOS_FUNCTION void operator()(Index bucket) const { next[bucket] = 0; }
  KOKKOS_FUNCTION void operator()(Index bucket, std::uint32_t before, std::uint32_t /*through*/) const { next[bucket] = before; }

  KOKKOS_FUNCTION void operator()(Team const& team, CountShared& shared) const {
    count_tile(team, shared.counts, [&](Index i) { return keys[i] = static_cast<Key>(key_of(i)); });
    for (int b = team.rank(); b < buckets; b += Team::size) Kokkos::atomic_add(next + b, shared.counts[b]);
  }

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    count_tile(team, shared.next, [&](Index i) { return keys[i]; });
    for (int b = team.rank(); b < buckets; b += Team::size)
      shared.next[b] = Kokkos::atomic_fetch_add(next + b, shared.next[b]);
    team.barrier();
    for_each_in_tile(team, [&](Index i) {
      std::uint32_t const place = Team::fetch_add(&shared.next[digit.of(keys[i])], 1U);
      move(i, Index{place});
      places[i] = place;
    });
  }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_in_tile(Team const& team, Body const& body) const {
    Index const end = Kokkos::min((team.index() + 1) * tile, count);
    KORRAL_UNROLL(4)
    for (Index i = team.index() * tile + team.rank(); i < end; i += Team::size) body(i);
  }

  template <class KeyAt>
  KOKKOS_FORCEINLINE_FUNCTION void count_tile(Team const& team, std::uint32_t* counts, KeyAt const& key_at) const {
    for (int b = team.rank(); b < buckets; b += Team::size) counts[b] = 0;
    team.barrier();
    for_each_in_tile(team, [&](Index i) { Team::fetch_add(counts + digit.of(key_at(i)), 1U); });
    team.barrier();
  }
};

template <class Exec, class Key, class KeyOf, class Move>
void sort_with_rows_gpu(std::string const& label, Exec const& exec, Index count, int bits,
                        KeyOf const& key_of, Move const& move, DoubleBuffer<Key>& keys,
                        DoubleBuffer<std::uint32_t>& order, Scratch<Exec> scratch) {
  using Kernel = MoveRowsGpu<Exec, Key, KeyOf, Move>;
  Kernel const kernel{count, {std::max(bits - Kernel::digit_bits, 0), bits}, key_of, move, keys.current,
                      order.current, scratch.template take<std::uint32_t>(exec, Kernel::buckets)};
  Index const tiles = ceil_div(count, Kernel::tile);
  backend::for_each_index(label + "::clear", exec, Kernel::buckets, kernel);
  backend::for_each_team<typename Kernel::CountShared>(label + "::keys", exec, tiles, kernel);
  scan_indices<std::uint32_t>(label + "::buckets", exec, Kernel::buckets, ReadArray<std::uint32_t>{kernel.next}, Plus{}, kernel, scratch);
  backend::for_each_team<typename Kernel::Shared>(label + "::move", exec, tiles, kernel);
  radix_sort(label, exec, count, {0, bits}, scratch, keys, order);
}

}  // namespace korral::detail
