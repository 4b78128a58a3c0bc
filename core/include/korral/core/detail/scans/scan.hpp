// Parallel prefix sum (scan) in two passes: the first reduces each chunk, and the second scans each
// chunk from the total of those before it. Unlike a decoupled look-back scan, its order is fixed,
// so floating-point results are reproducible.
#pragma once

#include <string>

#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/scans/scan_cpu.hpp>
#include <korral/core/detail/scans/scan_gpu.hpp>

namespace korral::detail {

/// Calls emit(i, before, through) for each i in [0, count), with the totals of load(0), ... up to
/// i - 1 and up to i; `before` is T{} at 0. `op` need only be associative. load(i) may be called
/// twice, but never after emit(i).
template <class T, class Exec, class Load, class Op, class Emit>
void scan_indices(std::string const& label, Exec const& exec, Index count, Load const& load,
                  Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    scan_gpu<T>(label, exec, count, load, op, emit, scratch);
  } else {
    scan_cpu<T>(label, exec, count, load, op, emit, scratch);
  }
}

}  // namespace korral::detail
