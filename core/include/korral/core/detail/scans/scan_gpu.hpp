// The GPU schedule of scan_indices: a team scans its chunk one tile at a time, in shared memory.
#pragma once

#include <string>

#include <korral/core/detail/scans/reduce.hpp>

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

  /// The total of everything fed so far.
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
KORRAL_HOLDS_LAMBDAS void scan_gpu(std::string const& label, Exec const& exec, Index count,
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

}  // namespace korral::detail
