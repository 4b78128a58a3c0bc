// The arguments of sum_by_key's two schedules, and the compaction of their results.
#pragma once

#include <optional>

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/vector3.hpp>

namespace korral::detail {

struct KeyTotal {
  Vector3<std::int64_t> sum;
  Index count = 0;

  friend KOKKOS_FORCEINLINE_FUNCTION KeyTotal operator+(KeyTotal const& a, KeyTotal const& b) {
    return {a.sum + b.sum, a.count + b.count};
  }
};

/// Each bucket has left `sizes[b]` results, which are result(starts[b]) and on. This moves them
/// together, unless a size is negative. `sizes` has room for one more. Fences `exec`.
template <class Exec, class Result, class Outputs>
KORRAL_HOLDS_LAMBDAS std::optional<Index> gather_buckets(std::string const& label, Exec const& exec,
                                                         Index buckets, Index const* starts,
                                                         Index* sizes, Result const& result,
                                                         Outputs const& outputs,
                                                         Scratch<Exec> scratch) {
  // A bucket that gave up outweighs all the others, and all of them together still fit.
  Index const gave_up = -(Index{1} << 44);
  scan_indices<Index>(
      label + "::rows", exec, buckets + 1,
      KOKKOS_LAMBDA(Index b) { return b == buckets   ? 0
                                      : sizes[b] < 0 ? gave_up
                                                     : sizes[b]; },
      Plus{}, KOKKOS_LAMBDA(Index b, Index before, Index /*through*/) { sizes[b] = before; },
      scratch);
  Index const rows = read_back(label + "::rows", exec, sizes + buckets);
  if (rows < 0) return {};
  auto const out = outputs(rows);
  for_each_item(
      label + "::gather", exec, buckets, rows, sizes,
      KOKKOS_LAMBDA(Index b, Index row) { out.set(row, result(starts[b] + row - sizes[b])); },
      scratch);
  return rows;
}

/// Writes the results of the keys that `totals` has counted. Fences `exec`.
template <class Exec, class Problem, class Outputs>
KORRAL_HOLDS_LAMBDAS Index gather_table(std::string const& label, Exec const& exec,
                                        Problem const& problem, KeyTotal const* totals,
                                        Outputs const& outputs, Scratch<Exec> scratch) {
  auto* const used = scratch.template take<Index>(exec, problem.keys);
  Index const rows = select_indices(
      label + "::rows", exec, problem.keys, KOKKOS_LAMBDA(Index k) { return totals[k].count > 0; },
      KOKKOS_LAMBDA(Index k, Index row) { used[row] = k; }, scratch);
  auto const out = outputs(rows);
  backend::for_each_index(
      label + "::gather", exec, rows,
      KOKKOS_LAMBDA(Index row) { out.set(row, problem.result(totals[used[row]])); });
  return rows;
}

}  // namespace korral::detail
