// The state of a decimation in chunks: a point for each cell so far, with its totals, and then the
// points that have come since. Once those are as many as the cells, and as any field's distinct
// labels in them, one decimation merges them in. So the time is in proportion to the input, and the
// memory to the totals.
#pragma once

#include <korral/points/detail/decimation.hpp>
#include <korral/points/detail/outputs.hpp>

namespace korral::points::detail {

inline constexpr char const* accumulator_name = "korral::points::VoxelAccumulator";

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void copy_points(Exec const& exec, Triples<T const> const& from,
                                      Triples<T> const& to, Index first_row) {
  backend::for_each_index(
      "korral::points::accumulator::append", exec, from.size(),
      KOKKOS_LAMBDA(Index i) { to.set(first_row + i, from[i]); });
}

/// `sorted` has one point in each of its cells.
template <class T>
KOKKOS_FUNCTION Index count_cells_before(VoxelGrid<T> const& grid, Triples<T const> const& sorted,
                                         Cell const& cell) {
  return partition_point(Index{0}, sorted.size(), [&](Index r) {
    Cell const other = grid.cell(sorted[r]);
    if (other.x != cell.x) return other.x < cell.x;
    return other.y != cell.y ? other.y < cell.y : other.z < cell.z;
  });
}

/// Finds each point's cell among those of `sorted`.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void search_cells(Exec const& exec, KeyedCloud<T> const& cloud,
                                       Triples<T const> const& sorted,
                                       Strided<Index> const& indices) {
  backend::for_each_index(
      "korral::points::accumulator::indices", exec, indices.size, KOKKOS_LAMBDA(Index i) {
        indices[i] = Index{points::no_row};
        if (!cloud.box.contains(cloud.points[i])) return;
        Cell const cell = cloud.grid.cell(cloud.points[i]);
        Index const row = count_cells_before(cloud.grid, sorted, cell);
        if (row < sorted.size() && cloud.grid.cell(sorted[row]) == cell) indices[i] = row;
      });
}

template <class Exec, class T>
class AccumulatorState {
 public:
  using Fields = std::vector<Field<Exec>>;

  AccumulatorState(Exec const& exec, DecimateOptions const& options);

  void add(DecimateJob<T> const& chunk, Fields const& fields);
  void revisit(DecimateJob<T> const& chunk, Fields const& fields);
  void find_indices(Triples<T const> const& chunk, Strided<Index> const& indices);

  /// Fills `results`, and one of the other two.
  void finish(ExtraResults<Exec>& results, decltype(Decimated<T, Exec>::points)* rows,
              decltype(OccupiedCells<Exec>::cells)* cells);

  template <class Points>
  DecimateJob<T> job_for(Points const& points, Fields const& fields) const {
    if constexpr (accepts<InputPoints<Exec, Points>, HasAccumulatorType<Points, T>>) {
      return decimate_job<Exec>(points, options_, fields);
    } else {
      return {};
    }
  }

 protected:
  struct Store {
    decltype(Decimated<T, Exec>::points) xyz;
    Fields fields;

    Index capacity() const { return static_cast<Index>(xyz.extent(0)); }
    Triples<T> first(Index rows) const { return packed_triples(xyz.data(), rows); }
  };

  Store new_store(Fields const& like, Index capacity) const;
  DecimateJob<T> stored_job() const;
  void copy_into(Store const& store, Index first_row, DecimateJob<T> const& from) const;
  void append(DecimateJob<T> const& chunk, Fields const& fields);
  /// `rows`, if it is given, gets the new row of each point so far.
  void fold(Index min_count, Index spare_rows, Strided<Index> const& rows = {});
  void end_first_pass(Strided<Index> const& rows = {});
  void require_second_pass() const;

  Index cells() const { return static_cast<Index>(totals_.counts.extent(0)); }

  Exec exec_;
  DecimateOptions options_;
  Store store_;
  Index size_ = 0;
  bool has_layout_ = false;
  PartialTotals<Exec> totals_;
  LeftOut left_out_;
  Index added_ = 0;
  Index revisited_ = 0;
  Workspace<Exec> workspace_;
};

