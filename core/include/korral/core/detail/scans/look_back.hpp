// Gives each tile of a one-pass GPU kernel the total of the tiles before it, in a fixed order.
//
// A decoupled look-back takes whichever partial sums happen to be ready, so its rounding varies.
// Here every tile publishes its total, the last of each 32 publishes that of all 32, and so on up.
// A tile's number, written in base 32, then names the totals that make its prefix.
// Merrill and Garland, "Single-pass parallel prefix scan with decoupled look-back", 2016.
#pragma once

#include <cstring>
#include <string>

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class T, class Exec>
class LookBack {
  using Team = backend::Team<Exec>;
  static constexpr int digit_bits = Team::size >= 256 ? 5 : 2;
  static constexpr int last_digit = (1 << digit_bits) - 1;
  /// A cell has 32 bits of a total and a mark that they are there, so it needs no memory fence.
  static constexpr int cells_per_total = (sizeof(T) + 3) / 4;
  static constexpr std::uint64_t written = std::uint64_t{1} << 32;

 public:
  struct Shared {
    typename Team::template ScanStorage<T> scan;
    T before;
    Index tile;
  };

  LookBack(Exec const& exec, Index tiles, Scratch<Exec>& scratch)
      : tiles_(tiles), cells_(scratch.template take<std::uint64_t>(exec, cell_count())) {}

  KOKKOS_FUNCTION Index cell_count() const {
    return 1 + (tiles_ + tiles_ / last_digit) * cells_per_total;
  }

  /// An earlier kernel must call this for each cell, as `clear` does.
  KOKKOS_FUNCTION void operator()(Index cell) const { cells_[cell] = 0; }

  void clear(std::string const& label, Exec const& exec) const {
    if (tiles_ > 1) backend::for_each_index(label + "::clear", exec, cell_count(), *this);
  }

  /// The team's tile. Every thread must call it.
  KOKKOS_FORCEINLINE_FUNCTION Index take_tile(Team const& team, Shared& shared) const {
    return tiles_ == 1 ? 0 : team.index_by_start(cells_, shared.tile);
  }

  /// The last thread passes this tile's total, here and to `join`. The more work lies between the
  /// two, the less a team waits.
  KOKKOS_FORCEINLINE_FUNCTION void offer(Team const& team, Index tile, T const& total) const {
    if (team.rank() == Team::size - 1 && tiles_ > 1) publish(0, tile, total);
  }

  /// Leaves the total of the earlier tiles in `shared.before`, or T{} for the first. Every thread
  /// must call it, and it is a barrier.
  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void join(Team const& team, Shared& shared, Index tile, T total,
                                        Op const& op) const {
    bool const is_last = team.rank() == Team::size - 1;
    if (is_last && tile == 0) shared.before = T{};
    team.barrier();
    T before{};
    for (int level = 0; tile >> digit_bits * level != 0; ++level) {
      // A group's total mustn't wait for earlier groups, or the waits would form one long chain.
      bool const ends_group = (tile >> digit_bits * level & last_digit) == last_digit;
      fold_levels(team, shared, tile, level, ends_group, op);
      if (is_last) {
        T const part = shared.before;
        before = level == 0 ? part : static_cast<T>(op(part, before));
        shared.before = before;
        if (ends_group) {
          total = static_cast<T>(op(part, total));
          publish(level + 1, tile >> digit_bits * (level + 1), total);
        }
      }
      team.barrier();
      if (!ends_group) break;
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t* cells_of(int level, Index group) const {
    for (int below = 0; below < level; ++below) group += tiles_ >> digit_bits * below;
    return cells_ + 1 + group * cells_per_total;
  }

  KOKKOS_FORCEINLINE_FUNCTION void publish(int level, Index group, T const& total) const {
    std::uint32_t words[cells_per_total] = {};
    memcpy(words, static_cast<void const*>(&total), sizeof(T));
    std::uint64_t* const cells = cells_of(level, group);
    KORRAL_UNROLL(8)
    for (int k = 0; k < cells_per_total; ++k) backend::store_relaxed(cells + k, written | words[k]);
  }

  KOKKOS_FORCEINLINE_FUNCTION T wait_for(int level, Index group) const {
    std::uint64_t const* const cells = cells_of(level, group);
    std::uint32_t words[cells_per_total];
    for (std::uint64_t all = 0; (all & written) == 0;) {
      all = written;
      KORRAL_UNROLL(8)
      for (int k = 0; k < cells_per_total; ++k) {
        std::uint64_t const cell = backend::load_relaxed(cells + k);
        all &= cell;
        words[k] = static_cast<std::uint32_t>(cell);
      }
    }
    T total;
    memcpy(static_cast<void*>(&total), words, sizeof(T));
    return total;
  }

  /// Folds the totals that the digit at `level` names, or those of all digits from there up. Each
  /// thread fetches one.
  template <class Op>
  KOKKOS_FORCEINLINE_FUNCTION void fold_levels(Team const& team, Shared& shared, Index tile,
                                               int level, bool only_that, Op const& op) const {
    auto const digit = [&](int at) {
      return static_cast<int>(tile >> digit_bits * at & last_digit);
    };
    int top = level;
    int count = digit(level);
    while (!only_that && tile >> digit_bits * (top + 1) != 0) count += digit(++top);
    for (int first = 0; first < count; first += Team::size) {
      int place = first + team.rank();
      T total{};
      if (place < count) {
        int at = top;
        for (; place >= digit(at); --at) place -= digit(at);
        total = wait_for(at, (tile >> digit_bits * at) - digit(at) + place);
      }
      T const others = team.exclusive_scan(total, op, shared.scan);
      if (team.rank() == Kokkos::min(count - first, int{Team::size}) - 1) {
        if (team.rank() > 0) total = static_cast<T>(op(others, total));
        if (first > 0) total = static_cast<T>(op(shared.before, total));
        shared.before = total;
      }
      team.barrier();
    }
  }

  Index tiles_;
  std::uint64_t* cells_;  ///< A counter of the teams that have started, and then level by level.
};

}  // namespace korral::detail
