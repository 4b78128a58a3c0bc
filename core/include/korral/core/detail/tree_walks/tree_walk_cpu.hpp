// The CPU schedule of walk_tree: a thread takes one group of targets, in several SIMD vectors.
#pragma once

#include <korral/core/detail/pairs/simd_arrays.hpp>
#include <korral/core/detail/tree_walks/tree_walk_common.hpp>

namespace korral::detail {

template <class Tree>
class TargetGroupCpu {
  using Pairs = typename Tree::Pairs;
  using Vectors = SimdArrays<Pairs>;
  static constexpr int width = Vectors::width;
  static constexpr int vectors = tree_group_size / width;

 public:
  TargetGroupCpu(Tree const& tree, Index first)
      : tree_(tree), first_(first), targets_(make_array<vectors>([&](Index v) {
          return Vectors::gather([&](int k) {
            return tree.pairs.target(std::min(first + v * width + k, tree.pairs.targets - 1));
          });
        })) {}

  [[gnu::flatten]] void walk(typename Pairs::Sum* sums) {
    bool const finished = tree_.walk(*this, first_);
    for (int k = 0; k < tree_group_size && first_ + k < tree_.pairs.targets; ++k) {
      sums[first_ + k] = nan_unless(finished, Vectors::lane(sums_[k / width], k % width));
    }
  }

  template <class Cell>
  static Cell const& load(Cell const* cell) {
    return *cell;
  }

  [[gnu::flatten, gnu::always_inline]] bool any_within(
      typename Tree::CellValues const& cell) const {
    auto const sphere = Vectors::broadcast(
        Kokkos::Array<typename Pairs::Real, 4>{cell[0], cell[1], cell[2], cell[3]});
    auto within = distance_squared(targets_[0], sphere) <= sphere[3];
    for (int v = 1; v < vectors; ++v)
      within = within || distance_squared(targets_[v], sphere) <= sphere[3];
    return backend::any_lane(within);
  }

  [[gnu::always_inline]] void add_cell(typename Tree::CellValues const& cell) {
    add(tree_.far, cell);
  }
  [[gnu::always_inline]] void add_source(typename Pairs::Source const& source) {
    add(tree_.pairs.pair, source);
  }

  [[gnu::flatten]] void add_source_except(int skipped, typename Pairs::Source const& source) {
    auto const wide = Vectors::broadcast(source);
    for (int v = 0; v < vectors; ++v) {
      add_to(sums_[v],
             Vectors::without_lane(tree_.pairs.pair(targets_[v], wide), skipped - v * width));
    }
  }

 private:
  template <class F, class Values>
  [[gnu::flatten, gnu::always_inline]] void add(F const& f, Values const& values) {
    auto const wide = Vectors::broadcast(values);
    auto const terms = make_array<vectors>([&](Index v) { return f(targets_[v], wide); });
    for (int v = 0; v < vectors; ++v) add_to(sums_[v], terms[v]);
  }

  Tree const& tree_;
  Index first_;
  Kokkos::Array<typename Vectors::Targets, vectors> targets_;
  Kokkos::Array<typename Vectors::Sums, vectors> sums_ = Vectors::template zeros<vectors>();
};

}  // namespace korral::detail
