// Sums items by key without a full sort. Few keys get a dense table. Otherwise the items are only
// split into buckets by their keys' top bits; a bitmap then numbers the keys that a bucket has, so
// that their totals fit a table in shared memory. The sums are integers, so their order is free.
#pragma once

#include <korral/core/detail/hash_reduction/sum_by_key_cpu.hpp>
#include <korral/core/detail/hash_reduction/sum_by_key_gpu.hpp>

namespace korral::detail {

/// `problem` has
/// - `count` items, each an `Item` that item(i) gives, and a number of `keys`, below 2³²;
/// - key(item), which is `keys` for an item to leave out, and value(item), three integers;
/// - result(total), an `Item` again.
///
/// Calls room(rows).set(row, result) for each key that occurs, in ascending order, and returns how
/// many do. It returns nothing, without calling `room`, where the keys are too sparse or too uneven
/// for it to beat a sort. Fences `exec`.
template <class Exec, class Problem, class Outputs>
std::optional<Index> sum_by_key(std::string const& label, Exec const& exec, Problem const& problem,
                                Outputs const& outputs, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    if (problem.keys <= dense_team_slots)
      return sum_dense_gpu(label, exec, problem, outputs, scratch);
    return sum_buckets_gpu(label, exec, problem, outputs, scratch);
  } else {
    constexpr Index fits_cache = 1 << 14;
    if (problem.keys <= std::min(fits_cache, problem.count / (4 * exec.concurrency())))
      return sum_dense_cpu(label, exec, problem, outputs, scratch);
    return sum_buckets_cpu(label, exec, problem, outputs, scratch);
  }
}

}  // namespace korral::detail
