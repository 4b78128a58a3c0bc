// A stable merge sort, for keys that only a comparator can order. Any stretch of a merge's output
// can be made on its own, after one binary search for where it starts in the two runs, so every
// pass is evenly shared however long the runs have grown. Odeh, Green, Mwassi, Shmueli and Birk,
// "Merge path: parallel merging made simple", 2012.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/radix_types.hpp>

namespace korral::detail {

/// The sorted runs [begin, middle) and [middle, end). less(i, j) compares the items at two places.
template <class Position>
struct RunPair {
  Position begin;
  Position middle;
  Position end;

  /// The pair of runs of `width` that holds `place`.
  KOKKOS_FUNCTION static RunPair around(Position place, Position width, Position count) {
    Position const first = place / (2 * width) * (2 * width);
    return {first, Kokkos::min(first + width, count), Kokkos::min(first + 2 * width, count)};
  }

  /// The next item of the first run when the output has reached `out`.
  template <class Less>
  KOKKOS_FORCEINLINE_FUNCTION Position split(Position out, Less const& less) const {
    return partition_point(Kokkos::max(begin, out - (end - middle)), Kokkos::min(middle, out),
                           [&](Position a) { return !less(middle + (out - a) - 1, a); });
  }

  /// Calls emit(out, source) for each place in [out, stop).
  template <class Less, class Emit>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Position out, Position stop, Less const& less,
                                         Emit const& emit) const {
    Position a = split(out, less);
    Position b = middle + (out - a);
    for (; out < stop; ++out) {
      bool const second = a == middle || (b < end && less(b, a));
      emit(out, second ? b : a);
      a += second ? 0 : 1;
      b += second ? 1 : 0;
    }
  }
};

/// Makes [out, stop) of the pass that merges the runs of `width`.
template <class Position, class Less, class Emit>
KOKKOS_FORCEINLINE_FUNCTION void merge_stretch(Position out, Position stop, Position width,
                                               Position count, Less const& less, Emit const& emit) {
  for (auto runs = RunPair<Position>::around(out, width, count); out < stop;
       runs = {runs.end, Kokkos::min(runs.end + width, count),
               Kokkos::min(runs.end + 2 * width, count)}) {
    runs.merge(out, Kokkos::min(stop, runs.end), less, emit);
    out = runs.end;
  }
}

/// One pass, a tile of output at a time. The pass of width 0 sorts each tile.
template <class Exec, class Rows, class KeyOf, class Compare>
struct MergePass {
  using Team = backend::Team<Exec>;
  using Key = decltype(std::declval<KeyOf>()(std::declval<Rows>(), 0));
  static constexpr int items = std::min(backend::items_per_thread(sizeof(Key)), 7);
  static constexpr int tile = backend::uses_teams<Exec> ? items * backend::team_size<Exec> : 2048;

  struct Shared {
    Key keys[tile];
    std::uint16_t slots[2][tile];
    Index splits[2];
  };

  Rows from;
  Rows to;
  Index count;
  Index width;
  KeyOf key_of;
  Compare less;

  KOKKOS_FORCEINLINE_FUNCTION auto row_order(Rows const& rows) const {
    return [this, &rows](Index i, Index j) { return less(key_of(rows, i), key_of(rows, j)); };
  }

  KOKKOS_FUNCTION void operator()(Index t) const {
    Index const end = Kokkos::min((t + 1) * tile, count);
    auto const pass = [&](Rows const& source, Rows const& target, Index run) {
      merge_stretch(t * tile, end, run, count, row_order(source),
                    [&](Index out, Index i) { target.put(out, source, i); });
    };
    pass(from, to, Kokkos::max(width, Index{1}));
    // Ten more passes in the cache finish the tile, and leave it in `to`.
    for (Index run = 2; width == 0 && run < tile; run *= 4) {
      pass(to, from, run);
      pass(from, to, 2 * run);
    }
  }

  /// The team stages the keys that make its tile, merges their slots, and then moves whole rows.
  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const first = team.index() * tile;
    auto const present = static_cast<int>(Kokkos::min(count - first, Index{tile}));
    Index start_a = first;
    Index start_b = 0;
    int from_a = present;
    if (width != 0) {
      auto const runs = RunPair<Index>::around(first, width, count);
      for (int side = team.rank(); side < 2; side += Team::size) {
        shared.splits[side] = runs.split(first + side * present, row_order(from));
      }
      team.barrier();
      start_a = shared.splits[0];
      start_b = runs.middle + (first - start_a);
      from_a = static_cast<int>(shared.splits[1] - start_a);
    }
    auto const row_of = [&](int slot) {
      return slot < from_a ? start_a + slot : start_b + (slot - from_a);
    };
    for (int slot = team.rank(); slot < present; slot += Team::size) {
      shared.keys[slot] = key_of(from, row_of(slot));
      shared.slots[0][slot] = static_cast<std::uint16_t>(slot);
    }
    team.barrier();

    int const out = Kokkos::min(team.rank() * items, present);
    int const stop = Kokkos::min(out + items, present);
    int side = 0;
    auto const order = [&](int i, int j) {
      return less(shared.keys[shared.slots[side][i]], shared.keys[shared.slots[side][j]]);
    };
    auto const emit = [&](int place, int i) {
      shared.slots[1 - side][place] = shared.slots[side][i];
    };
    for (int run = 1; run < (width == 0 ? present : 2); run *= 2) {
      if (width == 0) {
        merge_stretch(out, stop, run, present, order, emit);
      } else {
        RunPair<int>{0, from_a, present}.merge(out, stop, order, emit);
      }
      side = 1 - side;
      team.barrier();
    }
    for (int slot = team.rank(); slot < present; slot += Team::size) {
      to.put(first + slot, from, row_of(shared.slots[side][slot]));
    }
  }
};

/// Sorts the rows by less(key_of(rows, i), key_of(rows, j)). The result is in `current`.
template <class Exec, class Rows, class KeyOf, class Compare>
void merge_sort(std::string const& label, Exec const& exec, Index count, Buffers<Rows>& rows,
                KeyOf const& key_of, Compare const& less) {
  using Pass = MergePass<Exec, Rows, KeyOf, Compare>;
  for (Index width = 0; width < count; width = std::max<Index>(2 * width, Pass::tile)) {
    Pass const pass{rows.current, rows.spare, count, width, key_of, less};
    if constexpr (backend::uses_teams<Exec>) {
      backend::for_each_team<typename Pass::Shared>(label, exec, ceil_div(count, Pass::tile), pass);
    } else {
      backend::for_each_chunk(label, exec, ceil_div(count, Pass::tile), pass);
    }
    rows.flip();
  }
}

}  // namespace korral::detail
