// Merge-path load balancing, for work on CSR rows (segments) of any lengths. The items and the ends
// of the segments are merged into one path, which is cut into equal tiles: a long segment spreads
// over many tiles, and a run of empty ones costs a step each.
// Merrill and Garland, "Merge-based parallel sparse matrix-vector multiplication", 2016.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

/// A place on the path: the segment that is open there, and the next item.
struct PathPoint {
  Index segment;
  Index item;
};

/// A tile is this much shorter than its team could take, so that the team can start its loads at a
/// cache line wherever the tile starts.
template <class Exec>
inline constexpr int path_slack = backend::Traits<Exec>::team_size >= 256 ? 32 : 1;

/// The steps in a tile, when each thread of a team takes `Steps`.
template <class Exec, int Steps>
inline constexpr int path_tile =
    backend::uses_teams<Exec> ? Steps * backend::Traits<Exec>::team_size - path_slack<Exec> : 8192;

/// The place after `step` steps, or the end. Segment s holds the items [offset(s), offset(s + 1)).
template <class Offset>
KOKKOS_FORCEINLINE_FUNCTION PathPoint cut_path(Index segments, Offset const& offset, Index step) {
  auto const base = static_cast<Index>(offset(0));
  step = Kokkos::min(step, static_cast<Index>(offset(segments)) - base + segments);
  Index const segment = partition_point(Index{0}, segments, [&](Index s) {
    return static_cast<Index>(offset(s + 1)) - base + s < step;
  });
  return {segment, base + step - segment};
}

/// A team's view of one tile: which segment owns each item, and where this thread's steps lie.
template <class Exec, int Steps>
struct TeamPath {
  using Team = backend::Team<Exec>;
  static constexpr int tile = path_tile<Exec, Steps>;

  struct Shared {
    std::uint16_t ends[tile + 1];
    std::uint16_t owners[tile];  ///< For each of the tile's items, its segment.
  };

  PathPoint corner;
  int items;           ///< How many items the tile has.
  int segments;        ///< How many segments end in it.
  int first_item = 0;  ///< Where this thread starts, counted from the corner.
  int first_segment = 0;
  unsigned end_steps = 0;  ///< Bit k: this thread's step k ends a segment.

  KOKKOS_FORCEINLINE_FUNCTION bool ends_segment(int step) const {
    return (end_steps >> step & 1U) != 0;
  }

  /// `corners` are the tile's two. Every thread of the team must call this.
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION TeamPath(Team const& team, Shared& shared, PathPoint const* corners,
                                       Offset const& offset)
      : corner(corners[0]),
        items(static_cast<int>(corners[1].item - corner.item)),
        segments(static_cast<int>(corners[1].segment - corner.segment)) {
    for (int s = team.rank(); s < segments; s += Team::size) {
      shared.ends[s] = static_cast<std::uint16_t>(offset(corner.segment + s + 1) - corner.item);
    }
    if (team.rank() == 0) shared.ends[segments] = 0xffff;
    team.barrier();

    int const step = Kokkos::min(team.rank() * Steps, items + segments);
    first_segment = partition_point(0, segments, [&](int s) { return shared.ends[s] + s < step; });
    first_item = step - first_segment;
    int segment = first_segment;
    int item = first_item;
    int end = shared.ends[segment];
    KORRAL_UNROLL(16)
    for (int k = 0; k < Steps; ++k) {
      if (item == end) {
        end_steps |= 1U << k;
        end = shared.ends[++segment];
      } else if (item < items) {
        shared.owners[item++] = static_cast<std::uint16_t>(segment);
      }
    }
    team.barrier();
  }
};

}  // namespace korral::detail
