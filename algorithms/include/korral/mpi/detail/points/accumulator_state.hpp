// Distributed decimation by partial totals. Each rank first reduces its own points to a point and
// totals for each cell, as an accumulator does. Those go to the rank that owns the cell's range,
// which merges them in the order of the ranks.
#pragma once

#include <korral/mpi/detail/common/send_plan.hpp>
#include <korral/points/detail/accumulator_state.hpp>

namespace korral::mpi::detail {

using points::detail::accumulator_name;
using points::detail::AccumulatorState;
using points::detail::Cell;
using points::detail::count_cells_before;
using points::detail::FieldArray;
using points::detail::FixedPoint;
using points::detail::KeyedCloud;
using points::detail::LabelCount;
using points::detail::PartialTotals;
using points::detail::search_cells;
using points::detail::TotalsCursor;
using points::detail::VoxelGrid;

template <class Exec>
void require_same_fields(char const* function, Communicator const& ranks,
                         std::vector<points::Field<Exec>> const& fields) {
  std::string shape;
  for (auto const& field : fields)
    shape += concat(field.impl_shape(), '/', static_cast<int>(field.merge()), '/',
                    field.impl_array().has_no_data, '/', field.impl_array().no_data, ' ');
  auto const all = ranks.gather(std::hash<std::string>{}(shape));
  if (all[ranks.rank()] == all[0]) return;
  fail(function, "this rank's ", fields.size(),
       " fields differ from rank 0's; a rank without points must still give them, empty");
}

struct OrderedCell {
  Cell cell;

  friend bool operator==(OrderedCell const& a, OrderedCell const& b) { return a.cell == b.cell; }
  friend auto operator<=>(OrderedCell const& a, OrderedCell const& b) {
    return std::tie(a.cell.x, a.cell.y, a.cell.z) <=> std::tie(b.cell.x, b.cell.y, b.cell.z);
  }
};

/// Where the cells of each rank begin among `sorted`, which has a point in each cell.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::vector<Index> cut_cells(Exec const& exec, Communicator const& ranks,
                                                  VoxelGrid<T> const& grid,
                                                  Triples<T const> const& sorted,
                                                  Scratch<Exec> scratch) {
  Sampling const sampling(ranks, ranks.sum(sorted.size()));
  auto const samples = evaluate_to_host<OrderedCell>(
      exec, sampling.count(sorted.size()),
      KOKKOS_LAMBDA(Index s) { return OrderedCell{grid.cell(sorted[sampling[s]])}; }, scratch);
  OrderedCell const* const splitters = upload(exec, choose_splitters(ranks, samples), scratch);
  auto starts = evaluate_to_host<Index>(
      exec, ranks.size() - 1,
      KOKKOS_LAMBDA(Index r) { return count_cells_before(grid, sorted, splitters[r].cell); },
      scratch);
  starts.insert(starts.begin(), 0);
  starts.push_back(sorted.size());
  return starts;
}

/// Sends label counts to each cell's owner, and renumbers their rows.
template <class Exec, class View>
KORRAL_HOLDS_LAMBDAS View send_label_counts(Exec const& exec, Communicator const& ranks,
                                            Routing const& rows, View const& label_counts,
                                            Scratch<Exec> scratch) {
  auto const count = static_cast<Index>(label_counts.size());
  LabelCount const* const own = label_counts.data();
  OwnerOf const owner_of{upload(exec, rows.out, scratch), ranks.size()};
  Index const* const places =
      upload(exec, ranks.impl_swap_counts({rows.in.begin(), rows.in.end() - 1}), scratch);
  Routing const routing(ranks, evaluate_to_host<Index>(
                                   exec, ranks.size() + 1,
                                   KOKKOS_LAMBDA(Index r) {
                                     return partition_point(Index{0}, count, [&](Index k) {
                                       return own[k].row < owner_of.starts[r];
                                     });
                                   },
                                   scratch));
  LabelCount const* const received = send_items<LabelCount>(
      exec, ranks, routing,
      KOKKOS_LAMBDA(Index k) {
        int const r = owner_of(own[k].row);
        return LabelCount{own[k].row - owner_of.starts[r] + places[r], own[k].label, own[k].count};
      },
      scratch);
  View stored;
  copy_values(exec, TotalsCursor<Exec>::renew(exec, stored, routing.received()), received,
              routing.received());
  return stored;
}

