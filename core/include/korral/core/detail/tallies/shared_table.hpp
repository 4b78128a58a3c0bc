// Totals by key in a GPU team's shared memory.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/tallies/tally_common.hpp>

namespace korral::detail {

/// A total is in halves, since shared memory has no 64-bit atomic add.
template <class Team, int Slots>
struct SharedTable {
  std::uint32_t keys[Slots];
  std::uint32_t low[Slots];
  std::uint32_t high[Slots];

  KOKKOS_FORCEINLINE_FUNCTION void clear(Team const& team) {
    for (int at = team.rank(); at < Slots; at += Team::size) {
      keys[at] = KeyWeight::none;
      low[at] = high[at] = 0;
    }
  }

  /// It fails if another key has the slot.
  KOKKOS_FORCEINLINE_FUNCTION bool try_add(int at, KeyWeight const& vote) {
    std::uint32_t const held =
        Kokkos::atomic_compare_exchange(keys + at, std::uint32_t{KeyWeight::none}, vote.key);
    if (held != KeyWeight::none && held != vote.key) return false;
    auto const lower = static_cast<std::uint32_t>(vote.weight);
    std::uint32_t const carry = Team::fetch_add(low + at, lower) + lower < lower ? 1 : 0;
    std::uint32_t const upper = static_cast<std::uint32_t>(vote.weight >> 32) + carry;
    if (upper != 0) Team::fetch_add(high + at, upper);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t total(int at) const {
    return static_cast<std::int64_t>(std::uint64_t{high[at]} << 32 | low[at]);
  }
};

}  // namespace korral::detail
