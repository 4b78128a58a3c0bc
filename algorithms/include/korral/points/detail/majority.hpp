// Finds each cell's commonest label: it sorts the labels by row and value, and takes the longest
// run of each row. An accumulator keeps the runs as label counts, which enter the next sort with
// their weight.
#pragma once

#include <functional>

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/points/detail/cell_groups.hpp>
#include <korral/points/detail/field_array.hpp>

namespace korral::points::detail {

struct LabelCount {
  Index row;
  RawNumber label;
  Index count;
};

/// The label counts so far come first, and then a count of 1 for each point.
struct LabelList {
  FieldArray field;
  Index column;
  Index rows;
  Strided<Index const> point_rows;
  Index partial_cells;
  LabelCount const* earlier;
  Index earlier_runs;

  KOKKOS_FUNCTION Index size() const { return earlier_runs + point_rows.size; }

  /// An entry that is left out gets the row past the last.
  KOKKOS_FORCEINLINE_FUNCTION LabelCount operator[](Index v) const {
    Index const i = v - earlier_runs;
    LabelCount entry =
        i < 0 ? earlier[v] : LabelCount{i, field.load(i, column), i < partial_cells ? 0 : 1};
    entry.row = point_rows[entry.row];
    if (entry.row < 0 || entry.count == 0) entry.row = rows;
    return entry;
  }
};

struct BitOr {
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    return a | b;
  }
};

/// Leaves the entries' numbers in `order.current`, by row and label, and the starts of their runs
/// in `order.spare`. Returns the number of runs. The last is that of the entries that are left out.
template <class Exec>
KORRAL_HOLDS_LAMBDAS Index sort_labels(std::string const& label, Exec const& exec,
                                       LabelList const& labels, DoubleBuffer<std::uint64_t>& order,
                                       Scratch<Exec> scratch) {
  Index const count = labels.size();
  // Labels seldom use many of their type's bits.
  int const label_bits = bits_for(korral::transform_reduce(
      label + "::bits", exec, 0, count, std::uint64_t{0}, BitOr{},
      KOKKOS_LAMBDA(Index v) {
        return labels.field.ordered(labels[v].label) ^ labels.field.ordered(labels[0].label);
      },
      scratch));
  int const row_bits = bits_for(labels.rows);
  bool const one_key = label_bits + row_bits <= 64;
  auto keys = take_double_buffer<std::uint64_t>(exec, count, scratch);
  backend::for_each_index(
      label + "::keys", exec, count, KOKKOS_LAMBDA(Index v) {
        LabelCount const entry = labels[v];
        std::uint64_t const key =
            entry.row == labels.rows ? 0 : labels.field.ordered(entry.label) & low_bits(label_bits);
        keys.current[v] = one_key ? static_cast<std::uint64_t>(entry.row) << label_bits | key : key;
        order.current[v] = v;
      });
  radix_sort(label + "::sort", exec, count, {0, label_bits + (one_key ? row_bits : 0)}, scratch,
             keys, order);
  if (!one_key) {
    backend::for_each_index(
        label + "::keys", exec, count, KOKKOS_LAMBDA(Index k) {
          keys.current[k] = labels[static_cast<Index>(order.current[k])].row;
        });
    radix_sort(label + "::sort", exec, count, {0, row_bits}, scratch, keys, order);
  }
  return select_indices(
      label + "::runs", exec, count + 1,
      KOKKOS_LAMBDA(Index k) {
        auto const label_at = [&](Index place) {
          return labels.field.ordered(labels[static_cast<Index>(order.current[place])].label);
        };
        auto const counts = [&](Index place) {
          return place < count && keys.current[place] >> (one_key ? label_bits : 0) <
                                      static_cast<std::uint64_t>(labels.rows);
        };
        if (k == 0) return true;
        if (!counts(k)) return counts(k - 1);
        return keys.current[k] != keys.current[k - 1] ||
               (!one_key && label_at(k) != label_at(k - 1));
      },
      KOKKOS_LAMBDA(Index k, Index run) { order.spare[run] = k; }, scratch);
}

/// With `keep`, writes the runs to keep(their number). Without it, writes each row's winner.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void count_labels(Exec const& exec, LabelList const& labels,
                                       std::function<LabelCount*(Index)> const& keep,
                                       FieldArray const& out, Scratch<Exec> scratch) {
  std::string const label = "korral::points::decimate::majority";
  auto order = take_double_buffer<std::uint64_t>(exec, labels.size() + 1, scratch);
  Index const count = sort_labels(label, exec, labels, order, scratch) - 1;
  LabelCount* const runs = keep ? keep(count) : scratch.template take<LabelCount>(exec, count);
  backend::for_each_index(
      label + "::count", exec, count, KOKKOS_LAMBDA(Index run) {
        // Earlier counts come first in a run, and each of the others counts once.
        auto k = static_cast<Index>(order.spare[run]);
        auto const end = static_cast<Index>(order.spare[run + 1]);
        LabelCount entry = labels[static_cast<Index>(order.current[k])];
        for (++k; k < end && static_cast<Index>(order.current[k]) < labels.earlier_runs; ++k)
          entry.count += labels.earlier[order.current[k]].count;
        entry.count += end - k;
        runs[run] = entry;
      });
  if (keep) return;
  backend::for_each_index(
      label + "::rows", exec, count + 1, KOKKOS_LAMBDA(Index run) {
        Index const row = run < count ? runs[run].row : labels.rows;
        if (run == 0 || row != runs[run - 1].row) order.spare[row] = run;
      });
  Index const column = labels.column;
  reduce_segments(
      label, exec, labels.rows, count, ReadArray<std::uint64_t>{order.spare}, Candidate{}, Min{},
      KOKKOS_LAMBDA(Index /*row*/, Index run) {
        return Candidate{~static_cast<std::uint64_t>(runs[run].count), run};
      },
      KOKKOS_LAMBDA(Index row, Candidate const& best) {
        out.store(row, column, runs[best.index].label);
      },
      scratch);
}

}  // namespace korral::points::detail
