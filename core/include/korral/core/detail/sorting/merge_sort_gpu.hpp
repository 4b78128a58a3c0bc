// The GPU schedule of merge_sort: a team merges one tile of keys in shared memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include <korral/core/detail/sorting/merge_sort_common.hpp>

namespace korral::detail {

template <class Exec, class Rows, class KeyOf, class Compare>
struct MergeTileGpu {
  using Team = backend::Team<Exec>;
  using Key = decltype(std::declval<KeyOf>()(std::declval<Rows>(), 0));
  static constexpr int items = std::min(backend::items_per_thread(sizeof(Key)), 7);
  static constexpr int tile = items * Team::size;

  struct Shared {
    Key keys[tile];
    std::uint16_t slots[2][tile];
    Index splits[2];
  };

  MergePass<Rows, KeyOf, Compare> pass;

  /// The team stages the keys that make its tile, merges their slots, and then moves whole rows.
  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const first = team.index() * tile;
    auto const present = static_cast<int>(Kokkos::min(pass.count - first, Index{tile}));
    Index start_a = first;
    Index start_b = 0;
    int from_a = present;
    if (pass.width != 0) {
      auto const runs = RunPair<Index>::around(first, pass.width, pass.count);
      for (int side = team.rank(); side < 2; side += Team::size) {
        shared.splits[side] = runs.split(first + side * present, pass.row_order(pass.from));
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
      shared.keys[slot] = pass.key_of(pass.from, row_of(slot));
      shared.slots[0][slot] = static_cast<std::uint16_t>(slot);
    }
    team.barrier();

    int const out = Kokkos::min(team.rank() * items, present);
    int const stop = Kokkos::min(out + items, present);
    int side = 0;
    auto const order = [&](int i, int j) {
      return pass.less(shared.keys[shared.slots[side][i]], shared.keys[shared.slots[side][j]]);
    };
    auto const emit = [&](int place, int i) {
      shared.slots[1 - side][place] = shared.slots[side][i];
    };
    for (int run = 1; run < (pass.width == 0 ? present : 2); run *= 2) {
      if (pass.width == 0) {
        merge_stretch(out, stop, run, present, order, emit);
      } else {
        RunPair<int>{0, from_a, present}.merge(out, stop, order, emit);
      }
      side = 1 - side;
      team.barrier();
    }
    for (int slot = team.rank(); slot < present; slot += Team::size) {
      pass.to.put(first + slot, pass.from, row_of(shared.slots[side][slot]));
    }
  }

  void launch(std::string const& label, Exec const& exec) const {
    backend::for_each_team<Shared>(label, exec, ceil_div(pass.count, tile), *this);
  }
};

}  // namespace korral::detail
