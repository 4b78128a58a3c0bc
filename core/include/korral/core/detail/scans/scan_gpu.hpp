// The GPU schedule of the scans, in one pass. A team stages a tile in shared memory, each thread
// folds a stretch of it, and look_back.hpp supplies the total of the tiles before.
#pragma once

#include <string>

#include <korral/core/detail/scans/look_back.hpp>
#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/scans/reduce.hpp>
#include <korral/core/detail/support/bitmap.hpp>

namespace korral::detail {

/// Stands for `begins` in a scan that never starts again.
struct OneRun {};

/// What a scan over runs delivers: a call for each item, or one for each run.
enum class Emits : bool { items, runs };

template <class T, Emits Kind, class Exec, class Load, class Begins, class Op, class Emit>
struct ScanGpu {
  using Team = backend::Team<Exec>;
  static constexpr bool has_runs = !std::is_same_v<Begins, OneRun>;
  using Total = std::conditional_t<has_runs, CountedValue<T>, T>;
  using Join = std::conditional_t<has_runs, CountingOp<Op>, Op>;
  /// Runs cost more for each tile, so theirs are as large as shared memory allows.
  static constexpr int items = [] {
    constexpr std::size_t most_bytes = std::size_t{44} << 10;
    constexpr std::size_t others = sizeof(typename LookBack<Total, Exec>::Shared);
    int most = backend::items_per_thread(ceil_div(sizeof(T), 2));
    if (has_runs && sizeof(T) == 4) most = 23;
    if (Kind == Emits::runs && sizeof(T) == 8) most = 17;
    while (most > 1 && others + most * (sizeof(T) + 2) * Team::size > most_bytes) most -= 2;
    return most;
  }();
  static constexpr int tile = items * Team::size;

  struct Shared {
    static constexpr unsigned teams_at_once =
        has_runs && sizeof(T) <= 8 ? (items == 17 ? 4 : 5) : 0;

    T values[tile];
    union {
      bool begins[has_runs ? tile : 1];
      std::uint16_t heads[Kind == Emits::runs ? tile : 1];  ///< The slots at which runs begin.
    };
    int head_count;
    typename LookBack<Total, Exec>::Shared totals;
  };

  Index count;
  Load load;
  Begins begins;
  Op op;
  Emit emit;
  LookBack<Total, Exec> look_back;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const index = look_back.take_tile(team, shared.totals);
    Index const first = index * tile;
    auto const present = static_cast<int>(Kokkos::min(count - first, Index{tile}));
    // Away from the ends, no item's number needs a test.
    if (has_runs && present == tile && first > 0) {
      stage<true>(team, shared, first, tile);
    } else {
      stage<false>(team, shared, first, present);
    }

