// Barnes-Hut tree traversal for groups of neighbouring targets, which share a GPU warp or a CPU
// thread's SIMD vectors. A group opens a cell if any target is within the cell's opening radius.
// Each cell links to the one after its subtree, so the walk needs no stack. Barnes, "A modified
// tree code: don't laugh; it runs", 1990.
#pragma once

#include <string>

#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/detail/tree_walks/tree_walk_cpu.hpp>
#include <korral/core/detail/tree_walks/tree_walk_gpu.hpp>

namespace korral::detail {

/// Writes each target's sum. The order of its terms is fixed by the tree and the targets alone.
template <class Exec, class Tree, class Sum>
void walk_tree(std::string const& label, Exec const& exec, Tree const& tree, Sum* sums) {
  Index const groups = ceil_div(tree.pairs.targets, tree_group_size);
  if constexpr (backend::Traits<Exec>::is_gpu) {
    backend::for_each_warp<tree_group_size>(label, exec, groups,
                                            TreeWalkGpu<Exec, Tree, Sum>{tree, sums});
  } else {
    backend::for_each_chunk(label, exec, groups, [=](Index g) {
      TargetGroupCpu<Tree>(tree, g * tree_group_size).walk(sums);
    });
  }
}

}  // namespace korral::detail