template <class Exec, class T>
class DistributedAccumulator {
 public:
  /// An accumulator's state, opened to this class.
  struct State : AccumulatorState<Exec, T> {
    using AccumulatorState<Exec, T>::AccumulatorState;
    friend DistributedAccumulator;
  };

  DistributedAccumulator(Exec const& exec, Communicator const& ranks,
                         points::DecimateOptions const& options)
      : exec_(exec), ranks_(ranks), own_(exec, options) {}

  /// This rank's own points. Using it involves no other rank.
  State& own() { return own_; }
  Communicator const& ranks() const { return ranks_; }

  void end_first_pass();
  void find_indices(Triples<T const> const& chunk, Strided<Index> const& indices);
  void require_merged(char const* function) const {
    if (!own_.totals_.complete) fail(accumulator_name, function, " was called before merge");
  }
  void finish(points::ExtraResults<Exec>& results,
              decltype(points::Decimated<T, Exec>::points)* rows,
              decltype(points::OccupiedCells<Exec>::cells)* cells);

  // It is public because a GPU compiler allows kernels only in public functions.
  void send_back(Routing const& routing, Index const* rows);

 private:
  Routing send_cells();

  template <class View>
  View sent(Routing const& routing, View const& values) const {
    View stored;
    all_to_all(exec_, ranks_, routing, values.data(),
               TotalsCursor<Exec>::renew(exec_, stored, routing.received()));
    return stored;
  }

  Exec exec_;
  Communicator ranks_;
  State own_;
  std::unique_ptr<State> merged_;
  Index sparse_cells_ = 0;
  typename State::Store
      first_cells_;  ///< A point in each of this rank's cells, and then their rows.
  points::IndexView<Exec> first_rows_;
};

/// Makes `merged_` from every rank's cells of this rank's range.
template <class Exec, class T>
Routing DistributedAccumulator<Exec, T>::send_cells() {
  require_same_fields(accumulator_name, ranks_, own_.store_.fields);
  own_.fold(1, 0);
  own_.workspace_.clear();  // The merged cloud has its own.
  Scratch<Exec> const scratch(own_.workspace_);
  Routing const routing(ranks_, cut_cells(exec_, ranks_, VoxelGrid<T>(own_.options_),
                                          own_.store_.first(own_.cells()).as_const(), scratch));
  merged_.reset();
  merged_ = std::make_unique<State>(exec_, own_.options_);
  State& merged = *merged_;
  merged.size_ = routing.received();
  merged.store_ = own_.new_store(own_.store_.fields, merged.size_);
  all_to_all(exec_, ranks_, routing, own_.store_.xyz.data(), merged.store_.xyz.data(), 3);
  for (std::size_t f = 0; f < own_.store_.fields.size(); ++f) {
    FieldArray const& from = own_.store_.fields[f].impl_array();
    all_to_all(exec_, ranks_, routing, from.data, merged.store_.fields[f].impl_array().data,
               from.width * from.bytes);
  }
  // A rank without cells has no totals yet.
  PartialTotals<Exec> totals = own_.totals_;
  totals.sums.resize(std::ranges::max(ranks_.gather(totals.sums.size())));
  totals.label_counts.resize(std::ranges::max(ranks_.gather(totals.label_counts.size())));
  totals.counts = sent(routing, totals.counts);
  for (auto& sums : totals.sums) sums = sent(routing, sums);
  for (auto& label_counts : totals.label_counts)
    label_counts = send_label_counts(exec_, ranks_, routing, label_counts, scratch);
  if (own_.options_.keep == points::Keep::nearest)
    totals.fixed_sums = sent(routing, totals.fixed_sums);
  merged.totals_ = totals;
  return routing;
}