    int const own = team.rank() * items;
    unsigned starts = 0;  // Bit k: the thread's item k begins a run.
    T folded = shared.values[own];
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      if constexpr (has_runs) starts |= unsigned{shared.begins[own + k]} << k;
      if (k > 0) folded = step(folded, shared.values[own + k], starts >> k & 1U);
    }
    Join const join{op};
    Total const total = total_of(folded, starts);
    Total before = team.exclusive_scan(total, join, shared.totals.scan);
    auto const through = static_cast<Total>(join(before, total));
    look_back.offer(team, index, through);
    if constexpr (Kind == Emits::runs) {
      // Only the tile's first run needs the earlier tiles, so the rest is done while they finish.
      if (team.rank() == 0) before = Total{};
      scan_stretch(shared, own, before.value, team.rank() == 0 ? starts | 1U : starts);
      list_heads(team, shared, static_cast<int>(before.runs), starts);
      look_back.join(team, shared.totals, index, through, join);
      emit_runs(team, shared, first, present);
    } else {
      look_back.join(team, shared.totals, index, through, join);
      Total const earlier = shared.totals.before;
      if (team.rank() == 0) {
        before = earlier;
      } else if (index > 0) {
        before = static_cast<Total>(join(earlier, before));
      }
      scan_stretch(shared, own, value_of(before),
                   index == 0 && team.rank() == 0 ? starts | 1U : starts);
      team.barrier();
      KORRAL_UNROLL(items)
      for (int k = 0; k < items; ++k) {
        int const slot = k * Team::size + team.rank();
        if (slot < present) emit(first + slot, value_before(shared, slot), shared.values[slot]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void scan_stretch(Shared& shared, int own, T running,
                                                unsigned starts) const {
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      running = step(running, shared.values[own + k], starts >> k & 1U);
      shared.values[own + k] = running;
    }
  }

  /// Neighbouring threads load neighbouring items. With no branch, all loads are in flight at once.
  template <bool IsInner>
  KOKKOS_FORCEINLINE_FUNCTION void stage(Team const& team, Shared& shared, Index first,
                                         int present) const {
    T loaded[items];
    [[maybe_unused]] bool starts[items];
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      Index const i = IsInner ? first + team.rank() + k * Team::size
                              : first + Kokkos::min(k * Team::size + team.rank(), present - 1);
      loaded[k] = static_cast<T>(load(i));
      if constexpr (has_runs) starts[k] = IsInner ? begins.after_first(i) : begins(i);
    }
    KORRAL_UNROLL(items)
    for (int k = 0; k < items; ++k) {
      int const slot = k * Team::size + team.rank();
      shared.values[slot] = IsInner || slot < present ? loaded[k] : T{};
      if constexpr (has_runs) shared.begins[slot] = (IsInner || slot < present) && starts[k];
    }
    team.barrier();
  }

  /// The runs are listed first, so that neighbouring threads write neighbouring ones.
  KOKKOS_FORCEINLINE_FUNCTION void list_heads(Team const& team, Shared& shared, int head,
                                              unsigned starts) const {
    for_each_bit(starts, [&](int k) {
      shared.heads[head++] = static_cast<std::uint16_t>(team.rank() * items + k);
    });
    if (team.rank() == Team::size - 1) shared.head_count = head;
  }

  KOKKOS_FORCEINLINE_FUNCTION void emit_runs(Team const& team, Shared const& shared, Index first,
                                             int present) const {
    Total const earlier = shared.totals.before;
    auto const run_before = [&](int head, int slot) {
      if (slot == 0) return earlier.value;
      return head == 0 ? static_cast<T>(op(earlier.value, shared.values[slot - 1]))
                       : shared.values[slot - 1];
    };
    int const heads = shared.head_count;
    KORRAL_UNROLL(4)
    for (int h = team.rank(); h < heads; h += Team::size) {
      int const slot = shared.heads[h];
      emit.open(earlier.runs + h, first + slot);
      if (earlier.runs + h > 0) emit.close(earlier.runs + h - 1, run_before(h, slot));
    }
    if (team.rank() == 0 && first + present == count)
      emit.finish(Total{run_before(heads, present), earlier.runs + heads});
  }

  KOKKOS_FORCEINLINE_FUNCTION T step(T const& running, T const& value, unsigned starts) const {
    return starts != 0 ? value : static_cast<T>(op(running, value));
  }

  KOKKOS_FORCEINLINE_FUNCTION static T value_before(Shared const& shared, int slot) {
    return slot == 0 ? value_of(shared.totals.before) : shared.values[slot - 1];
  }

  KOKKOS_FORCEINLINE_FUNCTION static T const& value_of(Total const& total) {
    if constexpr (has_runs) {
      return total.value;
    } else {
      return total;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Total total_of(T const& value,
                                                    [[maybe_unused]] unsigned starts) {
    if constexpr (has_runs) {
      return {value, Kokkos::Experimental::popcount_builtin(starts)};
    } else {
      return value;
    }
  }
};

template <class T, Emits Kind, class Exec, class Load, class Begins, class Op, class Emit>
void scan_gpu(std::string const& label, Exec const& exec, Index count, Load const& load,
              Begins const& begins, Op const& op, Emit const& emit, Scratch<Exec> scratch) {
  using Kernel = ScanGpu<T, Kind, Exec, Load, Begins, Op, Emit>;
  Index const tiles = ceil_div(std::max<Index>(count, 0), Kernel::tile);
  Kernel const kernel{count, load, begins, op, emit, {exec, tiles, scratch}};
  kernel.look_back.clear(label, exec);
  backend::for_each_team<typename Kernel::Shared>(label, exec, tiles, kernel);
}

}  // namespace korral::detail
