// Gives each row its fields: one point's, or those of all its points merged.
#pragma once

#include <vector>

#include <korral/points/detail/few_labels.hpp>
#include <korral/points/detail/majority.hpp>
#include <korral/points/detail/means.hpp>

namespace korral::points::detail {

/// What an accumulator knows of its cells' earlier points. The lists have an entry for each sum and
/// each column of labels, in the order in which they are taken.
template <class Exec>
struct PartialTotals {
  template <class T>
  using Array = Kokkos::View<T*, typename Exec::memory_space>;

  Array<Index> counts;
  std::vector<Array<Vector3<double>>> sums;
  Array<Vector3<std::int64_t>> fixed_sums;
  std::vector<Array<LabelCount>> label_counts;
  bool complete = false;
};

/// Hands out the partial totals in turn. If there is an `after`, the totals are to go there, and
/// the rows are to be the cells' own points.
template <class Exec>
struct TotalsCursor {
  PartialTotals<Exec> const& before;
  PartialTotals<Exec>* after;
  std::size_t sums_taken = 0;
  std::size_t labels_taken = 0;

  template <class View>
  static typename View::value_type* renew(Exec const& exec, View& view, Index size) {
    view = allocate<View>("korral::points::accumulator::totals", exec, size);
    return view.data();
  }

  RealSums next_sums(Exec const& exec, Index rows) {
    return {before.sums.empty() ? nullptr : before.sums[sums_taken++].data(),
            after == nullptr ? nullptr : renew(exec, after->sums.emplace_back(), rows)};
  }
};

/// Row r of `out` becomes row picked[r] of `in`, or row r if nothing is picked.
template <class Exec, class Position>
KORRAL_HOLDS_LAMBDAS void copy_field(Exec const& exec, Index rows, FieldArray const& in,
                                     Position const* picked, FieldArray const& out) {
  backend::for_each_index(
      "korral::points::decimate::copy", exec, rows, KOKKOS_LAMBDA(Index row) {
        Index const i = picked == nullptr ? row : picked[row];
        for (Index column = 0; column < in.width; ++column)
          out.store(row, column, in.load(i, column));
      });
}

template <class Exec>
KORRAL_HOLDS_LAMBDAS void copy_first(Exec const& exec, CellGroups const& groups,
                                     FieldArray const& in, FieldArray const& out) {
  backend::for_each_index(
      "korral::points::decimate::first", exec, groups.count, KOKKOS_LAMBDA(Index c) {
        for (Index column = 0; column < in.width && groups.row(c) >= 0; ++column)
          out.store(groups.row(c), column, in.load(groups.first(c), column));
      });
}

/// `point_rows` is each point's row, if that has been written.
template <class Exec>
void merge_field(Exec const& exec, CellGroups const& groups, Index rows, FieldArray in,
                 Strided<Index> point_rows, TotalsCursor<Exec>& totals, FieldArray out,
                 Scratch<Exec> scratch) {
  if (in.merge == Merge::first) return copy_first(exec, groups, in, out);
  if (in.merge == Merge::mean && in.has_no_data) {
    for (Index column = 0; column < in.width; ++column)
      write_known_means(exec, groups, in, column, totals.next_sums(exec, rows), out, scratch);
    return;
  }
  bool const is_plain = totals.after == nullptr && groups.sizes == nullptr;
  if (is_plain && MeanOfNarrow::suits(in))
    return write_narrow_means(exec, groups, in, out, scratch);
  if (in.merge == Merge::color) {
    in = in.channels();
    out = out.channels();
  }
  if (in.merge != Merge::majority) {
    for (Index column = 0; column < in.width; column += 3) {
      write_means(exec, groups, in, column, totals.next_sums(exec, rows), out, scratch);
    }
    return;
  }
  for (Index column = 0; column < in.width; ++column) {
    if (is_plain && write_few_labels(exec, groups, in, column, out, scratch)) continue;
    if (point_rows.data == nullptr) {
      point_rows = {scratch.template take<Index>(exec, in.rows), in.rows};
      write_indices(exec, groups, point_rows, scratch);
    }
    LabelList labels{in, column, rows, point_rows.as_const(), groups.partial.cells, nullptr, 0};
    if (!totals.before.label_counts.empty()) {
      auto const& earlier = totals.before.label_counts[totals.labels_taken++];
      labels.earlier = earlier.data();
      labels.earlier_runs = static_cast<Index>(earlier.extent(0));
    }
    std::function<LabelCount*(Index)> keep;
    if (totals.after != nullptr) {
      keep = [&](Index runs) {
        return totals.renew(exec, totals.after->label_counts.emplace_back(), runs);
      };
    }
    count_labels(exec, labels, keep, out, scratch);
  }
}

extern template void merge_field(DefaultExecutionSpace const&, CellGroups const&, Index, FieldArray,
                                 Strided<Index>, TotalsCursor<DefaultExecutionSpace>&, FieldArray,
                                 Scratch<DefaultExecutionSpace>);

}  // namespace korral::points::detail
