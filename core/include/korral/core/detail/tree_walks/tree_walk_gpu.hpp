// The GPU schedule of walk_tree: a warp takes one group of targets, a target in each lane.
#pragma once

#include <korral/core/backend/warp.hpp>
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
    Index const first = lanes.index() * tree_group_size;
    int const lane = lanes.lane();
    TargetGroupGpu<Exec, Tree> group{
        tree, lanes, lane, tree.pairs.target(Kokkos::min(first + lane, tree.pairs.targets - 1))};
    bool const finished = tree.walk(group, first);
    if (first + lane < tree.pairs.targets) sums[first + lane] = nan_unless(finished, group.sum);
  }
};

}  // namespace korral::detail
