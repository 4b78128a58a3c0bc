// The GPU schedule of intersect_segments: a team hashes one row in shared memory.
#pragma once

#include <cstdint>

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/segments/intersect_segments_common.hpp>

namespace korral::detail {

/// A team takes one segment s, and each group of its lanes one of the segments t.
template <class Exec, class Id, class Offset, class Add>
struct IntersectSegmentsGpu {
  using Team = backend::Team<Exec>;
  using Shared = ItemTable<Id, int, 4 * Team::size, 12>;
  static constexpr int lanes = Team::size >= 256 ? 16 : 1;
  static constexpr int at_once = 4;  ///< The loads that a lane has in flight.

  Intersections<Id, Offset, Add> all;
  Index teams;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& table) const {
    for (int k = team.rank(); k < Shared::slot_count; k += Team::size) table.slots[k] = 0;
    team.barrier();
    for (Index s = team.index(); s < all.segments; s += teams) {
      for (Index first = all.begin(s); first < all.end(s); first += Shared::capacity) {
        auto const count =
            static_cast<int>(Kokkos::min(all.end(s) - first, Index{Shared::capacity}));
        for (int place = team.rank() + 1; place <= count; place += Team::size) {
          table.items[place] = all.items[first + place - 1];
          table.matches[place] = 0;
          table.next[place] = Kokkos::atomic_exchange(&table.slot(table.items[place]), place);
        }
        team.barrier();
        probe(team, table, s, first, count);
        team.barrier();
        for (int place = team.rank() + 1; place <= count; place += Team::size) {
          table.slot(table.items[place]) = 0;
          if (table.matches[place] != 0) all.add(table.items[place], Index{table.matches[place]});
        }
        team.barrier();
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void probe(Team const& team, Shared& table, Index s, Index first,
                                         int count) const {
    Index total = 0;
    for (Index i = all.begin(s) + team.rank() / lanes; i < all.end(s); i += Team::size / lanes) {
      auto const t = static_cast<Index>(all.items[i]);
      std::uint32_t found = 0;
      Id const* const row = all.items + all.begin(t);
      auto const length = static_cast<int>(all.end(t) - all.begin(t));
      for (int j = team.rank() % lanes; j < length; j += at_once * lanes) {
        Id wanted[at_once];
        KORRAL_UNROLL(4)
        for (int k = 0; k < at_once; ++k) wanted[k] = row[Kokkos::min(j + k * lanes, length - 1)];
        KORRAL_UNROLL(4)
        for (int k = 0; k < at_once; ++k) {
          int const place = j + k * lanes < length ? table.find(wanted[k]) : 0;
          if (place == 0) continue;
          Kokkos::atomic_inc(table.matches + place);
          ++found;
        }
      }
      if (found == 0) continue;
      total += found;
      if (i >= first && i < first + count) {
        Kokkos::atomic_add(table.matches + (i - first + 1), found);
      } else {
        all.add(t, Index{found});
      }
    }
    if (total != 0) all.add(s, total);
  }
};

}  // namespace korral::detail
