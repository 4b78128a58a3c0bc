// The round-robin pairing of tiles that pairs_between's two schedules share.
#pragma once

#include <korral/core/detail/pairs/all_pairs_common.hpp>

namespace korral::detail {

/// Each set's size must be a multiple of this.
inline constexpr Index pair_set_multiple = 512;

/// In round r, tile a of the first set pairs with tile (a + r) % rounds() of the second, if both
/// exist.
struct TileRounds {
  Index first_tiles;
  Index second_tiles;

  KOKKOS_FUNCTION Index rounds() const { return Kokkos::max(first_tiles, second_tiles); }

  /// Tiles are numbered through both sets. It is -1 for one that sits the round out.
  KOKKOS_FUNCTION Index partner(Index tile, Index round) const {
    if (tile < first_tiles) {
      Index const b = (tile + round) % rounds();
      return b < second_tiles ? first_tiles + b : -1;
    }
    Index const a = (tile - first_tiles + rounds() - round) % rounds();
    return a < first_tiles ? a : -1;
  }
};

}  // namespace korral::detail
