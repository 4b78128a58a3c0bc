// The CPU schedule of intersect_segments: a thread hashes one row at a time, and prefetches the
// rows that it will probe with.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/segments/intersect_segments_common.hpp>
#include <korral/core/detail/support/flag_block.hpp>

namespace korral::detail {

template <class Id, class Offset, class Add>
class IntersectSegmentsCpu {
 public:
  explicit IntersectSegmentsCpu(Intersections<Id, Offset, Add> const& all) : all_(all) {}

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

}  // namespace korral::detail
