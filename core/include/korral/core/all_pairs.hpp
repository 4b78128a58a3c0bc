// Sums an interaction over all pairs of two sets, for N-body forces and kernels of your own.
#pragma once

#include <korral/core/detail/pairs/all_pairs_cpu.hpp>
#include <korral/core/detail/pairs/all_pairs_gpu.hpp>
#include <korral/core/detail/pairs/mutual_pairs_gpu.hpp>
#include <korral/core/error.hpp>

namespace korral {

struct AllPairsOptions {
  /// Leaves out the pair of target i with source i, for when the two sets are the same.
  bool skip_diagonal = false;
};

/// For each target i, sums pair(target(i), source(j)) over all sources j, and calls store(i, sum).
///
/// `target`, `source` and `pair` return `Kokkos::Array`s of one type, float or double. To get SIMD
/// on a CPU, make `pair` a template on the arrays' element type, and write it with the operators
/// and the functions of lanes.hpp.
///
/// `pair` may also have a member mutual(target_a, source_a, target_b, source_b) that returns the
/// `Kokkos::Array` {pair(target_a, source_b), pair(target_b, source_a)} for less than twice the
/// work. Under `skip_diagonal`, most pairs of a large set are then visited once.
///
/// Sums repeat bit for bit on one device and thread count. Doesn't fence.
template <class Exec, class LoadTarget, class LoadSource, class Pair, class Store>
void all_pairs(std::string const& label, Exec const& exec, Index targets, Index sources,
               LoadTarget const& target, LoadSource const& source, Pair const& pair,
               Store const& store, AllPairsOptions const& options = {},
               OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>,
                                detail::IsPairProblem<LoadTarget, LoadSource, Pair, Store>>) {
    if (targets < 0 || sources < 0) {
      detail::fail("korral::all_pairs", "a count is negative: ", targets, " targets, ", sources,
                   " sources");
    }
    if (targets == 0) return;
    detail::PairProblem<LoadTarget, LoadSource, Pair> const problem{
        targets, sources, target, source, pair, options.skip_diagonal};
    if constexpr (backend::Traits<Exec>::has_warp_shuffles && decltype(problem)::is_mutual) {
      if (options.skip_diagonal && targets == sources &&
          targets >= detail::mutual_pairs_gpu_threshold) {
        return detail::mutual_pairs_gpu(label, exec, problem, store, workspace);
      }
    }
    if constexpr (backend::uses_teams<Exec>) {
      detail::all_pairs_gpu(label, exec, problem, store, workspace);
    } else {
      detail::all_pairs_cpu(label, exec, problem, store, workspace);
    }
  }
}

KORRAL_IMPL_USAGE(
    all_pairs, "all_pairs(label, exec, targets, sources, target, source, pair, store[, options])");

}  // namespace korral
