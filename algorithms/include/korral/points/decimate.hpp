// Voxel decimation: one row for each occupied cell, in ascending (x, y, z) order of the cells.
//
// Points are an N×3 View or `Coordinates{x, y, z}`, in float or double. Cells, centres, chosen
// points and integer fields are the same on every backend, and means of reals agree to rounding.
// Each function fences `exec` to learn the count, and returns while the rows are still being
// written on it.
#pragma once

#include <korral/points/detail/decimation.hpp>
#include <korral/points/detail/outputs.hpp>

namespace korral::points::detail {

template <class Exec, class Points, class Rows>
void decimate_to_new(Exec const& exec, Points const& points, DecimateOptions const& options,
                     Extras<Exec> const& extras, Rows& rows, ExtraResults<Exec>& results,
                     Scratch<Exec> scratch) {
  auto job = decimate_job<Exec>(points, options, extras.fields);
  allocate_outputs(job, exec, extras, rows, results);
  static_cast<LeftOut&>(results) = run_decimation(exec, job, scratch);
}

template <class Exec, class Points, class Rows>
DecimateCounts decimate_to_given(Exec const& exec, Points const& points, Rows const& rows,
                                 DecimateOptions const& options, ExtrasInto<Exec> const& extras,
                                 Scratch<Exec> scratch) {
  auto job = decimate_job<Exec>(points, options);
  use_given_outputs(job, rows, extras);
  return run_decimation(exec, job, scratch);
}

template <class Rows>
concept HoldsNumbers = requires { typename Rows::non_const_value_type; };

}  // namespace korral::points::detail

namespace korral::points {

/// A point for each occupied cell, as `options.keep` chooses it.
template <class Exec, class Points>
Decimated<typename Points::non_const_value_type, Exec> decimate(
    Exec const& exec, Points const& points, DecimateOptions const& options,
    std::type_identity_t<Extras<Exec>> const& extras, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputPoints<Exec, Points>>) {
    Decimated<typename Points::non_const_value_type, Exec> result;
    detail::decimate_to_new(exec, points, options, extras, result.points, result, workspace);
    return result;
  } else {
    return {};
  }
}

/// The same, into the first rows of `result`, which must not overlap `points`. If they are too few,
/// it throws and writes nothing; as many rows as points are always enough.
template <class Exec, class Points, detail::HoldsNumbers Result>
DecimateCounts decimate(Exec const& exec, Points const& points, Result const& result,
                        DecimateOptions const& options,
                        std::type_identity_t<ExtrasInto<Exec>> const& extras,
                        OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputPoints<Exec, Points>,
                                detail::OutputTriples<Exec, Result>,
                                detail::HoldsPoints<Result, Points>>) {
    return detail::decimate_to_given(exec, points, result, options, extras, workspace);
  } else {
    return {};
  }
}

/// Each occupied cell's three integers. `options.keep` decides only the fields.
template <class Exec, class Points>
OccupiedCells<Exec> occupied_cells(Exec const& exec, Points const& points,
                                   DecimateOptions const& options,
                                   std::type_identity_t<Extras<Exec>> const& extras,
                                   OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputPoints<Exec, Points>>) {
    OccupiedCells<Exec> result;
    detail::decimate_to_new(exec, points, options, extras, result.cells, result, workspace);
    return result;
  } else {
    return {};
  }
}

/// The same, into the first rows of `result`.
template <class Exec, class Points, detail::HoldsNumbers Result>
DecimateCounts occupied_cells(Exec const& exec, Points const& points, Result const& result,
                              DecimateOptions const& options,
                              std::type_identity_t<ExtrasInto<Exec>> const& extras,
                              OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputPoints<Exec, Points>,
                                detail::OutputTriples<Exec, Result>, detail::HoldsCells<Result>>) {
    return detail::decimate_to_given(exec, points, result, options, extras, workspace);
  } else {
    return {};
  }
}

// The four again, for coordinates alone.

template <class Exec, class Points>
Decimated<typename Points::non_const_value_type, Exec> decimate(
    Exec const& exec, Points const& points, DecimateOptions const& options,
    OptionalWorkspace<Exec> workspace = {}) {
  return points::decimate(exec, points, options, Extras<Exec>{}, workspace);
}

template <class Exec, class Points, detail::HoldsNumbers Result>
DecimateCounts decimate(Exec const& exec, Points const& points, Result const& result,
                        DecimateOptions const& options, OptionalWorkspace<Exec> workspace = {}) {
  return points::decimate(exec, points, result, options, ExtrasInto<Exec>{}, workspace);
}

template <class Exec, class Points>
OccupiedCells<Exec> occupied_cells(Exec const& exec, Points const& points,
                                   DecimateOptions const& options,
                                   OptionalWorkspace<Exec> workspace = {}) {
  return points::occupied_cells(exec, points, options, Extras<Exec>{}, workspace);
}

template <class Exec, class Points, detail::HoldsNumbers Result>
DecimateCounts occupied_cells(Exec const& exec, Points const& points, Result const& result,
                              DecimateOptions const& options,
                              OptionalWorkspace<Exec> workspace = {}) {
  return points::occupied_cells(exec, points, result, options, ExtrasInto<Exec>{}, workspace);
}

KORRAL_IMPL_USAGE(
    decimate,
    "decimate(exec, points[, result], {.voxel = size}[, extras]), where points is an N x 3 View");
KORRAL_IMPL_USAGE_WITH(
    decimate,
    "decimate(exec, points[, result], {.voxel = size}[, extras]), where points is an N x 3 View",
    detail::Anything, DecimateOptions const&);
KORRAL_IMPL_USAGE_WITH(
    decimate,
    "decimate(exec, points[, result], {.voxel = size}[, extras]), where points is an N x 3 View",
    detail::Anything, detail::Anything, DecimateOptions const&);
KORRAL_IMPL_USAGE(occupied_cells,
                  "occupied_cells(exec, points[, result], {.voxel = size}[, extras])");
KORRAL_IMPL_USAGE_WITH(occupied_cells,
                       "occupied_cells(exec, points[, result], {.voxel = size}[, extras])",
                       detail::Anything, DecimateOptions const&);
KORRAL_IMPL_USAGE_WITH(occupied_cells,
                       "occupied_cells(exec, points[, result], {.voxel = size}[, extras])",
                       detail::Anything, detail::Anything, DecimateOptions const&);

}  // namespace korral::points
