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
    for (Index g = first_group; g < end_group; ++g) {
      prefetch_rows(std::min(g + 8, end_group - 1),
                    [&](Index row) { backend::prefetch(problem_.offsets + row); });
      prefetch_rows(std::min(g + 4, end_group - 1),
                    [&](Index row) { problem_.vote.prefetch(problem_.begin(row)); });
      auto const [first, end] = problem_.groups.places(g);
      make_room(std::min(problem_.items_in(first, end), problem_.keys));
      for (Index place = first; place < end; ++place) {
        if (place + 4 < end) problem_.vote.prefetch(problem_.begin(problem_.row(place + 4)));
        add_row(g, problem_.row(place));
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

  template <class Prefetch>
  void prefetch_rows(Index g, Prefetch const& prefetch) const {
    auto const [first, end] = problem_.groups.places(g);
    for (Index place = first; place < std::min(end, first + 4); ++place)
      prefetch(problem_.row(place));
  }

  void make_room(Index keys) {
    slots_ = std::min(4 * keys + 64, 2 * keys + 4096);
    used_count_ = 0;
    if (std::ssize(table_) >= slots_) return;
    table_.resize(slots_);
    used_.resize(slots_);
  }

  /// A block's scattered loads all start before the first branch that depends on one.
  void add_row(Index g, Index row) {
    Index used = used_count_;
    Index const slots = slots_;
    bool const has_slot_for_each_key = slots >= problem_.keys;
    KeyWeight* const table = table_.data();
    for (Index first = problem_.begin(row), end = problem_.begin(row + 1); first < end;
         first += block) {
      Index const count = std::min(block, end - first);
      for (Index k = 0; k < count; ++k) votes_[k] = problem_.vote(g, row, first + k);
      for (Index k = 0; k < count; ++k) {
        auto const [key, weight] = votes_[k];
        if (key == KeyWeight::none) continue;
        Index at = has_slot_for_each_key ? key : home_slot(key, slots);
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
  Index const groups = problem.groups.size();
  Index const chunks = std::min<Index>(ceil_div(groups, 32), 32 * exec.concurrency());
  backend::for_each_chunk(label, exec, chunks, [=](Index c) {
    TallyCpu<Problem>(problem).run(part_begin(groups, chunks, c),
                                   part_begin(groups, chunks, c + 1));
  });
}

}  // namespace korral::detail
