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

/// Writes each target's sum. The order of its terms is fixed by the tree and the targets alone, on
/// each kind of machine.
template <class Exec, class Tree, class Sum>
void walk_tree(std::string const& label, Exec const& exec, Tree const& tree, Sum* sums,
               [[maybe_unused]] Scratch<Exec> scratch) {
  if constexpr (backend::Traits<Exec>::is_gpu) {
    walk_tree_gpu(label, exec, tree, sums, scratch);
  } else {
    backend::for_each_chunk(
        label, exec, ceil_div(tree.pairs.targets, tree_group_size),
        [=](Index g) { TargetGroupCpu<Tree>(tree, g * tree_group_size).walk(sums); });
  }
}

}  // namespace korral::detail
