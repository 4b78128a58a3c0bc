// The CPU schedule of scan_indices: each thread scans one contiguous chunk.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/detail/scans/reduce.hpp>

namespace korral::detail {

/// Takes its functors by value, so that the compiler knows that no store changes them.
///
/// An `emit` that acts on only some items says which with wants(i, before, through). Those are
/// first listed without a branch, since one that follows the data is mispredicted half of the time.
template <class T, class Load, class Op, class Emit>
T scan_range(Index begin, Index end, T running, Load const load, Op const op, Emit const emit) {
  constexpr bool selective = requires { emit.wants(begin, running, running); };
  constexpr Index block = selective ? 256 : 1 << 20;
  struct Step {
    Index i;
    T before;
    T through;
  } listed[selective ? block : 1];
  for (Index first = begin; first < end; first += block) {
    Index count = 0;
    for (Index i = first, last = std::min(first + block, end); i < last; ++i) {
      T const through = op(running, static_cast<T>(load(i)));
      if constexpr (selective) {
        listed[count] = {i, running, through};
        count += static_cast<Index>(emit.wants(i, running, through));
      } else {
        emit(i, running, through);
      }
      running = through;
    }
    for (Index k = 0; k < count; ++k) emit(listed[k].i, listed[k].before, listed[k].through);
  }
  return running;
}

/// There is one more chunk than threads: the first is scanned while the others are totalled, and
/// the last needs no total. Two threads then read 4/3 of the input, and one thread reads it once.
template <class T, class Exec, class Load, class Op, class Emit>
void scan_cpu(std::string const& label, Exec const& exec, Index count, Load const& load,
              Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  T* const totals = scratch.template take<T>(exec, exec.concurrency());
  if (count <= 0) return;
  Index const workers = backend::worker_count(exec, count);
  Index const chunks = workers == 1 ? 1 : workers + 1;
  auto const begin = [=](Index chunk) { return part_begin(count, chunks, chunk); };

  backend::for_each_chunk(label + "::totals", exec, workers, [=](Index chunk) {
    if (chunk == 0) {
      auto const first = static_cast<T>(load(0));
      emit(0, T{}, first);
      totals[0] = scan_range(1, begin(1), first, load, op, emit);
    } else {
      totals[chunk] = reduce_range<T>(begin(chunk), begin(chunk + 1), load, op);
    }
  });
  backend::for_each_chunk(label, exec, chunks - 1, [=](Index previous) {
    T const before = reduce_range<T>(0, previous + 1, ReadArray<T>{totals}, op);
    scan_range(begin(previous + 1), begin(previous + 2), before, load, op, emit);
  });
}

}  // namespace korral::detail
