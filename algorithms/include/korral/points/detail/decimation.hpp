// Runs a decimation by the method that suits the data and the request. Coordinates alone need no
// order of the points. All else sorts them by cell, and turns each group into a row.
#pragma once

#include <korral/points/detail/distinct_cells.hpp>
#include <korral/points/detail/group_by_cell.hpp>
#include <korral/points/detail/merge_fields.hpp>
#include <korral/points/detail/nearest.hpp>
#include <korral/points/detail/table_centroids.hpp>

namespace korral::points::detail {

/// Lets point i stand for a row.
template <class T>
struct PickPoint {
  Triples<T const> points;
  Triples<T> out;
  Index* picked;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index row, Index i) const {
    if (out.x.data != nullptr) out.set(row, points[i]);
    if (picked != nullptr) picked[row] = i;
  }
};

/// Also merges the field `with_centroids`, if there is one.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void write_rows(Exec const& exec, KeyedCloud<T> const& cloud,
                                     CellGroups const& groups, Index rows,
                                     DecimateJob<T> const& job, Outputs<T> const& out,
                                     TotalsCursor<Exec>& totals, std::size_t with_centroids,
                                     Scratch<Exec> scratch) {
  Keep const keep = job.options.keep;
  bool const holds = totals.after != nullptr;
  bool const picks = holds || keep == Keep::first || keep == Keep::nearest;
  // An accumulator learns its centroids in a first pass, and what is nearest them in a second.
  bool const picks_nearest = keep == Keep::nearest && (!holds || groups.partial.complete);
  bool const copies = picks && !job.fields.empty();
  PickPoint<T> const pick{cloud.points, out.points,
                          copies ? scratch.template take<Index>(exec, rows) : nullptr};

  bool const picks_first = picks && !picks_nearest;
  bool const writes_cells = job.wants_cells || (keep == Keep::center && !holds);
  CellWriter<T> const write_cell(cloud.grid, out);
  Strided<Index> const counts = out.counts;
  if (picks_first || writes_cells || counts.data != nullptr) {
    backend::for_each_index(
        "korral::points::decimate::rows", exec, groups.count, KOKKOS_LAMBDA(Index c) {
          Index const row = groups.row(c);
          if (row < 0) return;
          if (picks_first) pick(row, groups.first(c));
          if (writes_cells) write_cell(row, write_cell.grid.cell(pick.points[groups.first(c)]));
          if (counts.data != nullptr) counts[row] = groups.size(c);
        });
  }
  if (keep == Keep::nearest) {
    PartialSums<FixedPoint> const sums{
        totals.before.fixed_sums.data(),
        holds ? totals.renew(exec, totals.after->fixed_sums, rows) : nullptr};
    pick_nearest(exec, groups, cloud.points, OffsetInCell<T>(cloud.grid, job.options.voxel), sums,
                 picks_nearest, pick, scratch);
  } else if (with_centroids < job.fields.size()) {
    CentroidAndMean<T> const both{
        {groups, job.fields[with_centroids], out.fields[with_centroids]}, cloud.points, out.points};
    reduce_cells<typename CentroidAndMean<T>::Sum>("korral::points::decimate::centroids", exec,
                                                   groups, both, both, scratch);
  } else if (keep == Keep::centroid) {
    RealSums const sums = totals.next_sums(exec, rows);
    if (!job.wants_cells) write_centroids(exec, groups, cloud.points, sums, out.points, scratch);
  }
  for (std::size_t f = 0; copies && f < job.fields.size(); ++f) {
    copy_field(exec, rows, job.fields[f], pick.picked, out.fields[f]);
  }
}

/// The general method. Fences `exec`.
template <class Exec, class T>
DecimateCounts decimate_by_sort(Exec const& exec, KeyedCloud<T> cloud, DecimateJob<T> job,
                                TotalsCursor<Exec> totals, Scratch<Exec> scratch) {
  // An accumulator knows its earlier cells by their numbers.
  bool const is_plain =
      totals.after == nullptr && totals.before.counts.extent(0) == 0 && !totals.before.complete;
  auto const packed = is_plain ? PackedCloud<T>(exec, cloud, job, scratch) : PackedCloud<T>();
  CellGroups groups = group_by_cell(exec, cloud, packed, scratch);
  if (!packed.is_empty()) packed.replace(cloud, job);
  count_partial_cells(exec, groups,
                      {static_cast<Index>(totals.before.counts.extent(0)),
                       totals.before.counts.data(), totals.before.complete},
                      scratch);
  Index const rows = drop_sparse_cells(exec, groups, job.options.min_count, scratch);
  DecimateCounts result{cloud.left_out(), rows};
  result.sparse_cells = groups.count - rows;
  Outputs<T> const out = job.outputs(rows);

  bool const merges = job.options.keep == Keep::centroid || job.options.keep == Keep::center;
  if (out.indices.data != nullptr) write_indices(exec, groups, out.indices, scratch);
  if (rows == 0) return result;
  bool const has_centroids = is_plain && job.options.keep == Keep::centroid && !job.wants_cells;
  std::size_t const with_centroids =
      has_centroids ? std::ranges::find_if(job.fields, MeanOfNarrow::suits) - job.fields.begin()
                    : job.fields.size();
  write_rows(exec, cloud, groups, rows, job, out, totals, with_centroids, scratch);
  for (std::size_t f = 0; merges && f < job.fields.size(); ++f) {
    if (f == with_centroids) continue;
    merge_field(exec, groups, rows, job.fields[f], out.indices, totals, out.fields[f], scratch);
  }
  return result;
}

template <class Exec, class T>
DecimateCounts run_decimation(Exec const& exec, DecimateJob<T> const& job, Scratch<Exec> scratch) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "korral::points: coordinates must be float or double");
  KeyedCloud<T> const cloud(exec, job.points, job.options, scratch);
  if (cloud.has_keys() && job.fields.empty() && !job.wants_counts && !job.wants_indices &&
      job.options.min_count <= 1) {
    if (job.wants_cells || job.options.keep == Keep::center)
      return {cloud.left_out(), write_distinct_cells(exec, cloud, job, scratch)};
    if constexpr (std::is_same_v<T, float>) {
      if (job.options.keep == Keep::centroid) {
        if (auto const rows = write_table_centroids(exec, cloud, job, scratch))
          return {cloud.left_out(), *rows};
      }
    }
  }
  return decimate_by_sort(exec, cloud, job, {PartialTotals<Exec>{}, nullptr}, scratch);
}

#define KORRAL_IMPL_DECIMATION(T)                                                             \
  template DecimateCounts run_decimation(DefaultExecutionSpace const&, DecimateJob<T> const&, \
                                         Scratch<DefaultExecutionSpace>)
#define KORRAL_IMPL_DECIMATE_BY_SORT(T)                                                         \
  template DecimateCounts decimate_by_sort(DefaultExecutionSpace const&, KeyedCloud<T>,         \
                                           DecimateJob<T>, TotalsCursor<DefaultExecutionSpace>, \
                                           Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_DECIMATION(float);
extern KORRAL_IMPL_DECIMATION(double);
extern KORRAL_IMPL_DECIMATE_BY_SORT(float);
extern KORRAL_IMPL_DECIMATE_BY_SORT(double);

}  // namespace korral::points::detail
