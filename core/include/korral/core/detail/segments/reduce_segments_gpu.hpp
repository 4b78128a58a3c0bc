// The GPU schedule of reduce_segments: a team takes a merge-path tile, and each thread an equal
// number of its steps. After short_segments_gpu.hpp, only the uneven blocks are left to do.
#pragma once

#include <korral/core/detail/scans/scan_gpu.hpp>
#include <korral/core/detail/segments/short_segments_gpu.hpp>

namespace korral::detail {

template <class T, class Exec, class Reducer>
struct ReduceSegmentsGpu {
  using Team = backend::Team<Exec>;
  using Item = typename Reducer::Item;
  using StoreSum = typename Reducer::StoreSum;
  static constexpr int steps = Reducer::steps;
  using Path = TeamPath<Exec, steps>;

  struct Walk {
    Item values[Path::tile];
    typename Path::Shared path;
  };

  struct Shared {
    union {
      Walk walk;
      T totals[Path::tile];
    };
    typename Team::template ScanStorage<SegmentedValue<T>> scan;
    typename Team::template ScanStorage<StoreSum> stored;
  };

  Reducer reducer;
  Index teams;
  UnevenBlocks<Exec> uneven;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    if constexpr (!Reducer::Options::tries_short_segments) {
      reduce_tile(team, shared, team.index());
    } else if (uneven.any()) {
      for (Index t = team.index(); t < reducer.tiles; t += teams) {
        Index const last = Kokkos::min(reducer.corners[t + 1].segment, reducer.segments - 1);
        if (uneven.have_any(reducer.corners[t].segment, last)) {
          reduce_tile(team, shared, t);
          team.barrier();
        } else if (team.rank() == 0) {
          reducer.tails[t] = {reducer.identity, true};
          reducer.store_sums[t] = {};
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void reduce_tile(Team const& team, Shared& shared, Index t) const {
    Path const path(team, shared.walk.path, reducer.corners + t, reducer.offset);
    evaluate(team, shared.walk, path);
    fold(team, shared, path, t);
    StoreSum stored{};
    // Neighbouring threads store neighbouring segments.
    for (int s = team.rank(); s < path.segments; s += Team::size) {
      if (s == 0) {
        reducer.heads[t] = shared.totals[0];
      } else if (!Reducer::Options::tries_short_segments || uneven.have(path.corner.segment + s)) {
        stored = stored + store_segment<typename Reducer::Options>(
                              reducer.store, path.corner.segment + s, shared.totals[s]);
      }
    }
    if constexpr (Reducer::Options::sums_stores) {
      auto const others = team.exclusive_scan(stored, Plus{}, shared.stored);
      if (team.rank() == Team::size - 1) reducer.store_sums[t] = others + stored;
    }
  }

  /// Neighbouring threads take neighbouring items, with all their loads in flight at once.
  KOKKOS_FORCEINLINE_FUNCTION void evaluate(Team const& team, Walk& shared,
                                            Path const& path) const {
    if (path.items > 0) {
      int const first = team.rank() - static_cast<int>(path.corner.item & (path_slack<Exec> - 1));
      Item loaded[steps];
      KORRAL_UNROLL(16)
      for (int k = 0; k < steps; ++k) {
        int const slot = Kokkos::max(Kokkos::min(first + k * Team::size, path.items - 1), 0);
        loaded[k] =
            reducer.value(path.corner.segment + shared.path.owners[slot], path.corner.item + slot);
      }
      KORRAL_UNROLL(16)
      for (int k = 0; k < steps; ++k) {
        int const slot = first + k * Team::size;
        if (slot >= 0 && slot < path.items) shared.values[slot] = loaded[k];
      }
    }
    team.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void fold(Team const& team, Shared& shared, Path const& path,
                                        Index t) const {
    SegmentedValue<T> open{reducer.identity, false};
    T ended[steps];
    int item = path.first_item;
    KORRAL_UNROLL(16)
    for (int k = 0; k < steps; ++k) {
      ended[k] = open.value;
      if (path.ends_segment(k)) {
        open = {reducer.identity, true};
      } else if (item < path.items) {
        open.value = reducer.op(open.value, static_cast<T>(shared.walk.values[item++]));
      }
    }

    SegmentedOp<decltype(reducer.op)> const join{reducer.op};
    SegmentedValue<T> before = team.exclusive_scan(open, join, shared.scan);
    if (team.rank() == 0) before = {reducer.identity, false};
    if (team.rank() == Team::size - 1) reducer.tails[t] = join(before, open);
    int segment = path.first_segment;
    KORRAL_UNROLL(16)
    for (int k = 0; k < steps; ++k) {
      if (!path.ends_segment(k)) continue;
      shared.totals[segment] = segment == path.first_segment
                                   ? static_cast<T>(reducer.op(before.value, ended[k]))
                                   : ended[k];
      ++segment;
    }
    team.barrier();
  }
};

/// The kernels before and after the tiles'. With no uneven block, they end at once.
template <class T, class Exec, class Reducer>
struct CutAndJoinGpu {
  using Open = SegmentedValue<T>;

  struct Join {
    Reducer reducer;
    UnevenBlocks<Exec> uneven;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(Index t, Open const& before,
                                                Open const& /*through*/) const {
      Index const segment = reducer.corners[t].segment;
      if (segment < reducer.segments && uneven.have(segment)) reducer.join(t, before.value);
    }
  };
  using Scan = ScanGpu<Open, Emits::items, Exec, ReadArray<Open>, OneRun,
                       SegmentedOp<decltype(Reducer::op)>, Join>;

  Scan scan;

  KOKKOS_FUNCTION void operator()(Index t) const {
    if (!scan.emit.uneven.any()) return;
    scan.emit.reducer.cut(t);
    for (Index cell = t; cell < scan.look_back.cell_count(); cell += scan.count + 1)
      scan.look_back(cell);
  }

  KOKKOS_FUNCTION void operator()(backend::Team<Exec> const& team,
                                  typename Scan::Shared& shared) const {
    if (scan.emit.uneven.any()) scan(team, shared);
  }
};

template <class StoreSum, class Exec>
struct ReadStoreSums {
  Index blocks;
  StoreSum const* of_blocks;
  StoreSum const* of_tiles;
  UnevenBlocks<Exec> uneven;

  KOKKOS_FORCEINLINE_FUNCTION StoreSum operator()(Index k) const {
    if (k < blocks) return of_blocks[k];
    return uneven.any() ? of_tiles[k - blocks] : StoreSum{};
  }
};

template <class T, class Exec, class Reducer>
void reduce_segments_gpu(std::string const& label, Exec const& exec, Reducer const& reducer,
                         [[maybe_unused]] Index most_items, Scratch<Exec> scratch) {
  using Options = typename Reducer::Options;
  using StoreSum = typename Reducer::StoreSum;
  Index const tiles = reducer.tiles;
  Index teams = tiles;
  ReadStoreSums<StoreSum, Exec> sums{0, nullptr, reducer.store_sums, {}};
  if constexpr (Options::tries_short_segments) {
    if (most_items <= longest_short_mean * reducer.segments) {
      using Short = ReduceShortSegmentsGpu<T, Exec, Reducer>;
      Index const blocks = ceil_div(reducer.segments, Short::block);
      Short const kernel{reducer, UnevenBlocks<Exec>::take(exec, blocks, scratch),
                         scratch.template take<StoreSum>(exec, blocks)};
      backend::for_each_team<typename Short::Shared>(label + "::short", exec, blocks, kernel);
      sums = {blocks, kernel.store_sums, reducer.store_sums, kernel.uneven};
      teams = std::min(tiles, 2 * backend::resident_teams(exec));  // Even idle teams take time.
    }
  }

  using Ends = CutAndJoinGpu<T, Exec, Reducer>;
  using Tiles = ReduceSegmentsGpu<T, Exec, Reducer>;
  Index const joins = ceil_div(tiles, Ends::Scan::tile);
  Ends const ends{
      {tiles, {reducer.tails}, {}, {reducer.op}, {reducer, sums.uneven}, {exec, joins, scratch}}};
  backend::for_each_index(label + "::cut", exec, tiles + 1, ends);
  backend::for_each_team<typename Tiles::Shared, Options::occupancy>(
      label, exec, teams, Tiles{reducer, teams, sums.uneven});
  backend::for_each_team<typename Ends::Scan::Shared>(label + "::join", exec, joins, ends);
  if constexpr (Options::sums_stores) {
    reduce_indices(label + "::tally", exec, sums.blocks + tiles, StoreSum{}, Plus{}, sums,
                   reducer.store.total, scratch);
  }
}

}  // namespace korral::detail
