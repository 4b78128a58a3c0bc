// Gravity by a Barnes-Hut tree: a cell that is far enough from a group of targets stands for all
// its bodies. As in the direct sum, the walk has no guards, and a target whose sum isn't finite
// walks again, alone and with care. Barnes and Hut, "A hierarchical O(N log N) force-calculation
// algorithm", 1986.
#pragma once

#include <korral/core/detail/tree_walks/tree_walk.hpp>
#include <korral/particles/detail/checks.hpp>
#include <korral/particles/detail/kept_tree.hpp>

namespace korral::particles::detail {

using spatial::detail::Box;
using spatial::detail::leaf_size;
using spatial::detail::sort_along_curve;

template <class T>
struct TargetInOrder {
  LoadTarget<T> load;
  std::uint32_t const* order;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 4> operator()(Index k) const {
    return load(order[k]);
  }
};

template <class Pair, class Exec, class T>
KORRAL_HOLDS_LAMBDAS void walk_gravity_tree(Exec const& exec, GravityTree<T> const& tree,
                                            TargetInOrder<T> const& target,
                                            ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  using Pairs = PairProblem<TargetInOrder<T>, GravityTree<T>, Pair>;
  Index const count = problem.targets.size();
  auto* const sums = scratch.template take<typename Pairs::Sum>(exec, count);
  walk_tree("korral::particles::tree::walk", exec,
            TreeProblem<Pairs, GravityCell<T>, QuadrupoleGravity<Pair::with_potential>>{
                {count, problem.sources.masses.size, target, tree, {}, problem.at_sources},
                tree.cells,
                {},
                leaf_size,
                !tree.has_other_ranks},
            sums, scratch);
  Units<T> const* const units = target.load.units;
  korral::parallel_for(
      "korral::particles::tree::store", exec, 0, count, KOKKOS_LAMBDA(Index k) {
        FieldSum const sum = widened(sums[k]);
        problem.store(target.order[k],
                      sum.is_finite() ? units->unscaled(sum)
                                      : tree.guarded_walk(target(k), problem.at_sources ? k : -1,
                                                          *units, problem.options.softening));
      });
}

template <class Exec, class T>
void sum_over_tree(Exec const& exec, GravityTree<T> const& tree, TargetInOrder<T> const& target,
                   ForceProblem<T> const& problem, Scratch<Exec> scratch) {
  with_gravity(problem, [&]<class Pair>(Pair) {
    walk_gravity_tree<Pair>(exec, tree, target, problem, scratch);
  });
}

inline void require_tree_size(char const* function, Index bodies) {
  if (bodies > std::numeric_limits<std::int32_t>::max())
    fail(function, "a tree takes fewer than 2^31 bodies, but there are ", bodies);
}

/// For open space, one softening and no negative mass. It works out all the targets of a subset.
template <class Exec, class T>
void sum_by_tree(Exec const& exec, ForceProblem<T> const& problem, KeptTree<Exec, T>* kept,
                 Scratch<Exec> scratch) {
  auto const* const units = choose_units(exec, problem, scratch);
  Box<T> const* const own_frame = nullptr;
  auto const build = [&](OctreeOrigin<Exec, T> const& origin, Scratch<Exec>& memory) {
    return build_tree(exec, problem.sources, units, problem.options.theta, origin, memory);
  };
  GravityTree<T> const tree =
      kept != nullptr ? kept->fitted(exec, problem.sources.positions, units, 0, build, scratch)
                      : build({}, scratch);
  TargetInOrder<T> target{{problem.targets, units, problem.options.softening}, tree.order};
  if (!problem.at_sources) {
    target.order =
        sort_along_curve("korral::particles::tree::targets", exec, problem.targets.size(),
                         ScaledPosition<T>{problem.targets, units}, own_frame, scratch)
            .order.current;
  }
  sum_over_tree(exec, tree, target, problem, scratch);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `prefix` is a keyword or nothing
#define KORRAL_IMPL_TREE_SUM(prefix, T)                                                   \
  prefix template void sum_by_tree(DefaultExecutionSpace const&, ForceProblem<T> const&,  \
                                   KeptTree<DefaultExecutionSpace, T>*,                   \
                                   Scratch<DefaultExecutionSpace>);                       \
  prefix template GravityTree<T> build_tree(                                              \
      DefaultExecutionSpace const&, Sources<T> const&, Units<T> const*, double,           \
      OctreeOrigin<DefaultExecutionSpace, T> const&, Scratch<DefaultExecutionSpace>&);    \
  prefix template void sum_over_tree(DefaultExecutionSpace const&, GravityTree<T> const&, \
                                     TargetInOrder<T> const&, ForceProblem<T> const&,     \
                                     Scratch<DefaultExecutionSpace>)
// NOLINTEND(bugprone-macro-parentheses)

KORRAL_IMPL_TREE_SUM(extern, float);
KORRAL_IMPL_TREE_SUM(extern, double);

}  // namespace korral::particles::detail
