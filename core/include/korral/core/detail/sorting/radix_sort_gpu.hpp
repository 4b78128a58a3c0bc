// The GPU schedule of radix_sort, in pure Kokkos, from the lowest digit up. One pass counts every
// digit. Then each digit takes one sweep: a team ranks a tile, learns from the tiles before it
// where its keys go, and sorts each column in shared memory so that its stores coalesce.
// Adinets and Merrill, "Onesweep: a faster least significant digit radix sort for GPUs", 2022.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/sorting/radix_sort_common.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

template <std::size_t KeyColumn, class Exec, class Rows>
struct RadixSortGpu {
  using Team = backend::Team<Exec, backend::lanes_for_groups<Exec>>;
  using Key = KeyOfColumn<KeyColumn, Rows>;
  static constexpr int digit_bits = Team::size >= 256 ? 8 : 4;
  static constexpr int digits = 1 << digit_bits;
  static constexpr int most_passes = 8 * sizeof(Key) / digit_bits;
  static constexpr int digits_per_thread = std::max(digits / Team::size, 1);
  static constexpr int group = Team::group_size;
  static constexpr int groups = Team::size / group;
  /// Cells up to this size pass through shared memory. Of larger ones, only their places do.
  static constexpr std::size_t staged_bytes = Rows::widest_cell > 4 ? 8 : 4;
  static constexpr int items = staged_bytes == 4 ? 24 : 14;
  static constexpr int tile = items * Team::size;

  /// A tile's word for a digit is a count, whether that includes the earlier tiles, and the parity
  /// of the pass, which spares clearing it. So that counts fit, a launch sweeps only so many tiles.
  static constexpr std::uint32_t odd_pass = 1U << 31;
  static constexpr std::uint32_t includes_earlier = 1U << 30;
  static constexpr Index tiles_per_sweep = Team::size >= 256 ? (includes_earlier - 1) / tile : 64;

  /// What one launch starts from.
  struct Sweep {
    std::uint64_t started_teams;
    Index starts[digits];  ///< Where its first key of each digit goes.
  };

  struct CountShared {
    std::uint32_t counts[most_passes][digits];
  };

  struct StartShared {
    typename Team::template ScanStorage<Index> scan;
  };

  struct Shared {
    static constexpr unsigned teams_at_once = Rows::width == 1 ? 3 : 2;

    union {
      /// Each group's count of a digit, and above bit 16 the lanes that hold it just now.
      std::uint32_t counters[groups][digits];
      alignas(8) unsigned char cells[tile * staged_bytes];
    };
    Index shifts[digits];  ///< From a slot of the sorted tile to its row.
    typename Team::template ScanStorage<int> scan;
    Index tile_index;
  };

  Index count;
  BitField bits;
  Buffers<Rows> rows;
  Index tiles;
  Index sweeps_per_pass;
  Sweep* sweeps;
  std::uint32_t* tile_words;
  int pass = 0;
  Index sweep = 0;
  BitField digit = {};  ///< That of the pass.

  KOKKOS_FUNCTION int passes() const { return (bits.width() + digit_bits - 1) / digit_bits; }
  KOKKOS_FUNCTION Sweep& sweep_at(int of_pass, Index number) const {
    return sweeps[of_pass * sweeps_per_pass + number];
  }

  KOKKOS_FORCEINLINE_FUNCTION int digit_of(Key key, int of_pass) const {
    return static_cast<int>(bits.of(key) >> digit_bits * of_pass & (digits - 1));
  }

  KOKKOS_FUNCTION void operator()(Index word) const {
    reinterpret_cast<std::uint64_t*>(sweeps)[word] = 0;
  }

