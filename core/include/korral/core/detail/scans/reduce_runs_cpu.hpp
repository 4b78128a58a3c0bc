// The CPU schedule of reduce_by_key: one segmented scan that also counts the runs.
#pragma once

#include <string>

#include <korral/core/detail/scans/scan.hpp>

namespace korral::detail {

/// `emit` is as for the GPU schedule, and is also the scan's. `count` isn't 0.
template <class T, class Exec, class Read, class Begins, class Op, class Emit>
void reduce_runs_cpu(std::string const& label, Exec const& exec, Index count, Read const& read,
                     Begins const& begins, Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  scan_indices<CountedValue<T>>(label, exec, count,
                                ReadRun<CountedValue<T>, Read, Begins>{read, begins},
                                CountingOp<Op>{op}, emit, scratch);
}

}  // namespace korral::detail
