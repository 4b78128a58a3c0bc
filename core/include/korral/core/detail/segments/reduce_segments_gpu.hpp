// The GPU schedule of reduce_segments: a team takes a merge-path tile, and each thread an equal
// number of its steps. Where all of a tile's segments are short, a thread may take whole ones.
#pragma once

#include <korral/core/detail/segments/reduce_segments_common.hpp>

namespace korral::detail {

template <class T, class Exec, class Reducer>
struct ReduceSegmentsGpu {
  using Team = backend::Team<Exec>;
  using Item = typename Reducer::Item;
  using StoreSum = typename Reducer::StoreSum;
  static constexpr int steps = Reducer::steps;
  static constexpr Index short_segment = 8;
  using Path = TeamPath<Exec, steps>;

  struct Tile {
    PathPoint begin;
    PathPoint end;
  };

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

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    if constexpr (Reducer::Options::thread_per_short_segment) {
      Tile const tile{reducer.corners[team.index()], reducer.corners[team.index() + 1]};
      if (has_only_short_segments(team, tile)) return fold_by_segment(team, tile);
    }
    [[maybe_unused]] StoreSum const stored = fold_by_step(team, shared);
    if constexpr (Reducer::Options::sums_stores) {
      auto const others = team.exclusive_scan(stored, Plus{}, shared.stored);
      if (team.rank() == Team::size - 1) reducer.store_sums[team.index()] = others + stored;
    }
  }

  /// Where a segment's part of the tile begins.
  KOKKOS_FORCEINLINE_FUNCTION Index start(Tile const& tile, Index segment) const {
    if (segment == tile.begin.segment) return tile.begin.item;
    return segment > tile.end.segment ? tile.end.item : static_cast<Index>(reducer.offset(segment));
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_only_short_segments(Team const& team,
                                                           Tile const& tile) const {
    if (tile.end.item - tile.begin.item > short_segment * (tile.end.segment - tile.begin.segment))
      return false;
    bool is_long = false;
    for (Index s = tile.begin.segment + team.rank(); s <= tile.end.segment; s += Team::size)
      is_long |= start(tile, s + 1) - start(tile, s) > short_segment;
    return !team.any(is_long);
  }

  /// As in a mesh, where sharing the steps out would cost more than taking them.
  KOKKOS_FORCEINLINE_FUNCTION void fold_by_segment(Team const& team, Tile const& tile) const {
    constexpr int at_once = steps < 4 ? steps : 4;
    for (Index s = tile.begin.segment + team.rank(); s <= tile.end.segment; s += Team::size) {
      T total = reducer.identity;
      for (Index i = start(tile, s), end = start(tile, s + 1); i < end; i += at_once) {
        Item loaded[at_once];
        KORRAL_UNROLL(4)
        for (int k = 0; k < at_once; ++k) loaded[k] = reducer.value(s, Kokkos::min(i + k, end - 1));
        KORRAL_UNROLL(4)
        for (int k = 0; k < at_once; ++k) {
          if (i + k < end) total = reducer.op(total, static_cast<T>(loaded[k]));
        }
      }
      if (s == tile.end.segment) {
        reducer.tails[team.index()] = {total, s > tile.begin.segment};
      } else if (s == tile.begin.segment) {
        reducer.heads[team.index()] = total;
      } else {
        reducer.store(s, total);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION StoreSum fold_by_step(Team const& team, Shared& shared) const {
    Path const path(team, shared.walk.path, reducer.corners, reducer.offset);
    evaluate(team, shared.walk, path);
    fold(team, shared, path);
    StoreSum stored{};
    // Neighbouring threads store neighbouring segments.
    for (int s = team.rank(); s < path.segments; s += Team::size) {
      if (s == 0) {
        reducer.heads[team.index()] = shared.totals[0];
      } else {
        stored = stored + store_segment<typename Reducer::Options>(
                              reducer.store, path.corner.segment + s, shared.totals[s]);
      }
    }
    return stored;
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

  KOKKOS_FORCEINLINE_FUNCTION void fold(Team const& team, Shared& shared, Path const& path) const {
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
    if (team.rank() == Team::size - 1) reducer.tails[team.index()] = join(before, open);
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

}  // namespace korral::detail
