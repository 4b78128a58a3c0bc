// The GPU schedule of tally_groups. A team takes a stretch of groups. A thread tallies a tiny one
// alone. A larger one gets some of the team's threads, its lanes, and with each lane a part of a
// table in shared memory; the team takes as many such groups at once as it has lanes for. Those
// too large for that are listed for tally_large_gpu.hpp.
#pragma once

#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/support/bitmap.hpp>
#include <korral/core/detail/tallies/tally_large_gpu.hpp>

namespace korral::detail {

template <class Exec, class Problem>
struct TallyInTeams {
  using Team = backend::Team<Exec>;
  using Total = decltype(Problem::identity);
  static constexpr int size = Team::size;
  static constexpr int items_in_a_lane = 9;
  static constexpr int slots_in_a_lane = 13;  ///< Odd, so that lanes read different banks.
  static constexpr int most_items_alone = 24;
  static constexpr int most_rows = std::min(size, 64);  ///< One thread has to measure them.

  using Table = SharedTable<Team, size * slots_in_a_lane>;

  struct Shared {
    static constexpr unsigned teams_at_once = 4;

    union {
      Table table;
      typename Team::template ScanStorage<SegmentedValue<Total>> totals;
    };
    int lane_ends[size];  ///< For each group. The others are for each lane, and its row.
    Index rows[size];
    std::uint16_t item_ends[size];
    std::uint8_t owners[size];
    typename Team::template ScanStorage<int> counts;

    KOKKOS_FUNCTION int first_lane(int owner) const { return owner > 0 ? lane_ends[owner - 1] : 0; }
  };

