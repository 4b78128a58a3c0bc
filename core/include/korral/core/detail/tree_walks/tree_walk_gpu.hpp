// The GPU schedule of walk_tree: a warp takes one group of targets, a target in each lane.
#pragma once

#include <korral/core/backend/warp.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/detail/tree_walks/tree_walk_common.hpp>

namespace korral::detail {

/// A GPU thread's part of a group.
template <class Exec, class Tree>
struct TargetGroupGpu {
  using Pairs = typename Tree::Pairs;

  Tree const& tree;
  backend::Warp<Exec, tree_group_size> const& lanes;
  int lane;
  typename Pairs::Target target;
  typename Pairs::Sum sum = {};

  /// A copy, so that all of a cell's loads are in flight at once.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static Cell load(Cell const* cell) {
    return *cell;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool any_within(typename Tree::CellValues const& cell) const {
    return lanes.any(distance_squared(target, cell) <= cell[3]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_cell(typename Tree::CellValues const& cell) {
    add_to(sum, tree.far(target, cell));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_source(typename Pairs::Source const& source) {
    add_to(sum, tree.pairs.pair(target, source));
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_source_except(int skipped,
                                                     typename Pairs::Source const& source) {
    if (lane != skipped) add_source(source);
  }
};

template <class Exec, class Tree, class Sum>
struct TreeWalkGpu {
  Tree tree;
  Sum* sums;

  KOKKOS_FUNCTION void operator()(backend::Warp<Exec, tree_group_size> const& lanes) const {
    walk(lanes, lanes.index(), WholeWalk{}, sums);
  }

  template <class Share>
  KOKKOS_FORCEINLINE_FUNCTION void walk(backend::Warp<Exec, tree_group_size> const& lanes,
                                        Index number, Share const& share, Sum* results) const {
    Index const first = number * tree_group_size;
    int const lane = lanes.lane();
    TargetGroupGpu<Exec, Tree> group{
        tree, lanes, lane, tree.pairs.target(Kokkos::min(first + lane, tree.pairs.targets - 1))};
    bool const finished = tree.walk(group, first, share);
    if (first + lane < tree.pairs.targets) results[first + lane] = nan_unless(finished, group.sum);
  }
};

template <class Exec, class Tree, class Sum>
struct SharedTreeWalkGpu {
  TreeWalkGpu<Exec, Tree, Sum> whole;
  int run_bits;
  std::uint32_t sharers;
  Sum* parts;  ///< Each sharer's, for all targets.

  KOKKOS_FUNCTION void operator()(backend::Warp<Exec, tree_group_size> const& lanes) const {
    auto const own = static_cast<std::uint32_t>(lanes.index() % sharers);
    whole.walk(lanes, lanes.index() / sharers, SharedWalk{run_bits, sharers, own},
               parts + own * whole.tree.pairs.targets);
  }

  KOKKOS_FUNCTION void operator()(Index target) const {
    Sum sum = parts[target];
    for (std::uint32_t k = 1; k < sharers; ++k)
      add_to(sum, parts[k * whole.tree.pairs.targets + target]);
    whole.sums[target] = sum;
  }
};

/// Few groups leave the device waiting for the longest walk, so warps then share each.
template <class Exec, class Tree, class Sum>
void walk_tree_gpu(std::string const& label, Exec const& exec, Tree const& tree, Sum* sums,
                   Scratch<Exec> scratch) {
  Index const groups = ceil_div(tree.pairs.targets, tree_group_size);
  TreeWalkGpu<Exec, Tree, Sum> const whole{tree, sums};
  // Each sharer walks the top of the tree again, which is too much of a small one.
  Index const most_sharers =
      std::min({Index{16}, 8192 / std::max<Index>(groups, 1),
                tree.pairs.sources / std::max<Index>(tree.pairs.targets, 1)});
  if (most_sharers < 2 || !tree.cells_nest)
    return backend::for_each_warp<tree_group_size>(label, exec, groups, whole);
  std::uint32_t const sharers = std::bit_floor(static_cast<std::uint32_t>(most_sharers));
  SharedTreeWalkGpu<Exec, Tree, Sum> const shared{
      whole, std::max(bits_for(tree.pairs.sources / (64 * sharers)), 5), sharers,
      scratch.template take<Sum>(exec, sharers * tree.pairs.targets)};
  backend::for_each_warp<tree_group_size>(label, exec, groups * sharers, shared);
  backend::for_each_index(label, exec, tree.pairs.targets, shared);
}

}  // namespace korral::detail
