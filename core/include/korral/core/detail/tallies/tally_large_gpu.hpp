// Tallies the groups that are too large for a GPU team. Each has a range of one table, which the
// items of many groups fill at once with atomics, and which is then reduced as a segment. They go
// in batches, which bounds the table.
#pragma once

#include <korral/core/detail/scans/prefix_sums.hpp>
#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/tallies/shared_table.hpp>

namespace korral::detail {

/// A group, and where its rows begin among those of all such.
struct LargeGroup {
  std::uint32_t group;
  std::uint32_t first_row;
};

struct LargeRow {
  Index row;
  Index owner;  ///< Among the large groups.
};

/// `items` and `slots` are prefix sums over the rows and the groups.
struct LargeGroups {
  LargeGroup const* groups;
  Index count;
  Index row_count;
  LargeRow const* rows = nullptr;
  Index const* items = nullptr;
  Index const* slots = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION Index first_row(Index k) const {
    return k < count ? groups[k].first_row : row_count;
  }
};

/// Where a batch of large groups begins or ends.
struct TallyCut {
  Index group;
  Index row;
  Index item;
  Index slot;
};

template <class Problem>
struct TallyBatch {
  Problem problem;
  LargeGroups large;
  TallyCut from;
  TallyCut to;
  std::uint32_t* keys;
  std::int64_t* totals;

