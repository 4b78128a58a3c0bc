// A dual-tree traversal, a level of the target tree at a time. Each target cell judges the source
// cells that its parent left undecided, opens some, and leaves some to its own children. The result
// is lists, so the sums that follow have a fixed order and need no atomics. Dehnen, "A hierarchical
// O(N) force calculation algorithm", 2002.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include <korral/core/detail/dual_trees/cell_chain.hpp>
#include <korral/core/detail/tree_walks/tree_walk_common.hpp>
#include <korral/core/loops.hpp>

namespace korral::detail {

/// What to do with a source cell.
enum class Verdict : std::uint8_t {
  far,              ///< It acts on the target cell as a whole.
  far_from_bodies,  ///< It acts as a whole on each body of the target leaf.
  near,             ///< Both are leaves, whose bodies meet in pairs.
  pass_down,        ///< The target's children judge it again.
  open,             ///< Its children are judged.
  ignore,
};

/// An entry of a list is a source cell, and in its low bits which copy of the source tree is meant.
/// The copies are a periodic box's images.
struct TreeCopies {
  int count = 1;
  int bits = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::int32_t cell(std::int32_t entry) const { return entry >> bits; }
  KOKKOS_FORCEINLINE_FUNCTION int copy(std::int32_t entry) const {
    return entry & ((1 << bits) - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t entry(std::uint32_t source, int which) const {
    return source << bits | which;
  }
};

/// The source trees, which share one array of cells. The first has its root at 0.
struct SourceRoots {
  int count = 1;
  Index const* cells = nullptr;  ///< In the kernels' memory, if there are several.
};

/// A target cell's source cells.
struct Interactions {
  CellChain inherited;
  CellChain far;
  CellChain far_from_bodies;
  CellChain near;
};

/// A rule has arrays `targets` and `sources` of cells with `links`, their `images` and `roots`, and
/// judge(target, source, image). Only a target cell that is_wanted() gets lists.
template <class Rule>
struct JudgeCells {
  Rule rule;
  BlockPool pool;
  BlockPool far_pool;
  Interactions* lists;

  /// Each thread walks the subtree of an inherited cell without a stack, and then takes another.
  template <class Group>
  KOKKOS_FUNCTION void operator()(Group const& group, Index cell) const {
    auto const target = rule.targets[cell];
    if (!target.is_wanted()) return;
    CellChain const inherited = lists[cell].inherited;
    ListBlock const* block = inherited.first;
    int taken = 0;
    bool is_busy = false;
    bool is_at_top = false;
    std::uint32_t at = 0;
    std::uint32_t stop = 0;
    int image = 0;
    ChainWriter far;
    ChainWriter far_from_bodies;
    ChainWriter near;
    ChainWriter passed;
    for (;;) {
      std::uint32_t const idle = group.ballot(!is_busy);
      int const idlers = Kokkos::Experimental::popcount_builtin(idle);
      if (idlers != 0 && taken < inherited.size) {
        int const place = taken % ListBlock::size;
        if (place == 0 && taken != 0) block = block->next;
        int const left = Kokkos::min(inherited.size - taken, ListBlock::size - place);
        if (int const rank = rank_among(group, idle); !is_busy && rank < left) {
          at = static_cast<std::uint32_t>(rule.images.cell(block->cells[place + rank]));
          image = rule.images.copy(block->cells[place + rank]);
          is_busy = is_at_top = true;
        }
        taken += Kokkos::min(idlers, left);
      } else if (idlers == Group::threads) {
        break;
      }
      std::uint32_t const judged = rule.images.entry(at, image);
      Verdict verdict = Verdict::ignore;
      if (is_busy) {
        auto const source = rule.sources[at];
        verdict = rule.judge(target, source, image);
        if (is_at_top) stop = source.links.next;
        is_at_top = false;
        at = verdict == Verdict::open ? source.links.child : source.links.next;
        is_busy = at != stop;
      }
      far.add(group, far_pool, verdict == Verdict::far, judged);
      far_from_bodies.add(group, pool, verdict == Verdict::far_from_bodies, judged);
      near.add(group, pool, verdict == Verdict::near, judged);
      passed.add(group, pool, verdict == Verdict::pass_down, judged);
    }
    Interactions const own{passed.finish(group), far.finish(group), far_from_bodies.finish(group),
                           near.finish(group)};
    if (group.thread() != 0) return;
    lists[cell].far = own.far;
    lists[cell].far_from_bodies = own.far_from_bodies;
    lists[cell].near = own.near;
    if (target.links.child == 0) return;
    for_each_child(rule.targets, target.links,
                   [&](std::uint32_t k) { lists[k].inherited = own.inherited; });
  }
};

using UseFarLists = std::function<void(Interactions const*, Index, Index)>;

struct BlockCounts {
  std::uint32_t kept;
  std::uint32_t far;
};

/// Returns each target cell's lists, but for the far ones, which are most of the memory. Those are
/// given to use_far(lists, begin, end) for a range of cells at a time, and then overwritten.
/// `levels` are where the target tree's begin. Fences `exec`.
template <class Exec, class Rule>
KORRAL_HOLDS_LAMBDAS Interactions const* walk_dual_trees(std::string const& label, Exec const& exec,
                                                         std::vector<Index> const& levels,
                                                         Rule const& rule,
                                                         UseFarLists const& use_far,
                                                         Scratch<Exec>& scratch) {
  constexpr Index smallest_batch = 256;
  Index const cells = levels.back();
  auto* const lists = scratch.template take<Interactions>(exec, cells);
  TreeCopies const images = rule.images;
  SourceRoots const roots = rule.roots;
  int const entries = roots.count * images.count;
  auto* const first = scratch.template take<ListBlock>(exec, entries / ListBlock::size + 1);
  auto* const taken = scratch.template take<BlockCounts>(exec, 1);
  auto const take_pool = [&](double blocks, std::uint32_t* count, Scratch<Exec>& from) {
    auto const capacity = static_cast<std::uint32_t>(blocks);
    return BlockPool{from.template take<ListBlock>(exec, Index{capacity} + 1), capacity, count};
  };
  BlockPool far_pool = take_pool(4.0 * static_cast<double>(cells) + 1024, &taken->far, scratch);
  std::uint32_t far_used = 0;
  Index first_unused = 0;
  // Cells go in batches, each with room by the last one's blocks for a cell. One that outgrows it
  // is done again.
  double kept_per_cell = 0;
  double far_per_cell = 0;
  for (Index begin = 0, end = 0; begin < cells;) {
    Index const left = *std::ranges::upper_bound(levels, begin) - begin;
    auto const fitting = static_cast<Index>(far_pool.capacity / (1.15 * far_per_cell + 0.5));
    Index const most =
        std::max(std::min(fitting, std::max<Index>(cells / 8, 4096)), smallest_batch);
    // A batch that is done again never grows, so that its attempts come to an end.
    end = std::min(begin + left / ceil_div(left, most), end > begin ? end : cells);
    auto const size = static_cast<double>(end - begin);
    if (far_used + 1.15 * far_per_cell * size > far_pool.capacity) {
      use_far(lists, std::exchange(first_unused, begin), begin);
      far_used = 0;
      if (far_per_cell * size > far_pool.capacity)
        far_pool = take_pool(2 * far_per_cell * size, &taken->far, scratch);
    }
    double const room = (1.15 * kept_per_cell + 0.25) * size + 1024;
    BlockPool const pool = [&] {
      Scratch<Exec> attempt(scratch);
      return take_pool(room, &taken->kept, attempt);
    }();
    korral::parallel_for(
        label, exec, 0, begin == 0 ? entries : 1, KOKKOS_LAMBDA(Index k) {
          Index const tree = k / images.count;
          ListBlock* const block = first + k / ListBlock::size;
          block->cells[k % ListBlock::size] = static_cast<std::int32_t>(
              images.entry(tree == 0 ? 0 : static_cast<std::uint32_t>(roots.cells[tree]),
                           static_cast<int>(k % images.count)));
          if (k % ListBlock::size == 0) block->next = block + 1;
          if (k != 0) return;
          *taken = {0, far_used};
          lists[0].inherited = {first, entries};
        });
    for_each_lane_group<float>(label, exec, begin, end,
                               JudgeCells<Rule>{rule, pool, far_pool, lists});
    BlockCounts const needed = read_back(label, exec, taken);
    kept_per_cell = needed.kept / size;
    far_per_cell = (needed.far - far_used) / size;
    if (needed.kept > pool.capacity || needed.far > far_pool.capacity) continue;
    take_pool(room, &taken->kept, scratch);  // Buffers are taken in stack order, so this keeps it.
    far_used = needed.far;
    begin = end;
  }
  use_far(lists, first_unused, cells);
  return lists;
}

}  // namespace korral::detail
