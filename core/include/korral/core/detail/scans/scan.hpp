// Parallel prefix sums (scans), over all items or within runs. The order of the additions depends
// only on the size and the device, so floating-point results are reproducible.
#pragma once

#include <string>

#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/scans/scan_cpu.hpp>
#include <korral/core/detail/scans/scan_gpu.hpp>

namespace korral::detail {

/// Calls emit(i, before, through) for each i in [0, count), with the totals of load(0), ... up to
/// i - 1 and up to i; `before` is T{} at 0. `op` need only be associative. load(i) may be called
/// more than once, but never after emit(i).
template <class T, class Exec, class Load, class Op, class Emit>
void scan_indices(std::string const& label, Exec const& exec, Index count, Load const& load,
                  Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    scan_gpu<T, Emits::items>(label, exec, count, load, OneRun{}, op, emit, scratch);
  } else {
    scan_cpu<T>(label, exec, count, load, op, emit, scratch);
  }
}

template <class Emit>
struct EmitWithinRuns {
  Emit emit;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, SegmentedValue<T> const& before,
                                              SegmentedValue<T> const& through) const {
    emit(i, before.value, through.value);
  }
};

/// The same, but it starts again at each i with begins(i), which holds at 0. There, `before` is the
/// total of the run that ended.
template <class T, class Exec, class Load, class Begins, class Op, class Emit>
void scan_within_runs(std::string const& label, Exec const& exec, Index count, Load const& load,
                      Begins const& begins, Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    scan_gpu<T, Emits::items>(label, exec, count, load, begins, op, emit, scratch);
  } else {
    using State = SegmentedValue<T>;
    scan_cpu<State>(label, exec, count, ReadRun<State, Load, Begins>{load, begins},
                    SegmentedOp<Op>{op}, EmitWithinRuns<Emit>{emit}, scratch);
  }
}

/// The first item of a run opens it, and closes the run before.
template <class Emit>
struct EmitAtHeads {
  Emit emit;
  Index last;

  template <class T>
  bool wants(Index i, CountedValue<T> const& before, CountedValue<T> const& through) const {
    return (through.runs - before.runs) + Index{i == last} != 0;
  }

  template <class T>
  void operator()(Index i, CountedValue<T> const& before, CountedValue<T> const& through) const {
    if (through.runs != before.runs) {
      emit.open(before.runs, i);
      if (i > 0) emit.close(before.runs - 1, before.value);
    }
    if (i == last) emit.finish(through);
  }
};

/// Calls emit.open(run, i) with each run's first item, and emit.close(run, total), or for the last
/// run emit.finish(a CountedValue of its total and the number of runs).
template <class T, class Exec, class Load, class Begins, class Op, class Emit>
void fold_runs(std::string const& label, Exec const& exec, Index count, Load const& load,
               Begins const& begins, Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    scan_gpu<T, Emits::runs>(label, exec, count, load, begins, op, emit, scratch);
  } else {
    using State = CountedValue<T>;
    scan_cpu<State>(label, exec, count, ReadRun<State, Load, Begins>{load, begins},
                    CountingOp<Op>{op}, EmitAtHeads<Emit>{emit, count - 1}, scratch);
  }
}

}  // namespace korral::detail
