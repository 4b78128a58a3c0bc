// Distributed decimation by migrating the points to the ranks that own their cells. It serves where
// cells have few points, since a cell's totals are several times the size of a point. The points
// arrive in the order of their numbers, and each owner decimates them as one node would.
#pragma once

#include <korral/core/detail/support/random.hpp>
#include <korral/mpi/detail/common/send_plan.hpp>
#include <korral/points/detail/cell_keys.hpp>
#include <korral/points/detail/job.hpp>
#include <korral/points/detail/merge_fields.hpp>
#include <korral/points/results.hpp>

namespace korral::mpi::detail {

using points::detail::Bounds;
using points::detail::copy_field;
using points::detail::DecimateJob;
using points::detail::FieldArray;
using points::detail::KeyedCloud;

struct PointMigration {
  SendPlan plan;
  Index points;              ///< This rank's own, kept or not.
  points::LeftOut left_out;  ///< Of the whole cloud.
};

/// Estimates the sum of the squares of the cells' sizes, from how often two random points share a
/// cell. One large cell dominates it, as it would dominate its owner's memory.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS double estimate_crowding(Exec const& exec, KeyedCloud<T> const& cloud,
                                              Scratch<Exec> scratch) {
  Index const count = cloud.points.size();
  if (count == 0) return 0;
  auto const size = static_cast<double>(count);
  double const draws = std::ceil(4 * std::sqrt(size));
  auto keys = evaluate_to_host<std::uint64_t>(
      exec, static_cast<Index>(draws),
      KOKKOS_LAMBDA(Index s) {
        return cloud.key(cloud.points[static_cast<Index>(RandomStream(0, s).uniform() * size)]);
      },
      scratch);
  std::erase(keys, cloud.packing.end);
  std::ranges::sort(keys);
  Index pairs = 0;
  for (Index k = 1, earlier = 0; k < std::ssize(keys); ++k) {
    earlier = keys[k] == keys[k - 1] ? earlier + 1 : 0;
    pairs += earlier;
  }
  return size * size * static_cast<double>(2 * pairs) / (draws * (draws - 1));
}

/// Gives each rank a range of keys with about as many of the `total` points.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS SendPlan plan_point_migration(Exec const& exec, Communicator const& ranks,
                                                   KeyedCloud<T> const& cloud, Index total,
                                                   Scratch<Exec>& scratch) {
  Sampling const sampling(ranks, total);
  auto const end = static_cast<Index>(cloud.packing.end);
  auto samples = evaluate_to_host<Index>(
      exec, sampling.count(cloud.points.size()),
      KOKKOS_LAMBDA(Index s) { return static_cast<Index>(cloud.key(cloud.points[sampling[s]])); },
      scratch);
  std::erase(samples, end);
  OwnerOf const owner_of{upload(exec, choose_starts(ranks, samples, end), scratch), ranks.size()};
  return plan_sends(
      exec, ranks, cloud.points.size(),
      KOKKOS_LAMBDA(Index i) { return owner_of(static_cast<Index>(cloud.key(cloud.points[i]))); },
      scratch);
}

/// Returns the rows that came.
template <class Exec>
FieldArray migrate_field(Exec const& exec, Communicator const& ranks, SendPlan const& plan,
                         FieldArray const& own, Scratch<Exec>& scratch) {
  auto const packed = [&](Index rows, Scratch<Exec>& buffer) {
    FieldArray array = own;
    array.rows = rows;
    array.column_stride = own.bytes;
    array.row_stride = own.width * own.bytes;
    array.data = buffer.template take<unsigned char>(exec, rows * array.row_stride);
    return array;
  };
  FieldArray const received = packed(plan.routing.received(), scratch);
  Scratch<Exec> inner(scratch);
  FieldArray const sent = packed(plan.routing.sent(), inner);
  copy_field(exec, sent.rows, own, plan.order, sent);
  all_to_all(exec, ranks, plan.routing, sent.data, received.data, sent.row_stride);
  return received;
}

/// Replaces the job's points and fields with those of this rank's range, which live in `scratch`.
/// If totals would serve better, it does nothing, on every rank.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS std::optional<PointMigration> migrate_points(Exec const& exec,
                                                                  Communicator const& ranks,
                                                                  DecimateJob<T>& job,
                                                                  Scratch<Exec>& scratch) {
  constexpr double most_in_a_cell = 8;
  Triples<T const> const own = job.points;
  KeyedCloud<T> cloud(exec, own, job.options, scratch);
  auto const sizes = ranks.gather(own.size());
  Bounds<T> const all = ranks.sum(cloud.bounds);
  if (all.kept == 0 || std::ranges::max(sizes) >> 32 != 0) return {};
  cloud.packing = {cloud.grid.checked_cell(all.box.low), cloud.grid.checked_cell(all.box.high)};
  if (!cloud.has_keys() || cloud.packing.end >> 63 != 0) return {};
  if (ranks.sum(estimate_crowding(exec, cloud, scratch)) >
      most_in_a_cell * static_cast<double>(all.kept)) {
    return {};
  }

  Index const total = std::reduce(sizes.begin(), sizes.end());
  SendPlan const plan = plan_point_migration(exec, ranks, cloud, total, scratch);
  std::uint32_t const* const order = plan.order;
  auto const* const xyz = reinterpret_cast<T const*>(send_items<Vector3<T>>(
      exec, ranks, plan.routing, KOKKOS_LAMBDA(Index k) { return own[order[k]]; }, scratch));
  job.points = packed_triples(xyz, plan.routing.received());
  for (FieldArray& field : job.fields) field = migrate_field(exec, ranks, plan, field, scratch);
  return PointMigration{plan, own.size(), {total - all.kept - all.cropped, all.cropped, 0}};
}

/// Turns the results for the migrated points, which gave `rows` rows, into those for this rank's
/// own.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void return_results(Exec const& exec, Communicator const& ranks,
                                         PointMigration const& migration, Index rows,
                                         bool wants_indices, points::ExtraResults<Exec>& results,
                                         Scratch<Exec> scratch) {
  static_cast<points::LeftOut&>(results) = {migration.left_out.dropped, migration.left_out.cropped,
                                            ranks.sum(results.sparse_cells)};
  if (!wants_indices) return;
  std::string const label = "korral::mpi::decimate::indices";
  Index const* const returned = send_row_numbers(exec, ranks, migration.plan.routing.reversed(),
                                                 results.indices.data(), rows, scratch);
  results.indices = allocate<points::IndexView<Exec>>(label, exec, migration.points);
  Index* const indices = results.indices.data();
  std::uint32_t const* const order = migration.plan.order;
  Index const sent = migration.plan.routing.sent();
  backend::for_each_index(
      label, exec, migration.points, KOKKOS_LAMBDA(Index k) {
        indices[order[k]] = k < sent ? returned[k] : Index{points::no_row};
      });
}

#define KORRAL_IMPL_MIGRATE_POINTS(T)                                                         \
  template std::optional<PointMigration> migrate_points(DefaultExecutionSpace const&,         \
                                                        Communicator const&, DecimateJob<T>&, \
                                                        Scratch<DefaultExecutionSpace>&)

extern KORRAL_IMPL_MIGRATE_POINTS(float);
extern KORRAL_IMPL_MIGRATE_POINTS(double);

}  // namespace korral::mpi::detail