  /// Groups count from the batch's first.
  KOKKOS_FORCEINLINE_FUNCTION Index first_slot(Index k) const {
    return large.slots[from.group + k] - from.slot;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index group(Index k) const {
    return large.groups[from.group + k].group;
  }

  /// The row of an item, which is among those from `first` to `last`.
  KOKKOS_FORCEINLINE_FUNCTION Index row_of(Index item, Index first, Index last) const {
    return partition_point(first, last, [&](Index r) { return large.items[r + 1] <= item; });
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t slot_for(Index k, std::uint32_t key) const {
    Index const base = first_slot(k);
    Index const room = first_slot(k + 1) - base;
    for (Index at = home_slot(key, room);; at = at + 1 == room ? 0 : at + 1) {
      std::uint32_t held = backend::load_cached(keys + base + at);
      if (held == KeyWeight::none)
        held = Kokkos::atomic_compare_exchange(keys + base + at, held, key);
      if (held == KeyWeight::none || held == key) return static_cast<std::uint32_t>(base + at);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION auto score(Index k, Index at) const {
    if (keys[at] == KeyWeight::none) return problem.identity;
    return static_cast<decltype(problem.identity)>(
        problem.score(group(k), static_cast<std::int32_t>(keys[at]), totals[at]));
  }

  KOKKOS_FUNCTION void visit(Index at) const {
    if (keys[at] == KeyWeight::none) return;
    score(partition_point(Index{0}, to.group - from.group,
                          [&](Index k) { return first_slot(k + 1) <= at; }),
          at);
  }
};

/// A team takes a tile of items. Atomics on a popular key's total would queue, so the team adds up
/// what it can in shared memory first.
template <class Exec, class Problem>
struct VoteInBatch {
  using Team = backend::Team<Exec>;
  static constexpr int tile = 4 * Team::size;
  static constexpr int cached = 2 * Team::size;
  using Shared = SharedTable<Team, cached>;  ///< Its keys are slots of the batch.

  TallyBatch<Problem> batch;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& cache) const {
    Index const begin = batch.from.item + team.index() * tile;
    Index const end = Min{}(begin + tile, batch.to.item);
    Index const first_row = batch.row_of(begin, batch.from.row, batch.to.row);
    Index const last_row = batch.row_of(end - 1, first_row, batch.to.row);
    cache.clear(team);
    team.barrier();
    for (Index taken = begin; taken < end; taken += Team::size) {
      team.group_barrier();
      Index const item = taken + team.rank();
      if (item >= end) continue;
      Index const r = batch.row_of(item, first_row, last_row);
      LargeRow const own = batch.large.rows[r];
      Index const k = own.owner - batch.from.group;
      KeyWeight const vote = batch.problem.vote(
          batch.group(k), own.row, batch.problem.begin(own.row) + item - batch.large.items[r]);
      if (vote.key == KeyWeight::none) continue;
      std::uint32_t const slot = batch.slot_for(k, vote.key);
      if (!cache.try_add(static_cast<int>(slot % cached), {slot, vote.weight}))
        Kokkos::atomic_add(batch.totals + slot, vote.weight);
    }
    team.barrier();
    for (int at = team.rank(); at < cached; at += Team::size) {
      if (cache.keys[at] != KeyWeight::none)
        Kokkos::atomic_add(batch.totals + cache.keys[at], cache.total(at));
    }
  }
};

template <class Exec, class Problem>
KORRAL_HOLDS_LAMBDAS void tally_batch_gpu(std::string const& label, Exec const& exec,
                                          TallyBatch<Problem> const& batch, Scratch<Exec> scratch) {
  using Total = decltype(Problem::identity);
  using Vote = VoteInBatch<Exec, Problem>;
  Index const size = batch.to.slot - batch.from.slot;
  backend::for_each_index(
      label + "::clear", exec, size, KOKKOS_LAMBDA(Index at) {
        batch.keys[at] = KeyWeight::none;
        batch.totals[at] = 0;
      });
  backend::for_each_team<typename Vote::Shared>(
      label + "::vote", exec, ceil_div(batch.to.item - batch.from.item, Vote::tile), Vote{batch});
  auto const visit = KOKKOS_LAMBDA(Index at) { batch.visit(at); };
  auto const first_slot = KOKKOS_LAMBDA(Index k) { return batch.first_slot(k); };
  auto const score = KOKKOS_LAMBDA(Index k, Index at) { return batch.score(k, at); };
  auto const store = KOKKOS_LAMBDA(Index k, Total const& total) {
    batch.problem.store(batch.group(k), total);
  };
  if constexpr (only_visits<decltype(Problem::score)>) {
    backend::for_each_index(label + "::visit", exec, size, visit);
  } else {
    reduce_segments(label + "::score", exec, batch.to.group - batch.from.group, size, first_slot,
                    batch.problem.identity, batch.problem.op, score, store, scratch);
  }
}

template <class Exec, class Problem>
KORRAL_HOLDS_LAMBDAS void tally_large_groups(std::string const& label, Exec const& exec,
                                             Problem const& problem, LargeGroups large,
                                             Scratch<Exec> scratch) {
  auto* const rows = scratch.template take<LargeRow>(exec, large.row_count);
  large.rows = rows;
  backend::for_each_index(
      label, exec, large.row_count, KOKKOS_LAMBDA(Index r) {
        Index const k = partition_point(Index{0}, large.count,
                                        [&](Index i) { return large.first_row(i + 1) <= r; });
        Index const first = problem.groups.places(large.groups[k].group).begin;
        rows[r] = {problem.row(first + r - large.first_row(k)), k};
      });
  large.items = prefix_sums(
      label, exec, large.row_count,
      KOKKOS_LAMBDA(Index r) {
        return problem.begin(rows[r].row + 1) - problem.begin(rows[r].row);
      },
      scratch);
  large.slots = prefix_sums(
      label, exec, large.count,
      KOKKOS_LAMBDA(Index k) {
        Index const items = large.items[large.first_row(k + 1)] - large.items[large.first_row(k)];
        return (3 * Min{}(items, problem.keys) + 1) / 2;
      },
      scratch);
  constexpr int batches = 32;  // For each look that the host takes.
  Index const batch_slots = std::clamp<Index>(problem.all_items / 16, 1 << 18, 1 << 23);
  using Cuts = Kokkos::Array<TallyCut, batches + 1>;
  auto* const found = scratch.template take<Cuts>(exec, 1);
  for (Index first = 0; first < large.count;) {
    backend::for_each_index(
        label, exec, batches + 1, KOKKOS_LAMBDA(Index b) {
          Index const k = partition_point(first, large.count, [&](Index i) {
            return large.slots[i] - large.slots[first] < b * batch_slots;
          });
          (*found)[b] = {k, large.first_row(k), large.items[large.first_row(k)], large.slots[k]};
        });
    Cuts const cuts = read_back(label, exec, found);
    for (int b = 0; b < batches && cuts[b].group < large.count; ++b) {
      if (cuts[b].group == cuts[b + 1].group) continue;
      Scratch<Exec> table(scratch);
      // Sizes are rounded up, so that the table is seldom allocated anew.
      Index const size =
          ceil_div(cuts[b + 1].slot - cuts[b].slot, batch_slots / 8) * (batch_slots / 8);
      TallyBatch<Problem> const batch{problem,
                                      large,
                                      cuts[b],
                                      cuts[b + 1],
                                      table.template take<std::uint32_t>(exec, size),
                                      table.template take<std::int64_t>(exec, size)};
      tally_batch_gpu(label, exec, batch, table);
    }
    first = cuts[batches].group;
  }
}

}  // namespace korral::detail
