// Decimation of a cloud of which each rank has some points, or none. Points are numbered through
// the ranks in turn. Each rank gets a range of the rows, which in turn are those of korral::points;
// means of reals agree to rounding. Indices and the counts of what was left out are of the whole.
// Each call fences `exec`.
#pragma once

#include <korral/mpi/detail/points/accumulator_state.hpp>
#include <korral/mpi/detail/points/migrate_points.hpp>
#include <korral/points/decimate.hpp>

namespace korral::mpi {

/// For shares that come in chunks. Only `merge`, `decimated` and `occupied_cells` are collective,
/// so ranks may have different numbers of chunks, but each adds at least one. Use it within
/// `together`.
template <class T, class Exec = DefaultExecutionSpace>
class VoxelAccumulator {
 public:
  using Fields = std::vector<points::Field<Exec>>;

  VoxelAccumulator(Exec const& exec, Communicator const& ranks,
                   points::DecimateOptions const& options)
      : cloud_(exec, ranks, options) {}

  template <class Points>
  void add(Points const& points, Fields const& fields = {}) {
    cloud_.own().add(cloud_.own().job_for(points, fields), fields);
  }

  /// Comes after the last `add`, and before `revisit` or `find_indices`.
  void merge() {
    cloud_.ranks().together([&] { cloud_.end_first_pass(); });
  }

  template <class Points>
  void revisit(Points const& points, Fields const& fields = {}) {
    cloud_.require_merged("revisit");
    cloud_.own().revisit(cloud_.own().job_for(points, fields), fields);
  }

  /// For points that this rank added.
  template <class Points, class Indices>
  void find_indices(Points const& points, Indices const& indices) {
    cloud_.find_indices(cloud_.own().job_for(points, {}).points, detail::writable<Exec>(indices));
  }

  points::Decimated<T, Exec> decimated() {
    points::Decimated<T, Exec> result;
    cloud_.ranks().together([&] { cloud_.finish(result, &result.points, nullptr); });
    return result;
  }

  points::OccupiedCells<Exec> occupied_cells() {
    points::OccupiedCells<Exec> result;
    cloud_.ranks().together([&] { cloud_.finish(result, nullptr, &result.cells); });
    return result;
  }

 private:
  detail::DistributedAccumulator<Exec, T> cloud_;
};

}  // namespace korral::mpi

namespace korral::mpi::detail {

using points::detail::allocate_outputs;
using points::detail::decimate_job;
using points::detail::decimate_name;
using points::detail::run_decimation;

template <class Exec, class Points, class Finish>
auto decimate_by_totals(Exec const& exec, Communicator const& ranks, Points const& points,
                        points::DecimateOptions const& options, points::Extras<Exec> const& extras,
                        Finish const& finish) {
  VoxelAccumulator<typename Points::non_const_value_type, Exec> accumulator(exec, ranks, options);
  accumulator.add(points, extras.fields);
  bool const revisits = options.keep == points::Keep::nearest;
  if (revisits || extras.indices) accumulator.merge();
  if (revisits) accumulator.revisit(points, extras.fields);
  points::IndexView<Exec> indices;
  if (extras.indices) {
    indices = allocate<decltype(indices)>("korral::mpi::decimate::indices", exec,
                                          triples<Exec>(decimate_name, "points", points).size());
    accumulator.find_indices(points, indices);
  }
  auto result = std::invoke(finish, accumulator);
  result.indices = indices;
  if (!extras.counts) result.counts = {};
  return result;
}

template <class Exec, class Points, class Result, class Rows, class Finish>
Result decimate_on_ranks(Exec const& exec, Communicator const& ranks, Points const& points,
                         points::DecimateOptions const& options, points::Extras<Exec> const& extras,
                         Rows Result::* rows, Finish const& finish, Scratch<Exec> scratch) {
  return ranks.together([&] {
    auto job = decimate_job<Exec>(points, options, extras.fields);
    std::optional<PointMigration> migration;
    if (ranks.size() > 1) {
      require_same_fields("korral::mpi::decimate", ranks, extras.fields);
      migration = migrate_points(exec, ranks, job, scratch);
      if (!migration) return decimate_by_totals(exec, ranks, points, options, extras, finish);
    }
    Result result;
    allocate_outputs(job, exec, extras, result.*rows, result);
    points::DecimateCounts const counts = run_decimation(exec, job, scratch);
    static_cast<points::LeftOut&>(result) = counts;
    if (migration)
      return_results(exec, ranks, *migration, counts.cells, extras.indices, result, scratch);
    exec.fence("korral::mpi::decimate");
    return result;
  });
}

}  // namespace korral::mpi::detail

namespace korral::mpi {

/// Where cells are crowded, the ranks exchange totals, in memory that isn't the workspace's.
template <class Exec, class Points>
points::Decimated<typename Points::non_const_value_type, Exec> decimate(
    Exec const& exec, Communicator const& ranks, Points const& points,
    points::DecimateOptions const& options,
    std::type_identity_t<points::Extras<Exec>> const& extras = {},
    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<points::detail::InputPoints<Exec, Points>>) {
    using T = typename Points::non_const_value_type;
    return detail::decimate_on_ranks(exec, ranks, points, options, extras,
                                     &points::Decimated<T, Exec>::points,
                                     &VoxelAccumulator<T, Exec>::decimated, workspace);
  } else {
    return {};
  }
}

template <class Exec, class Points>
points::OccupiedCells<Exec> occupied_cells(
    Exec const& exec, Communicator const& ranks, Points const& points,
    points::DecimateOptions const& options,
    std::type_identity_t<points::Extras<Exec>> const& extras = {},
    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<points::detail::InputPoints<Exec, Points>>) {
    return detail::decimate_on_ranks(
        exec, ranks, points, options, extras, &points::OccupiedCells<Exec>::cells,
        &VoxelAccumulator<typename Points::non_const_value_type, Exec>::occupied_cells, workspace);
  } else {
    return {};
  }
}

KORRAL_IMPL_USAGE(decimate, "decimate(exec, ranks, points, {.voxel = size}[, extras])");
KORRAL_IMPL_USAGE(occupied_cells, "occupied_cells(exec, ranks, points, {.voxel = size}[, extras])");

}  // namespace korral::mpi
