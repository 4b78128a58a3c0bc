// The GPU schedule of tally_groups. Each group has a range of one large table, which the items of
// all groups fill at once with atomics, and which is then reduced as a segment.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/tallies/tally_common.hpp>

namespace korral::detail {

struct TallyBatch {
  Index end_group;
  Index first_place;
  Index end_place;
  Index first_item;
  Index end_item;
  Index first_slot;
  Index end_slot;
};

struct SlotsBefore {
  Index const* slots;
  Index first_slot;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index g) const { return slots[g] - first_slot; }
};

/// Groups count from the batch's first.
template <class Problem>
struct ScoreSlots {
  Problem problem;
  TallyBatch batch;
  Index first;
  Index const* slots;
  std::uint32_t const* keys;
  std::int64_t const* totals;

  KOKKOS_FORCEINLINE_FUNCTION typename Problem::Total operator()(Index g, Index at) const {
    if (keys[at] == KeyWeight::none) return problem.identity;
    return problem.score(first + g, static_cast<std::int32_t>(keys[at]), totals[at]);
  }

  KOKKOS_FUNCTION void operator()(Index at) const {
    if (keys[at] == KeyWeight::none) return;
    (*this)(partition_point(first, batch.end_group,
                            [&](Index g) { return slots[g + 1] - batch.first_slot <= at; }) -
                first,
            at);
  }
};

template <class Problem>
struct StoreGroup {
  Problem problem;
  Index first;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index g, typename Problem::Total const& total) const {
    problem.store(first + g, total);
  }
};

/// Takes the groups from `first` on whose tables fit together, and returns where it stopped.
/// `items` and `slots` are the prefix sums over all places and groups.
template <class Exec, class Problem>
KORRAL_HOLDS_LAMBDAS Index tally_batch_gpu(std::string const& label, Exec const& exec,
                                           Problem const& problem, Index first,
                                           Index const* group_of, Index const* items,
                                           Index const* slots, Scratch<Exec> scratch) {
  auto* const found = scratch.template take<TallyBatch>(exec, 1);
  backend::for_each_index(
      label, exec, 1, KOKKOS_LAMBDA(Index) {
        constexpr Index most_slots = 1 << 23;
        auto const& groups = problem.groups;
        Index const end = partition_point(first + 1, groups.count, [&](Index g) {
          return slots[g + 1] - slots[first] <= most_slots;
        });
        *found = {end,
                  groups.first(first),
                  groups.first(end),
                  items[groups.first(first)],
                  items[groups.first(end)],
                  slots[first],
                  slots[end]};
      });
  TallyBatch const batch = read_back(label, exec, found);
  Index const size = batch.end_slot - batch.first_slot;
  auto* const keys = scratch.template take<std::uint32_t>(exec, size);
  auto* const totals = scratch.template take<std::int64_t>(exec, size);
  backend::for_each_index(
      label, exec, size, KOKKOS_LAMBDA(Index at) {
        keys[at] = KeyWeight::none;
        totals[at] = 0;
      });
  // An item must vote exactly once, which reduce_segments doesn't promise, so each finds its row.
  backend::for_each_index(
      label + "::vote", exec, batch.end_item - batch.first_item, KOKKOS_LAMBDA(Index k) {
        Index const item = batch.first_item + k;
        Index const place = partition_point(batch.first_place, batch.end_place,
                                            [&](Index p) { return items[p + 1] <= item; });
        Index const g = group_of != nullptr ? group_of[place] : place;
        KeyWeight const vote = problem.vote(g, problem.groups.rows[place],
                                            problem.groups.begin(place) + item - items[place]);
        if (vote.key == KeyWeight::none) return;
        Index const base = slots[g] - batch.first_slot;
        Index const room = slots[g + 1] - slots[g];
        Index at = home_slot(vote.key, room);
        for (;; at = at + 1 == room ? 0 : at + 1) {
          std::uint32_t const held = Kokkos::atomic_compare_exchange(
              keys + base + at, std::uint32_t{KeyWeight::none}, vote.key);
          if (held == KeyWeight::none || held == vote.key) break;
        }
        Kokkos::atomic_add(totals + base + at, vote.weight);
      });
  ScoreSlots<Problem> const score{problem, batch, first, slots, keys, totals};
  if constexpr (only_visits<decltype(problem.score)>) {
    backend::for_each_index(label + "::visit", exec, size, score);
  } else {
    reduce_segments(label + "::score", exec, batch.end_group - first, size,
                    SlotsBefore{slots + first, batch.first_slot}, problem.identity, problem.op,
                    score, StoreGroup<Problem>{problem, first}, scratch);
  }
  return batch.end_group;
}

/// The prefix sums of size(i), with a closing one.
template <class Exec, class Size>
KORRAL_HOLDS_LAMBDAS Index const* prefix_sums(std::string const& label, Exec const& exec,
                                              Index count, Size const& size,
                                              Scratch<Exec>& scratch) {
  auto* const sums = scratch.template take<Index>(exec, count + 1);
  scan_indices<Index>(
      label, exec, count + 1, KOKKOS_LAMBDA(Index i) { return i < count ? size(i) : 0; }, Plus{},
      KOKKOS_LAMBDA(Index i, Index before, Index) { sums[i] = before; }, scratch);
  return sums;
}

template <class Exec, class Problem>
KORRAL_HOLDS_LAMBDAS void tally_gpu(std::string const& label, Exec const& exec,
                                    Problem const& problem, Scratch<Exec> scratch) {
  auto const groups = problem.groups;
  Index const keys = problem.keys;
  Index const places = groups.starts != nullptr
                           ? read_back(label, exec, groups.starts + groups.count)
                           : groups.count;
  Index const* const items = prefix_sums(
      label, exec, places,
      KOKKOS_LAMBDA(Index place) { return groups.end(place) - groups.begin(place); }, scratch);
  Index const* const slots = prefix_sums(
      label, exec, groups.count,
      KOKKOS_LAMBDA(Index g) {
        return (3 * Min{}(items[groups.first(g + 1)] - items[groups.first(g)], keys) + 1) / 2;
      },
      scratch);
  Index* const group_of =
      groups.starts != nullptr ? scratch.template take<Index>(exec, places) : nullptr;
  backend::for_each_index(
      label, exec, group_of != nullptr ? places : 0, KOKKOS_LAMBDA(Index place) {
        group_of[place] = partition_point(Index{0}, groups.count,
                                          [&](Index g) { return groups.starts[g + 1] <= place; });
      });
  for (Index g = 0; g < groups.count;)
    g = tally_batch_gpu(label, exec, problem, g, group_of, items, slots, scratch);
}

}  // namespace korral::detail
