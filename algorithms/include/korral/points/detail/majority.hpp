// Each cell's commonest label: a sort of the votes by row and label, and then the longest run of
// each row. An accumulator holds the runs, which vote again with their lengths.
#pragma once

#include <functional>

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/points/detail/cell_groups.hpp>
#include <korral/points/detail/field_array.hpp>

namespace korral::points::detail {

struct Votes {
  Index row;
  RawNumber label;
  Index count;
};

/// The held runs come first, and then a vote for each point.
struct Ballot {
  FieldArray field;
  Index column;
  Index rows;
  Strided<Index const> point_rows;
  Index held_points;
  Votes const* held;
  Index held_runs;

  KOKKOS_FUNCTION Index size() const { return held_runs + point_rows.size; }

  /// A vote that doesn't count is for the row past the last.
  KOKKOS_FORCEINLINE_FUNCTION Votes operator[](Index v) const {
    Index const i = v - held_runs;
    Votes votes = i < 0 ? held[v] : Votes{i, field.load(i, column), i < held_points ? 0 : 1};
    votes.row = point_rows[votes.row];
    if (votes.row < 0 || votes.count == 0) votes.row = rows;
    return votes;
  }
};

struct BitOr {
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    return a | b;
  }
};

/// Leaves the votes' numbers in `order.current`, by row and label, and the starts of their runs in
/// `order.spare`. Returns the number of runs. The last is that of the votes that don't count.
template <class Exec>
KORRAL_HOLDS_LAMBDAS Index sort_votes(std::string const& label, Exec const& exec,
                                      Ballot const& ballot, DoubleBuffer<std::uint64_t>& order,
                                      Scratch<Exec> scratch) {
  Index const count = ballot.size();
  // Labels seldom use many of their type's bits.
  int const label_bits = bits_for(korral::transform_reduce(
      label + "::bits", exec, 0, count, std::uint64_t{0}, BitOr{},
      KOKKOS_LAMBDA(Index v) {
        return ballot.field.ordered(ballot[v].label) ^ ballot.field.ordered(ballot[0].label);
      },
      scratch));
  int const row_bits = bits_for(ballot.rows);
  bool const one_key = label_bits + row_bits <= 64;
  auto keys = take_double_buffer<std::uint64_t>(exec, count, scratch);
  backend::for_each_index(
      label + "::keys", exec, count, KOKKOS_LAMBDA(Index v) {
        Votes const votes = ballot[v];
        std::uint64_t const key =
            votes.row == ballot.rows ? 0 : ballot.field.ordered(votes.label) & low_bits(label_bits);
        keys.current[v] = one_key ? static_cast<std::uint64_t>(votes.row) << label_bits | key : key;
        order.current[v] = v;
      });
  radix_sort(label + "::sort", exec, count, {0, label_bits + (one_key ? row_bits : 0)}, scratch,
             keys, order);
  if (!one_key) {
    backend::for_each_index(
        label + "::keys", exec, count, KOKKOS_LAMBDA(Index k) {
          keys.current[k] = ballot[static_cast<Index>(order.current[k])].row;
        });
    radix_sort(label + "::sort", exec, count, {0, row_bits}, scratch, keys, order);
  }
  return select_indices(
      label + "::runs", exec, count + 1,
      KOKKOS_LAMBDA(Index k) {
        auto const label_at = [&](Index place) {
          return ballot.field.ordered(ballot[static_cast<Index>(order.current[place])].label);
        };
        auto const counts = [&](Index place) {
          return place < count && keys.current[place] >> (one_key ? label_bits : 0) <
                                      static_cast<std::uint64_t>(ballot.rows);
        };
        if (k == 0) return true;
        if (!counts(k)) return counts(k - 1);
        return keys.current[k] != keys.current[k - 1] ||
               (!one_key && label_at(k) != label_at(k - 1));
      },
      KOKKOS_LAMBDA(Index k, Index run) { order.spare[run] = k; }, scratch);
}

/// With `hold`, writes the runs to hold(their number). Without it, writes each row's winner.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void count_votes(Exec const& exec, Ballot const& ballot,
                                      std::function<Votes*(Index)> const& hold,
                                      FieldArray const& out, Scratch<Exec> scratch) {
  std::string const label = "korral::points::decimate::majority";
  auto order = take_double_buffer<std::uint64_t>(exec, ballot.size() + 1, scratch);
  Index const count = sort_votes(label, exec, ballot, order, scratch) - 1;
  Votes* const runs = hold ? hold(count) : scratch.template take<Votes>(exec, count);
  backend::for_each_index(
      label + "::count", exec, count, KOKKOS_LAMBDA(Index run) {
        // Held votes come first in a run, and each of the others counts once.
        auto k = static_cast<Index>(order.spare[run]);
        auto const end = static_cast<Index>(order.spare[run + 1]);
        Votes votes = ballot[static_cast<Index>(order.current[k])];
        for (++k; k < end && static_cast<Index>(order.current[k]) < ballot.held_runs; ++k)
          votes.count += ballot.held[order.current[k]].count;
        votes.count += end - k;
        runs[run] = votes;
      });
  if (hold) return;
  backend::for_each_index(
      label + "::rows", exec, count + 1, KOKKOS_LAMBDA(Index run) {
        Index const row = run < count ? runs[run].row : ballot.rows;
        if (run == 0 || row != runs[run - 1].row) order.spare[row] = run;
      });
  Index const column = ballot.column;
  reduce_segments(
      label, exec, ballot.rows, count, ReadArray<std::uint64_t>{order.spare}, Candidate{}, Min{},
      KOKKOS_LAMBDA(Index /*row*/, Index run) {
        return Candidate{~static_cast<std::uint64_t>(runs[run].count), run};
      },
      KOKKOS_LAMBDA(Index row, Candidate const& best) {
        out.store(row, column, runs[best.index].label);
      },
      scratch);
}

}  // namespace korral::points::detail
