// The CPU schedule of tally_groups: a thread takes a group at a time, in a table of its own that is
// only as large as the group needs, and so stays in the cache.
#pragma once

#include <string>
#include <vector>

#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/tallies/tally_common.hpp>

namespace korral::detail {

template <class Problem>
class TallyCpu {
 public:
  explicit TallyCpu(Problem const& problem) : problem_(problem) {}

  void run(Index first_group, Index end_group) {
    auto const& groups = problem_.groups;
    Index const last = groups.first(end_group) - 1;
    for (Index g = first_group; g < end_group; ++g) {
      Index items = 0;
      for (Index place = groups.first(g); place < groups.first(g + 1); ++place)
        items += groups.end(place) - groups.begin(place);
      make_room(std::min(items, problem_.keys));
      for (Index place = groups.first(g); place < groups.first(g + 1); ++place) {
        backend::prefetch(groups.offsets + groups.rows[std::min(place + 8, last)]);
        problem_.vote.prefetch(groups.begin(std::min(place + 4, last)));
        add_row(g, place);
      }
      auto total = problem_.identity;
      for (Index k = 0; k < used_count_; ++k) {
        KeyWeight& slot = table_[used_[k]];
        total =
            problem_.op(total, problem_.score(g, static_cast<std::int32_t>(slot.key), slot.weight));
        slot = {};
      }
      problem_.store(g, total);
    }
  }

 private:
  static constexpr Index block = 64;

  void make_room(Index keys) {
    slots_ = std::min(4 * keys + 64, 2 * keys + 4096);
    used_count_ = 0;
    if (std::ssize(table_) >= slots_) return;
    table_.resize(slots_);
    used_.resize(slots_);
  }

  /// A block's scattered loads all start before the first branch that depends on one.
  void add_row(Index g, Index place) {
    auto const row = problem_.groups.rows[place];
    Index used = used_count_;
    Index const slots = slots_;
    KeyWeight* const table = table_.data();
    for (Index first = problem_.groups.begin(place), end = problem_.groups.end(place); first < end;
         first += block) {
      Index const count = std::min(block, end - first);
      for (Index k = 0; k < count; ++k) votes_[k] = problem_.vote(g, row, first + k);
      for (Index k = 0; k < count; ++k) {
        auto const [key, weight] = votes_[k];
        if (key == KeyWeight::none) continue;
        Index at = home_slot(key, slots);
        while ((table[at].key != key) & (table[at].key != KeyWeight::none))
          at = at + 1 == slots ? 0 : at + 1;
        used_[used] = static_cast<std::uint32_t>(at);
        used += table[at].key != key ? 1 : 0;
        table[at] = {key, table[at].weight + weight};
      }
    }
    used_count_ = used;
  }

  Problem problem_;
  std::vector<KeyWeight> table_;
  std::vector<std::uint32_t> used_;
  KeyWeight votes_[block];
  Index slots_ = 0;
  Index used_count_ = 0;
};

template <class Exec, class Problem>
void tally_cpu(std::string const& label, Exec const& exec, Problem const& problem) {
  Index const groups = problem.groups.count;
  Index const chunks = std::min<Index>(ceil_div(groups, 32), 32 * exec.concurrency());
  backend::for_each_chunk(label, exec, chunks, [=](Index c) {
    TallyCpu<Problem>(problem).run(part_begin(groups, chunks, c),
                                   part_begin(groups, chunks, c + 1));
  });
}

}  // namespace korral::detail