  Problem problem;
  Index groups;
  int width;  ///< The groups of one team.
  LargeGroup* large;
  std::uint64_t* listed;  ///< The large groups in the high half, and their rows in the low.

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const own = team.index() * width + team.rank();
    int const lanes = team.rank() < width && own < groups ? lanes_wanted(own) : 0;
    if (!team.any(lanes > 0)) return;
    shared.lane_ends[team.rank()] = sum_through(team, shared, lanes);
    team.barrier();
    for (int begin = 0; begin < shared.lane_ends[size - 1];) {
      int const end = shared.first_lane(
          partition_point(0, size, [&](int k) { return shared.lane_ends[k] <= begin + size; }));
      tally_together(team, shared, begin, end);
      begin = end;
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static int sum_through(Team const& team, Shared& shared, int count) {
    int const before = team.exclusive_scan(count, Plus{}, shared.counts);
    return team.rank() == 0 ? count : before + count;
  }

  /// None if the group is tiny, and now done, or large, and now listed.
  KOKKOS_FORCEINLINE_FUNCTION int lanes_wanted(Index g) const {
    auto const places = problem.groups.places(g);
    Index const rows = places.end - places.begin;
    if (rows <= most_rows) {
      Index const items = problem.items_in(places.begin, places.end);
      if (items <= Min{}(4 + 4 * rows, Index{most_items_alone})) {
        tally_alone(g, places.begin, places.end);
        return 0;
      }
      Index const lanes = Max{}(rows, ceil_div(items, items_in_a_lane));
      if (lanes <= size) return static_cast<int>(lanes);
    }
    std::uint64_t const before = Kokkos::atomic_fetch_add(
        listed, (std::uint64_t{1} << 32) + static_cast<std::uint64_t>(rows));
    large[before >> 32] = {static_cast<std::uint32_t>(g), static_cast<std::uint32_t>(before)};
    return 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void tally_alone(Index g, Index first, Index end) const {
    std::uint32_t keys[most_items_alone];
    std::int64_t totals[most_items_alone];
    int count = 0;
    for (Index place = first; place < end; ++place) {
      Index const row = problem.row(place);
      for (Index item = problem.begin(row), stop = problem.begin(row + 1); item < stop; ++item) {
        KeyWeight const vote = problem.vote(g, row, item);
        if (vote.key == KeyWeight::none) continue;
        int at = 0;
        while (at < count && keys[at] != vote.key) ++at;
        totals[at] = at == count ? vote.weight : totals[at] + vote.weight;
        if (at == count) keys[count++] = vote.key;
      }
    }
    auto total = problem.identity;
    for (int k = 0; k < count; ++k)
      total = problem.op(total, problem.score(g, static_cast<std::int32_t>(keys[k]), totals[k]));
    problem.store(g, total);
  }

  /// Takes the groups whose lanes lie in [begin, end).
  KOKKOS_FORCEINLINE_FUNCTION void tally_together(Team const& team, Shared& shared, int begin,
                                                  int end) const {
    int const rank = team.rank();
    int const lane = begin + rank;
    int const owner =
        partition_point(0, width - 1, [&](int k) { return shared.lane_ends[k] <= lane; });
    Index const g = team.index() * width + owner;
    int length = 0;
    if (lane < end) {
      auto const places = problem.groups.places(g);
      if (Index const place = places.begin + lane - shared.first_lane(owner); place < places.end) {
        shared.rows[rank] = problem.row(place);
        length = static_cast<int>(problem.items_in(place, place + 1));
      }
    }
    shared.table.clear(team);
    shared.owners[rank] = static_cast<std::uint8_t>(owner);
    shared.item_ends[rank] = static_cast<std::uint16_t>(sum_through(team, shared, length));
    team.barrier();
    cast_votes(team, shared, begin);
    team.barrier();
    SegmentedValue<Total> const own{score_slots(g, shared.table, rank),
                                    lane == shared.first_lane(owner)};
    team.barrier();
    SegmentedOp<decltype(Problem::op)> const op{problem.op};
    auto const before = team.exclusive_scan(own, op, shared.totals);
    if (lane < end && lane + 1 == shared.lane_ends[owner]) problem.store(g, op(before, own).value);
    team.barrier();
  }

  /// The item at a place among those of all lanes' rows, and that row's lane.
  KOKKOS_FORCEINLINE_FUNCTION Index item_at(Shared const& shared, int place, int& lane) const {
    lane = 0;
    KORRAL_UNROLL(8)
    for (int step = size / 2; step > 0; step /= 2)
      lane += shared.item_ends[lane + step - 1] <= place ? step : 0;
    return problem.begin(shared.rows[lane] + 1) + place - shared.item_ends[lane];
  }

  /// The items are dealt out to all threads.
  KOKKOS_FORCEINLINE_FUNCTION void cast_votes(Team const& team, Shared& shared, int begin) const {
    int const items = shared.item_ends[size - 1];
    int lane = 0;
    if (team.rank() * items_in_a_lane < items)
      problem.vote.prefetch(item_at(shared, team.rank() * items_in_a_lane, lane));
    for (int taken = 0; taken < items; taken += size) {
      team.group_barrier();  // Or threads that needed more probes would stay apart.
      int const place = taken + team.rank();
      if (place >= items) continue;
      Index const item = item_at(shared, place, lane);
      int const owner = shared.owners[lane];
      KeyWeight const vote = problem.vote(team.index() * width + owner, shared.rows[lane], item);
      if (vote.key == KeyWeight::none) continue;
      int const first = (shared.first_lane(owner) - begin) * slots_in_a_lane;
      int const end = (shared.lane_ends[owner] - begin) * slots_in_a_lane;
      int at = first + static_cast<int>(home_slot(vote.key, end - first));
      while (!shared.table.try_add(at, vote)) at = at + 1 == end ? first : at + 1;
    }
  }

  /// The keys are found first, so that no thread of a warp idles at an empty slot.
  KOKKOS_FORCEINLINE_FUNCTION Total score_slots(Index g, Table const& table, int rank) const {
    Bitmap::Word used = 0;
    KORRAL_UNROLL(slots_in_a_lane)
    for (int k = 0; k < slots_in_a_lane; ++k)
      used |= table.keys[rank * slots_in_a_lane + k] != KeyWeight::none ? Bitmap::bit(k) : 0;
    Total total = problem.identity;
    for_each_bit(used, [&](int k) {
      int const at = rank * slots_in_a_lane + k;
      total = problem.op(
          total, problem.score(g, static_cast<std::int32_t>(table.keys[at]), table.total(at)));
    });
    return total;
  }
};

template <class Exec, class Problem>
KORRAL_HOLDS_LAMBDAS void tally_gpu(std::string const& label, Exec const& exec,
                                    Problem const& problem, Scratch<Exec> scratch) {
  using Kernel = TallyInTeams<Exec, Problem>;
  Index const groups = problem.groups.size();
  auto* const large = scratch.template take<LargeGroup>(exec, groups);
  auto* const listed = scratch.template take<std::uint64_t>(exec, 1);
  auto const width =
      static_cast<int>(std::clamp<Index>(groups / backend::resident_teams(exec), 1, Kernel::size));
  backend::for_each_index(label, exec, 1, KOKKOS_LAMBDA(Index) { *listed = 0; });
  backend::for_each_team<typename Kernel::Shared>(label + "::teams", exec, ceil_div(groups, width),
                                                  Kernel{problem, groups, width, large, listed});
  if (std::uint64_t const both = read_back(label, exec, listed); both != 0) {
    tally_large_groups(
        label, exec, problem,
        {large, static_cast<Index>(both >> 32), static_cast<Index>(both & low_bits(32))}, scratch);
  }
}

}  // namespace korral::detail
