// Lists of tree cells whose lengths aren't known beforehand, as chains of blocks from a pool. Which
// blocks a list gets depends on timing, but the order of its cells doesn't.
#pragma once

#include <korral/core/detail/support/lane_group.hpp>

namespace korral::detail {

struct ListBlock {
  static constexpr int size = 2 * most_lanes;

  std::int32_t cells[size];
  ListBlock const* next;
};

struct CellChain {
  ListBlock const* first = nullptr;
  int size = 0;

  /// Calls visit(cells, count) for each run of up to `Run` cells. A short run is padded with 0.
  template <int Run, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(Visit const& visit) const {
    static_assert(most_lanes % Run == 0);
    ListBlock const* block = first;
    for (int done = 0; done < size; done += Run) {
      int const place = done % ListBlock::size;
      if (place == 0 && done != 0) block = block->next;
      visit(block->cells + place, Kokkos::min(size - done, int{Run}));
    }
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Visit const& visit) const {
    for_each_run<1>([&](std::int32_t const* cell, int) { visit(*cell); });
  }
};

/// When it runs out it goes on counting, and hands out the spare block that follows `capacity`.
struct BlockPool {
  ListBlock* blocks;
  std::uint32_t capacity;
  std::uint32_t* taken;

  template <class Group>
  KOKKOS_FUNCTION ListBlock* take(Group const& group) const {
    std::uint32_t const own = group.thread() == 0 ? Kokkos::atomic_fetch_add(taken, 1U) : 0;
    return blocks + Kokkos::min(group.from_first_thread(own), capacity);
  }
};

/// How many of the threads before this one are in `votes`.
template <class Group>
KOKKOS_FORCEINLINE_FUNCTION int rank_among(Group const& group, std::uint32_t votes) {
  return Kokkos::Experimental::popcount_builtin(votes & ((1U << group.thread()) - 1));
}

/// The threads of a group write one list together.
class ChainWriter {
 public:
  /// Adds the `cell` of each thread that is `chosen`.
  template <class Group>
  KOKKOS_FORCEINLINE_FUNCTION void add(Group const& group, BlockPool const& pool, bool chosen,
                                       std::uint32_t cell) {
    std::uint32_t const votes = group.ballot(chosen);
    if (votes == 0) return;
    int const count = Kokkos::Experimental::popcount_builtin(votes);
    int const rank = rank_among(group, votes);
    int const room = -chain_.size & (ListBlock::size - 1);
    ListBlock* const old = last_;
    if (count > room) {
      last_ = pool.take(group);
      if (old == nullptr) {
        chain_.first = last_;
      } else if (group.thread() == 0) {
        old->next = last_;
      }
    }
    if (chosen) {
      (rank < room ? old : last_)->cells[(chain_.size + rank) & (ListBlock::size - 1)] =
          static_cast<std::int32_t>(cell);
    }
    chain_.size += count;
  }

  template <class Group>
  KOKKOS_FUNCTION CellChain finish(Group const& group) const {
    for (int k = group.thread(); k < (-chain_.size & (most_lanes - 1)); k += Group::threads)
      last_->cells[chain_.size % ListBlock::size + k] = 0;
    return chain_;
  }

 private:
  CellChain chain_;
  ListBlock* last_ = nullptr;
};

}  // namespace korral::detail
