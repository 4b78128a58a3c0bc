// The GPU schedule of radix_sort, in pure Kokkos, from the lowest digit up. For each digit, every
// team makes a histogram of its chunk, a prefix sum turns those into offsets, and the team sorts
// each tile in shared memory so that its stores coalesce. Each thread has counters of its own, so
// ranking needs no warp votes.
// Satish, Harris and Garland, "Designing efficient sorting algorithms for manycore GPUs", 2009.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/sorting/radix_sort_common.hpp>

namespace korral::detail {

template <std::size_t KeyColumn, class Exec, class Rows>
struct RadixPassGpu {
  using Team = backend::Team<Exec>;
  static constexpr int digit_bits = 4;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int items = backend::items_per_thread(4);
  static constexpr int tile = items * Team::size;

  struct CountShared {
    std::uint32_t counts[digits][Team::size + 1];
  };

  struct Shared {
    Index next[digits];  ///< Where this chunk's next key of each digit goes.
    std::uint8_t digit_of[tile];
    std::uint16_t origins[tile];
    std::uint16_t ranks[digits * Team::size + 1];  ///< By digit, then by thread.
    typename Team::template ScanStorage<int> scan;
  };

  Index count;
  Index chunk;
  Index teams;
  BitField digit;
  Buffers<Rows> rows;
  Index* places;  ///< By digit, then by team.

  KOKKOS_FORCEINLINE_FUNCTION std::uint8_t digit_at(Index row) const {
    return static_cast<std::uint8_t>(digit.of(rows.current.template cell<KeyColumn>(row)));
  }

  KOKKOS_FUNCTION Index chunk_end(Team const& team) const {
    return Kokkos::min((team.index() + 1) * chunk, count);
  }

  KOKKOS_FUNCTION void operator()(Team const& team, CountShared& shared) const {
    for (auto& row : shared.counts) row[team.rank()] = 0;
    Index const end = chunk_end(team);
    KORRAL_UNROLL(8)
    for (Index i = team.index() * chunk + team.rank(); i < end; i += Team::size) {
      ++shared.counts[digit_at(i)][team.rank()];
    }
    team.barrier();
    for (int d = team.rank(); d < digits; d += Team::size) {
      Index total = 0;
      for (int thread = 0; thread < Team::size; ++thread) total += shared.counts[d][thread];
      places[d * teams + team.index()] = total;
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    for (int d = team.rank(); d < digits; d += Team::size) {
      shared.next[d] = places[d * teams + team.index()];
    }
    Index const end = chunk_end(team);
    for (Index first = team.index() * chunk; first < end; first += tile) {
      auto const present = static_cast<int>(Kokkos::min(end - first, Index{tile}));
      sort_tile(team, shared, first, present);
      KORRAL_UNROLL(16)
      for (int k = 0; k < items; ++k) {
        int const slot = k * Team::size + team.rank();
        if (slot >= present) continue;
        int const origin = shared.origins[slot];
        int const d = shared.digit_of[origin];
        rows.spare.put(shared.next[d] + (slot - shared.ranks[d * Team::size]), rows.current,
                       first + origin);
      }
      team.barrier();
      for (int d = team.rank(); d < digits; d += Team::size) {
        shared.next[d] += shared.ranks[(d + 1) * Team::size] - shared.ranks[d * Team::size];
      }
      team.barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void sort_tile(Team const& team, Shared& shared, Index first,
                                             int present) const {
    KORRAL_UNROLL(16)
    for (int k = 0; k < items; ++k) {
      int const slot = k * Team::size + team.rank();
      shared.digit_of[slot] = digit_at(first + Kokkos::min(slot, present - 1));
    }
    for (int d = 0; d < digits; ++d) shared.ranks[d * Team::size + team.rank()] = 0;
    team.barrier();

    int mine[items];
    int earlier[items] = {};
    int const run = team.rank() * items;
    KORRAL_UNROLL(16)
    for (int k = 0; k < items; ++k) {
      mine[k] = shared.digit_of[run + k];
      if (run + k < present) earlier[k] = shared.ranks[mine[k] * Team::size + team.rank()]++;
    }
    team.barrier();
    scan_ranks(team, shared);
    KORRAL_UNROLL(16)
    for (int k = 0; k < items; ++k) {
      if (run + k >= present) continue;
      int const slot = shared.ranks[mine[k] * Team::size + team.rank()] + earlier[k];
      shared.origins[slot] = static_cast<std::uint16_t>(run + k);
    }
    team.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void scan_ranks(Team const& team, Shared& shared) const {
    std::uint16_t* const counters = shared.ranks + team.rank() * digits;
    int total = 0;
    for (int c = 0; c < digits; ++c) total += counters[c];
    int before = team.exclusive_scan(total, Plus{}, shared.scan);
    if (team.rank() == 0) before = 0;
    for (int c = 0; c < digits; ++c) {
      int const own = counters[c];
      counters[c] = static_cast<std::uint16_t>(before);
      before += own;
    }
    if (team.rank() == Team::size - 1) counters[digits] = static_cast<std::uint16_t>(before);
    team.barrier();
  }
};

struct WriteExclusive {
  Index* places;

  KOKKOS_FUNCTION void operator()(Index i, Index before, Index /*through*/) const {
    places[i] = before;
  }
};

template <std::size_t KeyColumn, class Exec, class Rows>
void radix_sort_gpu(std::string const& label, Exec const& exec, Index count, Buffers<Rows>& rows,
                    BitField bits, Scratch<Exec> scratch) {
  using Pass = RadixPassGpu<KeyColumn, Exec, Rows>;
  Index const most_teams = 4 * backend::resident_teams(exec);
  Index const chunk = ceil_div(ceil_div(count, Pass::tile), most_teams) * Pass::tile;
  Index const teams = ceil_div(count, chunk);
  auto* const places = scratch.template take<Index>(exec, Pass::digits * most_teams);
  for (int bit = bits.begin; bit < bits.end; bit += Pass::digit_bits) {
    BitField const digit{bit, std::min(bit + Pass::digit_bits, bits.end)};
    Pass const pass{count, chunk, teams, digit, rows, places};
    backend::for_each_team<typename Pass::CountShared>(label + "::count", exec, teams, pass);
    scan_indices<Index>(label + "::places", exec, Pass::digits * teams, ReadArray<Index>{places},
                        Plus{}, WriteExclusive{places}, scratch);
    backend::for_each_team<typename Pass::Shared>(label + "::scatter", exec, teams, pass);
    rows.flip();
  }
}

}  // namespace korral::detail
