// Reduce, then scan: a first pass totals each chunk, and a second scans each chunk from the total
// of those before it. Unlike a look-back scan it has a fixed order, so floating-point results
// repeat.
#pragma once

#include <korral/core/detail/folds.hpp>
#include <korral/core/detail/reduce_indices.hpp>

namespace korral::detail {

template <class T, class Exec, class Op>
class TileScanner {
 public:
  using Team = backend::Team<Exec>;
  static constexpr int items = backend::items_per_thread(sizeof(T));
  static constexpr int tile = items * Team::size;

  struct Shared {
    T values[tile];
    typename Team::template ScanStorage<T> scan;
  };

  KOKKOS_FUNCTION TileScanner(Team const& team, Shared& shared, Op const& op)
      : team_(team), shared_(shared), op_(op) {}

  /// The fold of everything fed so far.
  KOKKOS_FUNCTION T const& total() const { return total_; }

  /// Continues the scan over load(i) for i in [begin, end), calling emit(i, before, through).
  template <class Load, class Emit>
  KOKKOS_FORCEINLINE_FUNCTION void feed(Index begin, Index end, Load const& load,
                                        Emit const& emit) {
    for (Index first = begin; first < end; first += tile) {
      auto const count = static_cast<int>(Kokkos::min(end - first, Index{tile}));
      stage(first, count, load);
      scan_staged();
      KORRAL_UNROLL(16)
      for (int k = 0; k < items; ++k) {
        int const slot = k * Team::size + team_.rank();
        if (slot >= count) continue;
        // A choice between references would put the scanner, and all that it names, in slow memory.
        T before = total_;
        if (slot > 0) before = shared_.values[slot - 1];
        emit(first + slot, before, shared_.values[slot]);
      }
      total_ = shared_.values[count - 1];
      started_ = true;
      team_.barrier();
    }
  }

 private:
  /// Neighbouring threads load neighbouring items, and all loads are in flight at once.
  template <class Load>
  KOKKOS_FORCEINLINE_FUNCTION void stage(Index first, int count, Load const& load) {
    T loaded[items] = {};
    KORRAL_UNROLL(16)
    for (int k = 0; k < items; ++k) {
      int const slot = k * Team::size + team_.rank();
      if (slot < count) loaded[k] = static_cast<T>(load(first + slot));
    }
    KORRAL_UNROLL(16)
    for (int k = 0; k < items; ++k) shared_.values[k * Team::size + team_.rank()] = loaded[k];
    team_.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void scan_staged() {
    T* const run = shared_.values + team_.rank() * items;
    T through[items];
    through[0] = run[0];
    KORRAL_UNROLL(16)
    for (int k = 1; k < items; ++k) through[k] = op_(through[k - 1], run[k]);
    T before = team_.exclusive_scan(through[items - 1], op_, shared_.scan);
    if (started_) before = team_.rank() == 0 ? total_ : static_cast<T>(op_(total_, before));
    bool const has_before = started_ || team_.rank() > 0;
    KORRAL_UNROLL(16)
    for (int k = 0; k < items; ++k) {
      run[k] = has_before ? static_cast<T>(op_(before, through[k])) : through[k];
    }
    team_.barrier();
  }

  Team const& team_;
  Shared& shared_;
  Op const& op_;
  T total_{};
  bool started_ = false;
};

struct EmitNothing {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index /*i*/, T const& /*before*/,
                                              T const& /*through*/) const {}
};

template <class T, class Exec, class Load, class Op, class Emit>
KORRAL_HOLDS_LAMBDAS void scan_in_teams(std::string const& label, Exec const& exec, Index count,
                                        Load const& load, Op const& op, Emit const& emit,
                                        Scratch<Exec> scratch) {
  using Scanner = TileScanner<T, Exec, Op>;
  using Shared = typename Scanner::Shared;
  using Team = backend::Team<Exec>;
  Index const most_teams = 2 * backend::resident_teams(exec);
  T* const totals = scratch.template take<T>(exec, most_teams);
  if (count <= 0) return;
  Index const chunk = ceil_div(ceil_div(count, Scanner::tile), most_teams) * Scanner::tile;
  Index const teams = ceil_div(count, chunk);

  backend::for_each_team<Shared>(
      label + "::totals", exec, teams - 1, KOKKOS_LAMBDA(Team const& team, Shared& shared) {
        Scanner scanner(team, shared, op);
        scanner.feed(team.index() * chunk, (team.index() + 1) * chunk, load, EmitNothing{});
        if (team.rank() == 0) totals[team.index()] = scanner.total();
      });
  backend::for_each_team<Shared>(
      label, exec, teams, KOKKOS_LAMBDA(Team const& team, Shared& shared) {
        Scanner scanner(team, shared, op);
        scanner.feed(0, team.index(), ReadArray<T>{totals}, EmitNothing{});
        Index const begin = team.index() * chunk;
        scanner.feed(begin, Kokkos::min(begin + chunk, count), load, emit);
      });
}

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
void scan_in_chunks(std::string const& label, Exec const& exec, Index count, Load const& load,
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
      totals[chunk] = fold_range<T>(begin(chunk), begin(chunk + 1), load, op);
    }
  });
  backend::for_each_chunk(label, exec, chunks - 1, [=](Index previous) {
    T const before = fold_range<T>(0, previous + 1, ReadArray<T>{totals}, op);
    scan_range(begin(previous + 1), begin(previous + 2), before, load, op, emit);
  });
}

/// Calls emit(i, before, through) for each i in [0, count), with the folds of load(0), ... up to
/// i - 1 and up to i; `before` is T{} at 0. `op` need only be associative. load(i) may be called
/// twice, but never after emit(i).
template <class T, class Exec, class Load, class Op, class Emit>
void scan_indices(std::string const& label, Exec const& exec, Index count, Load const& load,
                  Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    scan_in_teams<T>(label, exec, count, load, op, emit, scratch);
  } else {
    scan_in_chunks<T>(label, exec, count, load, op, emit, scratch);
  }
}

}  // namespace korral::detail
