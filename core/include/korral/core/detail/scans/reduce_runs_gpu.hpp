// The GPU schedule of reduce_by_key, which reads the values once and still in a fixed order. A
// first pass counts each chunk's runs from the keys alone. A second finishes the runs that begin
// and end within a chunk, and a scan over the chunks those that cross.
#pragma once

#include <korral/core/detail/scans/scan.hpp>

namespace korral::detail {

template <class T>
struct ChunkOfRuns {
  bool has_head;  ///< Whether its first item goes on with an earlier run.
  T head;         ///< The total of the items before its first run.
  CountedValue<T> tail;
};

template <class Scan, class Counts>
struct RunsShared {
  Scan scan;
  Counts counts;
  Index runs_before;
};

/// Calls emit.open(run, i) with each run's first item, and emit.close(run, total), or for the last
/// run emit.finish(the total and the number of runs). `count` isn't 0.
template <class T, class Exec, class Read, class Begins, class Op, class Emit>
KORRAL_HOLDS_LAMBDAS void reduce_runs_gpu(std::string const& label, Exec const& exec, Index count,
                                          Read const& read, Begins const& begins, Op const& op,
                                          Emit const& emit, Scratch<Exec> scratch) {
  // Within a chunk, runs are counted in 32 bits, so that a tile holds over twice as many items.
  using Local = CountedValue<T, std::uint32_t>;
  using Scanner = TileScanner<Local, Exec, CountingOp<Op>>;
  using Team = backend::Team<Exec>;
  using Counts = typename Team::template ScanStorage<Index>;
  Index const most_teams = 2 * backend::resident_teams(exec);
  Index const chunk =
      std::min<Index>(ceil_div(ceil_div(count, Scanner::tile), most_teams), 1 << 18) *
      Scanner::tile;
  Index const teams = ceil_div(count, chunk);
  auto* const counts = scratch.template take<Index>(exec, std::max(teams, most_teams));
  auto* const chunks = scratch.template take<ChunkOfRuns<T>>(exec, std::max(teams, most_teams));
  CountingOp<Op> const join{op};

  backend::for_each_team<Counts>(
      label + "::count", exec, teams - 1, KOKKOS_LAMBDA(Team const& team, Counts& shared) {
        Index own = 0;
        KORRAL_UNROLL(8)
        for (Index k = team.rank(); k < chunk; k += Team::size)
          own += begins(team.index() * chunk + k) ? 1 : 0;
        Index const others = team.exclusive_scan(own, Plus{}, shared);
        if (team.rank() == Team::size - 1) counts[team.index()] = others + own;
      });

  using Shared = RunsShared<typename Scanner::Shared, Counts>;
  backend::for_each_team<Shared>(
      label, exec, teams, KOKKOS_LAMBDA(Team const& team, Shared& shared) {
        Index earlier = 0;
        for (Index c = team.rank(); c < team.index(); c += Team::size) earlier += counts[c];
        earlier += team.exclusive_scan(earlier, Plus{}, shared.counts);
        if (team.rank() == Team::size - 1) shared.runs_before = earlier;
        team.barrier();
        Index const base = shared.runs_before;
        Index const first = team.index() * chunk;
        ChunkOfRuns<T>& own = chunks[team.index()];
        Scanner scanner(team, shared.scan, join);
        scanner.feed(first, Kokkos::min(first + chunk, count),
                     ReadRun<Local, Read, Begins>{read, begins},
                     [&](Index i, Local const& before, Local const& through) {
                       if (through.runs == before.runs) return;
                       emit.open(base + before.runs, i);
                       if (before.runs > 0) return emit.close(base + before.runs - 1, before.value);
                       own.has_head = i > first;
                       own.head = before.value;
                     });
        if (team.rank() == 0) own.tail = {scanner.total().value, scanner.total().runs};
      });

  scan_indices<CountedValue<T>>(
      label + "::join", exec, teams, KOKKOS_LAMBDA(Index c) { return chunks[c].tail; }, join,
      KOKKOS_LAMBDA(Index c, CountedValue<T> const& before, CountedValue<T> const& through) {
        if (c > 0 && through.runs != before.runs) {
          emit.close(before.runs - 1, chunks[c].has_head
                                          ? static_cast<T>(op(before.value, chunks[c].head))
                                          : before.value);
        }
        if (c == teams - 1) emit.finish(through);
      },
      scratch);
}

}  // namespace korral::detail
