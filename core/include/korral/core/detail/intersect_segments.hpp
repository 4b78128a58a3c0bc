// Intersections among segments whose items name other segments. The segment s is put in a hash
// table, and the items of each segment t that it names are looked up there. Matches are counted
// beside the table, so a total in main memory is touched once for an item and not once for a match.
#pragma once

#include <korral/core/backend/memory.hpp>
#include <korral/core/backend/team.hpp>
#include <korral/core/detail/arithmetic.hpp>
#include <korral/core/detail/flag_block.hpp>

namespace korral::detail {

/// Up to `capacity` items of one segment. A longer one is taken a window at a time.
template <class Id, class Link, int Capacity, int SlotBits>
struct ItemTable {
  static constexpr int capacity = Capacity;
  static constexpr int slot_count = 1 << SlotBits;

  Link slots[slot_count];  ///< A chain's first place, counted from 1. Zero ends a chain.
  Link next[capacity + 1];
  Id items[capacity + 1];
  std::uint32_t matches[capacity + 1];

  KOKKOS_FORCEINLINE_FUNCTION Link& slot(Id item) {
    return slots[static_cast<std::uint32_t>(item) * 0x9e3779b1U >> (32 - SlotBits)];
  }

  KOKKOS_FORCEINLINE_FUNCTION int find(Id item) {
    int place = slot(item);
    while (place != 0 && items[place] != item) place = next[place];
    return place;
  }
};

template <class Id, class Offset, class Add>
struct Intersections {
  Index segments;
  Offset const* offsets;
  Id const* items;
  Add add;

  KOKKOS_FORCEINLINE_FUNCTION Index begin(Index s) const { return static_cast<Index>(offsets[s]); }
  KOKKOS_FORCEINLINE_FUNCTION Index end(Index s) const { return begin(s + 1); }
};

/// A team takes one segment s, and each group of its lanes one of the segments t.
template <class Exec, class Id, class Offset, class Add>
struct IntersectInTeams {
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

template <class Id, class Offset, class Add>
class IntersectInThread {
 public:
  explicit IntersectInThread(Intersections<Id, Offset, Add> const& all) : all_(all) {}

  void run(Index first_segment, Index end_segment) {
    last_item_ = all_.begin(end_segment) - 1;
    for (Index s = first_segment; s < end_segment; ++s) {
      for (Index first = all_.begin(s); first < all_.end(s); first += Table::capacity) {
        auto const count = static_cast<int>(std::min(all_.end(s) - first, Index{Table::capacity}));
        for (int place = 1; place <= count; ++place) {
          table_.items[place] = all_.items[first + place - 1];
          table_.matches[place] = 0;
          table_.next[place] =
              std::exchange(table_.slot(table_.items[place]), static_cast<std::uint16_t>(place));
        }
        probe(s, first, count);
        for (int place = 1; place <= count; ++place) {
          table_.slot(table_.items[place]) = 0;
          if (table_.matches[place] != 0)
            all_.add(table_.items[place], Index{table_.matches[place]});
        }
      }
    }
  }

 private:
  using Table = ItemTable<Id, std::uint16_t, 2048, 14>;
  static constexpr Index block = 256;

  void probe(Index s, Index first, int count) {
    constexpr Index ahead = 6;
    Index total = 0;
    for (Index i = all_.begin(s); i < all_.end(s); ++i) {
      backend::prefetch(all_.offsets + all_.items[std::min(i + 2 * ahead, last_item_)]);
      auto const soon = static_cast<Index>(all_.items[std::min(i + ahead, last_item_)]);
      backend::prefetch(all_.items + all_.begin(soon));
      backend::prefetch(all_.items + std::min(all_.begin(soon) + 16, all_.end(soon)));
      auto const t = static_cast<Index>(all_.items[i]);
      std::uint32_t const found = look_up(all_.begin(t), all_.end(t));
      if (found == 0) continue;
      total += found;
      if (i >= first && i < first + count) {
        table_.matches[i - first + 1] += found;
      } else {
        all_.add(t, Index{found});
      }
    }
    if (total != 0) all_.add(s, total);
  }

  /// Most items have an empty slot, which is all that is read for them.
  std::uint32_t look_up(Index first, Index end) {
    std::uint32_t found = 0;
    for (; first < end; first += block) {
      Id const* const items = all_.items + first;
      Index const count = std::min(block, end - first);
      for (Index k = 0; k < count; ++k) likely_.flags[k] = table_.slot(items[k]) != 0;
      std::uint16_t places[block];
      Index hits = 0;
      likely_.for_each_set(count, [&](Index k) {
        places[hits++] = static_cast<std::uint16_t>(table_.find(items[k]));
      });
      for (Index k = 0; k < hits; ++k) {
        ++table_.matches[places[k]];
        found += static_cast<std::uint32_t>(places[k] != 0);
      }
    }
    return found;
  }

  Intersections<Id, Offset, Add> all_;
  Index last_item_ = 0;
  FlagBlock<block> likely_;
  Table table_{};
};

/// For each segment s, each item t of s, and each item that s and t share, adds one to the totals
/// of s, t and that item, through calls of add(id, count) from any thread. A segment's items must
/// differ, and be fewer than 2^31.
template <class Exec, class Id, class Offset, class Add>
void intersect_segments(std::string const& label, Exec const& exec, Index segments,
                        Offset const* offsets, Id const* items, Add const& add) {
  Intersections<Id, Offset, Add> const all{segments, offsets, items, add};
  if constexpr (backend::uses_teams<Exec>) {
    using Kernel = IntersectInTeams<Exec, Id, Offset, Add>;
    Index const teams = std::min(segments, 16 * backend::resident_teams(exec));
    backend::for_each_team<typename Kernel::Shared>(label, exec, teams, Kernel{all, teams});
  } else {
    Index const chunks = std::min<Index>(ceil_div(segments, 64), 256 * exec.concurrency());
    backend::for_each_chunk(label, exec, chunks, [=](Index c) {
      IntersectInThread<Id, Offset, Add>(all).run(part_begin(segments, chunks, c),
                                                  part_begin(segments, chunks, c + 1));
    });
  }
}

}  // namespace korral::detail
