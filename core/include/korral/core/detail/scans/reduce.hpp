// Parallel reduction in two stages: each team or thread reduces its part, and then one of them
// combines the partial results. The order depends only on the size and the device, so
// floating-point results are reproducible.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/detail/scans/reduce_cpu.hpp>
#include <korral/core/detail/scans/reduce_gpu.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class T>
struct ReadArray {
  T const* values;

  KOKKOS_FORCEINLINE_FUNCTION T const& operator()(Index i) const { return values[i]; }
};

template <class T>
struct WriteArray {
  T* values;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, T const& value) const { values[i] = value; }
};

template <class T, class Op, class Result>
struct WriteTotal {
  T init;
  Op op;
  Result* result;

  KOKKOS_FUNCTION void operator()(Index /*share*/, T const& total) const {
    *result = static_cast<Result>(op(init, total));
  }
  KOKKOS_FUNCTION void operator()(Index /*only*/) const { *result = static_cast<Result>(init); }
};

/// Without `totals`, there is only one part, whose total is the result.
template <class T, class Op, class Result>
struct WritePartial {
  T* totals;
  WriteTotal<T, Op, Result> write_total;

  KOKKOS_FUNCTION void operator()(Index share, T const& total) const {
    if (totals == nullptr) return write_total(share, total);
    totals[share] = total;
  }
};

template <class T, class Exec, class Load, class Op, class Finish>
void reduce_parts(std::string const& label, Exec const& exec, Index count, Index shares,
                  Load const& load, Op const& op, Finish const& finish) {
  if constexpr (backend::uses_teams<Exec>) {
    reduce_gpu<T>(label, exec, count, shares, load, op, finish);
  } else {
    reduce_cpu<T>(label, exec, count, shares, load, op, finish);
  }
}

/// Writes the total of `init` and load(0), ..., load(count - 1) to `result`, in the memory of
/// `exec`.
template <class T, class Exec, class Load, class Op, class Result>
void reduce_indices(std::string const& label, Exec const& exec, Index count, T const& init,
                    Op const& op, Load const& load, Result* result, Scratch<Exec> scratch) {
  Index most_shares = exec.concurrency();
  Index shares = backend::worker_count(exec, count);
  WriteTotal<T, Op, Result> const write_total{init, op, result};
  if constexpr (backend::uses_teams<Exec>) {
    most_shares = 4 * backend::resident_teams(exec);
    shares = std::min(most_shares, ceil_div(count, ReduceTilesGpu<T, Exec, Load, Op, int>::tile));
  }
  T* const totals = scratch.template take<T>(exec, most_shares);
  if (count <= 0) {
    backend::for_each_index(label, exec, 1, write_total);
    return;
  }
  // A second launch costs more than one team takes over a few tiles.
  if (backend::uses_teams<Exec> && shares <= 4) shares = 1;
  reduce_parts<T>(label, exec, count, shares, load, op,
                  WritePartial<T, Op, Result>{shares == 1 ? nullptr : totals, write_total});
  if (shares == 1) return;
  reduce_parts<T>(label + "::combine", exec, shares, 1, ReadArray<T>{totals}, op, write_total);
}

}  // namespace korral::detail
