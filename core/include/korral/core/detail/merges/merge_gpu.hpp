// The GPU schedule of merges and set operations. A team stages its part of both sequences in shared
// memory, each thread walks a few steps there, and neighbouring threads write neighbouring items.
// Odeh, Green, Mwassi, Shmueli and Birk, "Merge path: parallel merging made simple", 2012.
#pragma once

#include <string>

#include <korral/core/detail/merges/merge_common.hpp>
#include <korral/core/detail/scans/look_back.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

template <class Rule, class Exec, class Problem, class Count>
struct MergeGpu {
  using Team = backend::Team<Exec>;
  using Key = typename Problem::Key;
  static constexpr bool pairs = Rule::pairs_equal_keys;
  /// What a thread keeps of an item: its key or, if more than that is written, its slot.
  static constexpr bool keeps_slots = decltype(Problem::emit)::needs_source;
  static constexpr int items = sizeof(Key) <= 4 && !keeps_slots
                                   ? 27
                                   : backend::items_per_thread(ceil_div(2 * sizeof(Key), 3));
  /// A cut that is moved can make a part one item longer.
  static constexpr int tile = items * Team::size - (pairs ? 1 : 0);
  using Kept = std::conditional_t<keeps_slots, int, Key>;

  struct Shared {
    static constexpr unsigned teams_at_once = items > 15 ? 4 : sizeof(Key) <= 8 ? 6 : 0;

    Key keys[items * Team::size +
             1];  ///< The last are copies, so that a walk may read past the end.
    std::uint16_t sources[keeps_slots ? items * Team::size : 1];
    MergeCut<int> cuts[pairs ? Team::size + 1 : 1];
    int kept;
    typename LookBack<Index, Exec>::Shared totals;
  };

  Problem problem;
  Index tiles;
  MergeCut<Index>* cuts;
  LookBack<Index, Exec> look_back;
  Count* count;

  /// Finds where a tile begins, and clears a share of the look-back.
  KOKKOS_FUNCTION void operator()(Index t) const {
    cuts[t] = cut_merge<pairs>(problem.first, problem.second, problem.sizes,
                               Kokkos::min(t * tile, problem.size()), problem.less);
    for (Index cell = t; pairs && cell < look_back.cell_count(); cell += tiles + 1) look_back(cell);
  }

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const index = pairs ? look_back.take_tile(team, shared.totals) : team.index();
    MergeCut<Index> const corner = cuts[index];
    MergeCut<int> const sizes{static_cast<int>(cuts[index + 1].first - corner.first),
                              static_cast<int>(cuts[index + 1].second - corner.second)};
    int const present = sizes.first + sizes.second;
    stage(team, shared, corner, sizes);

    auto const first = [&](int i) { return shared.keys[i]; };
    auto const second = [&](int i) { return shared.keys[sizes.first + i]; };
    MergeCut<int> at = cut_merge<pairs>(first, second, sizes,
                                        Kokkos::min(team.rank() * items, present), problem.less);
    MergeCut<int> end = sizes;
    if constexpr (pairs) {
      shared.cuts[team.rank()] = at;
      team.barrier();
      if (team.rank() + 1 < Team::size) end = shared.cuts[team.rank() + 1];
    }

    // A part that is one longer begins with a pair, so `items` steps are enough.
    Kept held[items];
    unsigned keeps = 0;
    Key x = shared.keys[at.first];
    Key y = shared.keys[sizes.first + at.second];
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      auto const step = merge_step<Rule>(at, end, x, y, problem.less);
      if constexpr (keeps_slots) {
        held[k] = step.takes_first ? at.first : sizes.first + at.second;
      } else {
        held[k] = step.takes_first ? x : y;
      }
      keeps |= unsigned{!pairs || step.keeps} << k;
      if (step.takes_first) x = shared.keys[++at.first];
      if (step.takes_second) y = shared.keys[sizes.first + ++at.second];
    }

    int slot = team.rank() * items;
    Index const own = Kokkos::Experimental::popcount_builtin(keeps);
    if constexpr (pairs) {
      Index const before = team.exclusive_scan(own, Plus{}, shared.totals.scan);
      slot = team.rank() == 0 ? 0 : static_cast<int>(before);
      look_back.offer(team, index, slot + own);
      if (team.rank() == Team::size - 1) shared.kept = static_cast<int>(slot + own);
    } else if constexpr (!keeps_slots) {
      team.barrier();
    }
    Index const through = slot + own;
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      if ((keeps >> k & 1U) == 0) continue;
      if constexpr (keeps_slots) {
        shared.sources[slot++] = static_cast<std::uint16_t>(held[k]);
      } else {
        shared.keys[slot++] = held[k];
      }
    }
    if constexpr (pairs) {
      look_back.join(team, shared.totals, index, through, Plus{});
      write(team, shared, corner, sizes.first, shared.totals.before, shared.kept);
      if (team.rank() == 0 && index == tiles - 1)
        *count = static_cast<Count>(shared.totals.before + shared.kept);
    } else {
      team.barrier();
      write(team, shared, corner, sizes.first, index * tile, present);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void stage(Team const& team, Shared& shared, MergeCut<Index> corner,
                                         MergeCut<int> sizes) const {
    Key loaded[items];
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      int const slot = Kokkos::min(k * Team::size + team.rank(), sizes.first + sizes.second - 1);
      loaded[k] = slot < sizes.first ? problem.first(corner.first + slot)
                                     : problem.second(corner.second + (slot - sizes.first));
    }
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) shared.keys[k * Team::size + team.rank()] = loaded[k];
    if (team.rank() == 0) shared.keys[items * Team::size] = loaded[0];
    team.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(Team const& team, Shared const& shared,
                                         MergeCut<Index> corner, int from_first, Index place,
                                         int kept) const {
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      int const slot = k * Team::size + team.rank();
      if (slot >= kept) continue;
      int const source = keeps_slots ? shared.sources[slot] : slot;
      bool const is_first = source < from_first;
      problem.emit(place + team.rank() + k * Team::size, shared.keys[source], is_first,
                   is_first ? corner.first + source : corner.second + (source - from_first));
    }
  }
};

template <class Rule, class Exec, class Problem, class Count>
void merge_gpu(std::string const& label, Exec const& exec, Problem const& problem, Count* count,
               Scratch<Exec> scratch) {
  using Kernel = MergeGpu<Rule, Exec, Problem, Count>;
  Index const tiles = ceil_div(problem.size(), Kernel::tile);
  Kernel const kernel{problem,
                      tiles,
                      scratch.template take<MergeCut<Index>>(exec, tiles + 1),
                      {exec, Kernel::pairs ? tiles : 0, scratch},
                      count};
  backend::for_each_index(label + "::cut", exec, tiles + 1, kernel);
  backend::for_each_team<typename Kernel::Shared>(label, exec, tiles, kernel);
}

}  // namespace korral::detail