template <class Exec, class T>
AccumulatorState<Exec, T>::AccumulatorState(Exec const& exec, DecimateOptions const& options)
    : exec_(exec), options_(options) {
  left_out_ = KeyedCloud<T>(exec, {}, options, Scratch<Exec>(workspace_)).left_out();
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::add(DecimateJob<T> const& chunk, Fields const& fields) {
  if (totals_.complete) fail(accumulator_name, "add was called after the second pass began");
  auto const left_out =
      KeyedCloud<T>(exec_, chunk.points, options_, Scratch<Exec>(workspace_)).left_out();
  append(chunk, fields);
  left_out_.dropped += left_out.dropped;
  left_out_.cropped += left_out.cropped;
  added_ += chunk.points.size();
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::revisit(DecimateJob<T> const& chunk, Fields const& fields) {
  end_first_pass();
  if (options_.keep == Keep::nearest) append(chunk, fields);
  revisited_ += chunk.points.size();
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::find_indices(Triples<T const> const& chunk,
                                             Strided<Index> const& indices) {
  require_size(accumulator_name, "indices", indices.size, chunk.size());
  end_first_pass();
  search_cells(exec_, KeyedCloud<T>(exec_, chunk, options_, Scratch<Exec>(workspace_)),
               store_.first(cells()).as_const(), indices);
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::finish(ExtraResults<Exec>& results,
                                       decltype(Decimated<T, Exec>::points)* rows,
                                       decltype(OccupiedCells<Exec>::cells)* cells) {
  require_second_pass();
  Extras<Exec> const wanted{store_.fields, true};
  DecimateJob<T> job = stored_job();
  if (rows != nullptr) allocate_outputs(job, exec_, wanted, *rows, results);
  if (cells != nullptr) allocate_outputs(job, exec_, wanted, *cells, results);
  Scratch<Exec> const scratch(workspace_);
  auto const counts = decimate_by_sort(exec_, KeyedCloud<T>(exec_, job.points, options_, scratch),
                                       job, {totals_, nullptr}, scratch);
  static_cast<LeftOut&>(results) = left_out_;
  if (!totals_.complete) results.sparse_cells = counts.sparse_cells;
}

template <class Exec, class T>
typename AccumulatorState<Exec, T>::Store AccumulatorState<Exec, T>::new_store(
    Fields const& like, Index capacity) const {
  Store store{
      allocate<decltype(Store::xyz)>("korral::points::accumulator::points", exec_, capacity), {}};
  for (auto const& field : like) store.fields.push_back(field.impl_allocate_like(exec_, capacity));
  return store;
}

template <class Exec, class T>
DecimateJob<T> AccumulatorState<Exec, T>::stored_job() const {
  DecimateJob<T> job{store_.first(size_).as_const(), options_};
  for (auto const& field : store_.fields) job.fields.push_back(field.impl_array());
  return job;
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::copy_into(Store const& store, Index first_row,
                                          DecimateJob<T> const& from) const {
  copy_points(exec_, from.points, store.first(store.capacity()), first_row);
  for (std::size_t f = 0; f < from.fields.size(); ++f) {
    copy_field<Exec, Index>(exec_, from.points.size(), from.fields[f], nullptr,
                            store.fields[f].impl_array().from_row(first_row));
  }
  exec_.fence("korral::points::accumulator::append");
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::append(DecimateJob<T> const& chunk, Fields const& fields) {
  auto const alike = [](auto const& a, auto const& b) {
    return a.type() == b.type() && a.width() == b.width() && a.merge() == b.merge() &&
           a.impl_array().has_no_data == b.impl_array().has_no_data &&
           a.impl_array().no_data == b.impl_array().no_data;
  };
  if (has_layout_ && !std::ranges::equal(fields, store_.fields, alike)) {
    fail(accumulator_name, "a chunk's ", fields.size(), " fields differ from the first chunk's ",
         store_.fields.size(), " in number, type, width, merge or no_data");
  }
  constexpr Index worth_folding = 4096;
  Index const count = chunk.points.size();
  Index held = std::max(cells(), worth_folding);
  for (auto const& runs : totals_.label_counts)
    held = std::max(held, static_cast<Index>(runs.extent(0)));
  if (size_ - cells() >= held) fold(1, count);
  if (!has_layout_ || size_ + count > store_.capacity()) {
    Store const larger = new_store(fields, std::max(size_ + count, size_ * 3 / 2));
    copy_into(larger, 0, stored_job());
    store_ = larger;
    has_layout_ = true;
  }
  copy_into(store_, size_, chunk);
  size_ += count;
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::fold(Index min_count, Index spare_rows,
                                     Strided<Index> const& rows) {
  Store folded;
  PartialTotals<Exec> totals;
  DecimateJob<T> job = stored_job();
  job.options.min_count = min_count;
  job.outputs = [&](Index count) {
    folded = new_store(store_.fields, count + spare_rows);
    Outputs<T> out{.points = folded.first(count),
                   .counts = {TotalsCursor<Exec>::renew(exec_, totals.counts, count), count},
                   .indices = rows};
    for (auto const& field : folded.fields) out.fields.push_back(field.impl_array());
    return out;
  };
  Scratch<Exec> const scratch(workspace_);
  auto const counts = decimate_by_sort(exec_, KeyedCloud<T>(exec_, job.points, options_, scratch),
                                       job, {totals_, &totals}, scratch);
  exec_.fence("korral::points::accumulator::fold");
  if (!totals_.complete) left_out_.sparse_cells = counts.sparse_cells;
  totals.complete = totals_.complete;
  totals_ = totals;
  store_ = folded;
  size_ = counts.cells;
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::end_first_pass(Strided<Index> const& rows) {
  if (totals_.complete) return;
  fold(options_.min_count, 0, rows);
  totals_.complete = true;
}

template <class Exec, class T>
void AccumulatorState<Exec, T>::require_second_pass() const {
  if (options_.keep != Keep::nearest || revisited_ == added_) return;
  fail(accumulator_name, "the nearest points need a second pass over all ", added_,
       " points, but revisit was given ", revisited_);
}

extern template class AccumulatorState<DefaultExecutionSpace, float>;
extern template class AccumulatorState<DefaultExecutionSpace, double>;

}  // namespace korral::points::detail