  /// Counts the digits of `sweep` tiles, and marks their words as unwritten.
  KOKKOS_FUNCTION void operator()(Team const& team, CountShared& shared) const {
    for (int k = team.rank(); k < most_passes * digits; k += Team::size)
      shared.counts[k / digits][k % digits] = 0;
    team.barrier();
    for (Index t = team.index() * sweep; t < Kokkos::min((team.index() + 1) * sweep, tiles); ++t) {
      auto const present = static_cast<int>(Kokkos::min(count - t * tile, Index{tile}));
      Key keys[items];
      KORRAL_UNROLL(items)
      for (int k = 0; k < items; ++k) {
        keys[k] = rows.current.template cell<KeyColumn>(
            t * tile + Kokkos::min(k * Team::size + team.rank(), present - 1));
      }
      for (int d = team.rank(); d < digits; d += Team::size) tile_words[t * digits + d] = odd_pass;
      for (int p = 0; p < passes(); ++p) {
        KORRAL_UNROLL(items)
        for (int k = 0; k < items; ++k) {
          if (k * Team::size + team.rank() < present)
            Team::fetch_add(&shared.counts[p][digit_of(keys[k], p)], 1U);
        }
      }
    }
    team.barrier();
    for (int k = team.rank(); k < passes() * digits; k += Team::size) {
      if (Index const found = shared.counts[k / digits][k % digits]; found != 0)
        Kokkos::atomic_add(&sweep_at(k / digits, 0).starts[k % digits], found);
    }
  }

  /// Turns one pass's counts into starts.
  KOKKOS_FUNCTION void operator()(Team const& team, StartShared& shared) const {
    Index* const own =
        sweep_at(static_cast<int>(team.index()), 0).starts + team.rank() * digits_per_thread;
    Index total = 0;
    for (int k = 0; k < digits_per_thread; ++k) total += own[k];
    Index before = team.exclusive_scan(total, Plus{}, shared.scan);
    if (team.rank() == 0) before = 0;
    for (int k = 0; k < digits_per_thread; ++k) {
      Index const found = own[k];
      own[k] = before;
      before += found;
    }
  }

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const index =
        team.index_by_start(&sweep_at(pass, sweep).started_teams, shared.tile_index);
    Index const first = (sweep * tiles_per_sweep + index) * tile;
    auto const present = static_cast<int>(Kokkos::min(count - first, Index{tile}));
    Key keys[items];
    load<KeyColumn>(team, first, present, keys);
    int slots[items];
    rank_in_groups(team, shared, keys, present, slots);

