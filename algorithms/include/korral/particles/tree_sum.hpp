// Barnes-Hut summation of a long-range kernel of your own, by the walk that gravity uses. It is
// `all_pairs` in time N log N, for a kernel that can let a far cell's moments stand for its
// sources.
#pragma once

#include <korral/core/all_pairs.hpp>
#include <korral/particles/detail/kernel_tree.hpp>

namespace korral::particles {

struct TreeSumOptions {
  /// The opening angle, from 0 to 1. A cell is far beyond its longest side over this.
  double theta = 0.5;
  /// Leaves out the pair of target i with source i, for when the two sets are the same points.
  bool skip_diagonal = false;
};

/// How far cells act, for targets and sources that are `Kokkos::Array`s of T. Moments are such an
/// array too, and add up.
///
/// - moments(source): a source's, about its own position.
/// - shifted(moments, offset): the same about a centre from which the old one lies at `offset`.
/// - field(target, offset, moments): what they add to the sum of a target, from which their centre
///   lies at `offset`. It is a template on the element type if the pair function is.
template <class F, class Target, class Source, class Sum>
concept FarField = requires(F const far, Target const target, Source const source,
                            Vector3<typename Source::value_type> const offset) {
  requires detail::is_real_array<decltype(far.moments(source))>;
  { far.shifted(far.moments(source), offset) } -> std::same_as<decltype(far.moments(source))>;
  { far.field(target, offset, far.moments(source)) } -> std::same_as<Sum>;
};

namespace detail {

template <class F, class LoadTarget, class LoadSource, class Pair>
struct IsFarField {
  using Problem = PairProblem<LoadTarget, LoadSource, Pair>;
  static constexpr bool value =
      FarField<F, typename Problem::Target, typename Problem::Source, typename Problem::Sum> &&
      Problem::Target::size() >= 3 && Problem::Source::size() >= 3;
  static_assert(value,
                "korral::particles::tree_sum: targets and sources must begin with x, y and z, and "
                "the far field needs const members moments, shifted and field");
};

}  // namespace detail

/// For each target i, sums pair(target(i), source(j)) over the near sources and far.field over the
/// far cells, and calls store(i, sum). `target`, `source`, `pair` and `store` are as in
/// `all_pairs`, and each array begins with a position. `far` is a `FarField`. Sums repeat bit for
/// bit on one device. Throws for a position that isn't finite. It fences `exec` before the walk,
/// but not after.
template <class Exec, class LoadTarget, class LoadSource, class Pair, class Far, class Store>
void tree_sum(std::string const& label, Exec const& exec, Index targets, Index sources,
              LoadTarget const& target, LoadSource const& source, Pair const& pair, Far const& far,
              Store const& store, TreeSumOptions const& options = {},
              OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>,
                                detail::IsPairProblem<LoadTarget, LoadSource, Pair, Store>,
                                detail::IsFarField<Far, LoadTarget, LoadSource, Pair>>) {
    char const* const name = "korral::particles::tree_sum";
    detail::check_force_options(name, {.theta = options.theta});
    if (options.skip_diagonal) detail::require_size(name, "targets", targets, sources);
    detail::sum_over_own_tree(label, exec,
                              detail::PairProblem<LoadTarget, LoadSource, Pair>{
                                  targets, sources, target, source, pair, options.skip_diagonal},
                              far, store, options.theta, workspace);
  }
}

KORRAL_IMPL_USAGE(
    tree_sum,
    "tree_sum(label, exec, targets, sources, target, source, pair, far, store[, options])");

}  // namespace korral::particles
