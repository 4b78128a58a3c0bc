// A load-balanced visit of every item of every segment, on the tiles of merge_path.hpp, in which an
// item may yield a value. A tile gathers its values and reserves room for them with one atomic.
#pragma once

#include <korral/core/detail/merge_path.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

/// An array that threads append to, in no fixed order.
template <class T>
struct Appender {
  T* values;
  Index* size;

  KOKKOS_FUNCTION T* reserve(Index count) const {
    return values + Kokkos::atomic_fetch_add(size, count);
  }
};

template <class T, class Exec>
class SegmentCollector {
 public:
  /// Takes, once, the room for calls with up to `most_steps` segments and items together.
  SegmentCollector(Exec const& exec, Index most_steps, Scratch<Exec>& scratch)
      : corners_(scratch.template take<PathPoint>(exec, ceil_div(most_steps, tile) + 1)) {}

  /// Calls open(s) to get a function of (i, T& found) for segment s, calls that once for each i in
  /// [offset(s), offset(s + 1)), and appends `found` where it returns true.
  template <class Offset, class Open>
  void operator()(std::string const& label, Exec const& exec, Index segments, Index items,
                  Offset const& offset, Open const& open, Appender<T> const& out) const {
    if (items <= 0) return;
    Index const tiles = ceil_div(segments + items, tile);
    cut_path(label, exec, segments, offset, tile, tiles, corners_);
    if constexpr (backend::uses_teams<Exec>) {
      using Kernel = InTeams<Offset, Open>;
      backend::for_each_team<typename Kernel::Shared>(label, exec, tiles,
                                                      Kernel{corners_, offset, open, out});
    } else {
      backend::for_each_chunk(label, exec, tiles, [=, corners = corners_](Index t) {
        walk_tile(corners[t], corners[t + 1], offset, open, out);
      });
    }
  }

  static constexpr int steps = 5;
  static constexpr int tile = path_tile<Exec, steps>;

  template <class Offset, class Open>
  struct InTeams {
    using Team = backend::Team<Exec>;
    using Path = TeamPath<Exec, steps>;

    struct Shared {
      T* room;
      typename Team::template ScanStorage<int> scan;
      typename Path::Shared path;
    };

    PathPoint const* corners;
    Offset offset;
    Open open;
    Appender<T> out;

    KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
      Path const path(team, shared.path, corners, offset);
      T found[steps] = {};
      unsigned yields = 0;
      KORRAL_UNROLL(16)
      for (int k = 0; k < steps; ++k) {
        int const slot = k * Team::size + team.rank();
        if (slot < path.items && open(path.corner.segment + shared.path.owners[slot])(
                                     path.corner.item + slot, found[k])) {
          yields |= 1U << k;
        }
      }
      int const count = Kokkos::Experimental::popcount_builtin(yields);
      int before = team.exclusive_scan(count, Plus{}, shared.scan);
      if (team.rank() == 0) before = 0;
      if (team.rank() == Team::size - 1 && before + count > 0) {
        shared.room = out.reserve(before + count);
      }
      team.barrier();
      KORRAL_UNROLL(16)
      for (int k = 0; k < steps; ++k) {
        if (((yields >> k) & 1U) != 0) shared.room[before++] = found[k];
      }
    }
  };

 private:
  template <class Offset, class Open>
  static void walk_tile(PathPoint begin, PathPoint end, Offset const& offset, Open const& open,
                        Appender<T> const& out) {
    T found[tile];
    Index count = 0;
    for (Index segment = begin.segment, item = begin.item; item < end.item; ++segment) {
      Index const stop = std::min(static_cast<Index>(offset(segment + 1)), end.item);
      auto const visit = open(segment);
      for (; item < stop; ++item) count += visit(item, found[count]) ? 1 : 0;
    }
    if (count > 0) std::copy_n(found, count, out.reserve(count));
  }

  PathPoint* corners_;
};

}  // namespace korral::detail