    int totals[digits_per_thread];
    int starts[digits_per_thread];
    count_tile(team, shared, index, totals, starts);
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k)
      slots[k] = (slots[k] >> digit_bits) +
                 static_cast<int>(shared.counters[team.rank() / group][slots[k] & (digits - 1)]);
    team.barrier();
    Key* const sorted = reinterpret_cast<Key*>(shared.cells);
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) sorted[slots[k]] = keys[k];
    for (int k = 0; k < digits_per_thread; ++k) {
      int const d = team.rank() * digits_per_thread + k;
      shared.shifts[d] = look_back(index, d, totals[k]) - starts[k];
    }
    team.barrier();

    std::uint32_t sorted_digits[(items + 3) / 4] = {};  // Four in a register.
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      int const slot = k * Team::size + team.rank();
      Key const key = sorted[slot];
      auto const d = static_cast<int>(digit.of(key));
      sorted_digits[k / 4] |= static_cast<std::uint32_t>(d) << k % 4 * 8;
      if (slot < present) rows.spare.template cell<KeyColumn>(shared.shifts[d] + slot) = key;
    }
    move_columns<0>(team, shared, first, present, slots, sorted_digits);
  }

  /// A group holds a stretch of the tile, and its lanes take that in turns.
  KOKKOS_FORCEINLINE_FUNCTION static int place_of(Team const& team, int k) {
    return team.rank() / group * group * items + k * group + team.rank() % group;
  }

  template <std::size_t C, class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void load(Team const& team, Index first, int present,
                                        Cell (&cells)[items]) const {
    Index const own = first + place_of(team, 0);
    int const left = present - place_of(team, 0);
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k)
      cells[k] = k * group < left ? rows.current.template cell<C>(own + k * group) : Cell{};
  }

  /// One atomic add both counts a key and shows its lane to the others with that digit, which
  /// stands in for a warp vote. Each rank is left above its digit. What pads a tile sorts to its
  /// end.
  KOKKOS_FORCEINLINE_FUNCTION void rank_in_groups(Team const& team, Shared& shared,
                                                  Key const (&keys)[items], int present,
                                                  int (&ranks)[items]) const {
    for (int k = team.rank(); k < groups * digits; k += Team::size)
      shared.counters[k / digits][k % digits] = 0;
    team.barrier();
    int const left = present - place_of(team, 0);
    std::uint32_t const lane = 0x10000U << team.rank() % group;
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      int const d = k * group < left ? static_cast<int>(digit.of(keys[k])) : digits - 1;
      auto* const counter = &shared.counters[team.rank() / group][d];
      Team::fetch_add(counter, lane + 1);
      team.group_barrier();
      std::uint32_t const word = backend::load_relaxed(counter);
      int const from_here = Kokkos::Experimental::popcount_builtin(word & ~(lane - 1));
      ranks[k] = (static_cast<int>(word & 0xffffU) - from_here) << digit_bits | d;
      team.group_barrier();
      if (from_here == 1) backend::store_relaxed(counter, word & 0xffffU);
      team.group_barrier();
    }
    team.barrier();
  }

  /// Publishes the tile's counts, and leaves in each counter the slot of that group's first key.
  KOKKOS_FORCEINLINE_FUNCTION void count_tile(Team const& team, Shared& shared, Index index,
                                              int* totals, int* starts) const {
    int own = 0;
    for (int k = 0; k < digits_per_thread; ++k) {
      int const d = team.rank() * digits_per_thread + k;
      totals[k] = 0;
      KORRAL_UNROLL(16)
      for (int g = 0; g < groups; ++g) totals[k] += static_cast<int>(shared.counters[g][d]);
      backend::store_relaxed(word_of(index, d), parity() | static_cast<std::uint32_t>(totals[k]));
      own += totals[k];
    }
    int before = team.exclusive_scan(own, Plus{}, shared.scan);
    if (team.rank() == 0) before = 0;
    for (int k = 0; k < digits_per_thread; ++k) {
      starts[k] = before;
      KORRAL_UNROLL(16)
      for (int g = 0; g < groups; ++g) {
        std::uint32_t& counter = shared.counters[g][team.rank() * digits_per_thread + k];
        auto const found = static_cast<int>(counter);
        counter = static_cast<std::uint32_t>(before);
        before += found;
      }
    }
    team.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t parity() const { return pass % 2 == 1 ? odd_pass : 0; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* word_of(Index index, int d) const {
    return tile_words + (sweep * tiles_per_sweep + index) * digits + d;
  }

  /// The row to which this tile's first key of digit d goes.
  KOKKOS_FORCEINLINE_FUNCTION Index look_back(Index index, int d, int total) const {
    constexpr int at_once = 4;  // Tiles finish faster than a load returns.
    Index const start = sweep_at(pass, sweep).starts[d];
    std::uint32_t before = 0;
    for (Index next = index - 1; next >= 0;) {
      std::uint32_t words[at_once];
      KORRAL_UNROLL(at_once)
      for (int k = 0; k < at_once; ++k)
        words[k] = backend::load_relaxed(word_of(Kokkos::max(next - k, Index{0}), d));
      KORRAL_UNROLL(at_once)
      for (int k = 0; k < at_once; ++k) {
        if (next < 0 || (words[k] & odd_pass) != parity()) break;
        before += words[k] & (includes_earlier - 1);
        next = (words[k] & includes_earlier) != 0 ? -1 : next - 1;
      }
    }
    std::uint32_t const through = before + static_cast<std::uint32_t>(total);
    backend::store_relaxed(word_of(index, d), parity() | includes_earlier | through);
    if (index == tiles_per_sweep - 1 && sweep + 1 < sweeps_per_pass)
      sweep_at(pass, sweep + 1).starts[d] = start + through;
    return start + before;
  }

  template <std::size_t C>
  KOKKOS_FORCEINLINE_FUNCTION void move_columns(Team const& team, Shared& shared, Index first,
                                                int present, int const (&slots)[items],
                                                std::uint32_t const* sorted_digits) const {
    if constexpr (C != KeyColumn) {
      using Cell = KeyOfColumn<C, Rows>;
      constexpr bool is_staged = sizeof(Cell) <= staged_bytes;
      using Staged = std::conditional_t<is_staged, Cell, int>;
      Staged cells[items];
      if constexpr (is_staged) {
        load<C>(team, first, present, cells);
      } else {
        KORRAL_UNROLL(items)
        for (int k = 0; k < items; ++k) cells[k] = place_of(team, k);
      }
      team.barrier();
      auto* const sorted = reinterpret_cast<Staged*>(shared.cells);
      KORRAL_UNROLL(items)
      for (int k = 0; k < items; ++k) sorted[slots[k]] = cells[k];
      team.barrier();
      KORRAL_UNROLL(items)
      for (int k = 0; k < items; ++k) {
        int const slot = k * Team::size + team.rank();
        if (slot >= present) continue;
        Index const row = shared.shifts[sorted_digits[k / 4] >> k % 4 * 8 & 0xffU] + slot;
        if constexpr (is_staged) {
          rows.spare.template cell<C>(row) = sorted[slot];
        } else {
          rows.spare.template cell<C>(row) = rows.current.template cell<C>(first + sorted[slot]);
        }
      }
    }
    if constexpr (C + 1 < Rows::width)
      move_columns<C + 1>(team, shared, first, present, slots, sorted_digits);
  }
};

template <std::size_t KeyColumn, class Exec, class Rows>
void radix_sort_gpu(std::string const& label, Exec const& exec, Index count, Buffers<Rows>& rows,
                    BitField bits, Scratch<Exec> scratch) {
  using Sort = RadixSortGpu<KeyColumn, Exec, Rows>;
  using Sweep = typename Sort::Sweep;
  constexpr int lanes = backend::lanes_for_groups<Exec>;
  Index const tiles = ceil_div(count, Sort::tile);
  Index const sweeps = ceil_div(tiles, Sort::tiles_per_sweep);
  Sort sort{count,
            bits,
            rows,
            tiles,
            sweeps,
            scratch.template take<Sweep>(exec, Sort::most_passes * sweeps),
            scratch.template take<std::uint32_t>(exec, tiles * Sort::digits)};
  backend::for_each_index(label + "::clear", exec,
                          sort.passes() * sweeps * Index{sizeof(Sweep) / sizeof(std::uint64_t)},
                          sort);
  sort.sweep = std::min(ceil_div(tiles, backend::resident_teams(exec)), Sort::tiles_per_sweep);
  backend::for_each_team<typename Sort::CountShared, 100, lanes>(label + "::count", exec,
                                                                 ceil_div(tiles, sort.sweep), sort);
  backend::for_each_team<typename Sort::StartShared, 100, lanes>(label + "::starts", exec,
                                                                 sort.passes(), sort);
  for (; sort.pass < sort.passes(); ++sort.pass, sort.rows.flip()) {
    int const begin = bits.begin + sort.pass * Sort::digit_bits;
    sort.digit = bits.part(begin, std::min(begin + Sort::digit_bits, bits.end));
    for (sort.sweep = 0; sort.sweep < sweeps; ++sort.sweep) {
      backend::for_each_team<typename Sort::Shared, 100, lanes>(
          label + "::sweep", exec,
          std::min(tiles - sort.sweep * Sort::tiles_per_sweep, Sort::tiles_per_sweep), sort);
    }
  }
  rows = sort.rows;
}

}  // namespace korral::detail