/// Tells each rank its cells' rows and, to find what is nearest their centroids, their totals.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void DistributedAccumulator<Exec, T>::send_back(Routing const& routing,
                                                                     Index const* rows) {
  Scratch<Exec> scratch(own_.workspace_);
  Index const count = routing.received();
  Index const* const named =
      send_row_numbers(exec_, ranks_, routing, rows, merged_->cells(), scratch);
  copy_values(exec_, TotalsCursor<Exec>::renew(exec_, first_rows_, count), named, count);
  first_cells_ = {own_.store_.xyz, {}};
  if (own_.options_.keep != points::Keep::nearest) return;
  Index const* const counts = merged_->totals_.counts.data();
  FixedPoint const* const sums = merged_->totals_.fixed_sums.data();
  copy_values(exec_, own_.totals_.counts.data(),
              send_items<Index>(
                  exec_, ranks_, routing,
                  KOKKOS_LAMBDA(Index k) { return rows[k] < 0 ? 0 : counts[rows[k]]; }, scratch),
              count);
  copy_values(
      exec_, own_.totals_.fixed_sums.data(),
      send_items<FixedPoint>(
          exec_, ranks_, routing,
          KOKKOS_LAMBDA(Index k) { return rows[k] < 0 ? FixedPoint{} : sums[rows[k]]; }, scratch),
      count);
}

template <class Exec, class T>
void DistributedAccumulator<Exec, T>::end_first_pass() {
  if (own_.totals_.complete) return;
  Routing const routing = send_cells();
  auto const rows =
      allocate<points::IndexView<Exec>>("korral::mpi::decimate::rows", exec_, routing.received());
  merged_->end_first_pass(strided<Exec>(rows));
  sparse_cells_ = merged_->left_out_.sparse_cells;
  send_back(routing.reversed(), rows.data());
  own_.totals_.complete = true;
  exec_.fence("korral::mpi::decimate::merge");
}

template <class Exec>
KORRAL_HOLDS_LAMBDAS void rename_rows(Exec const& exec, Index const* rows,
                                      Strided<Index> const& indices) {
  backend::for_each_index(
      "korral::mpi::decimate::indices", exec, indices.size, KOKKOS_LAMBDA(Index i) {
        if (indices[i] >= 0) indices[i] = rows[indices[i]];
      });
}

template <class Exec, class T>
void DistributedAccumulator<Exec, T>::find_indices(Triples<T const> const& chunk,
                                                   Strided<Index> const& indices) {
  require_merged("find_indices");
  require_size(accumulator_name, "indices", indices.size, chunk.size());
  search_cells(exec_, KeyedCloud<T>(exec_, chunk, own_.options_, Scratch<Exec>(own_.workspace_)),
               first_cells_.first(static_cast<Index>(first_rows_.size())).as_const(), indices);
  rename_rows(exec_, first_rows_.data(), indices);
}

template <class Exec, class T>
void DistributedAccumulator<Exec, T>::finish(points::ExtraResults<Exec>& results,
                                             decltype(points::Decimated<T, Exec>::points)* rows,
                                             decltype(points::OccupiedCells<Exec>::cells)* cells) {
  own_.require_second_pass();
  if (!own_.totals_.complete || own_.options_.keep == points::Keep::nearest) send_cells();
  merged_->finish(results, rows, cells);
  auto const all =
      ranks_.sum(Vector3<Index>{own_.left_out_.dropped, own_.left_out_.cropped,
                                own_.totals_.complete ? sparse_cells_ : results.sparse_cells});
  static_cast<points::LeftOut&>(results) = {all.x, all.y, all.z};
  exec_.fence("korral::mpi::decimate");
}

extern template class DistributedAccumulator<DefaultExecutionSpace, float>;
extern template class DistributedAccumulator<DefaultExecutionSpace, double>;

}  // namespace korral::mpi::detail
