// Voxel decimation: one row for each occupied cell, in ascending (x, y, z) order of the cells.
//
// Points are an N×3 View or `Coordinates{x, y, z}`, in float or double. Cells and centres are the
// same on every backend, and centroids agree to rounding. Each function fences `exec` to learn the
// count, and returns while the rows are still being written on it.
#pragma once

#include <korral/points/detail/decimation.hpp>

namespace korral::points {

template <class T, class MemorySpace>
struct Decimated {
  Kokkos::View<T* [3], Kokkos::LayoutRight, MemorySpace> points;
  Index dropped = 0;  ///< The points left out because a coordinate was NaN or infinite.
};

template <class MemorySpace>
struct OccupiedCells {
  Kokkos::View<std::int64_t* [3], Kokkos::LayoutRight, MemorySpace> cells;
  Index dropped = 0;
};

}  // namespace korral::points

namespace korral::detail {

template <class Exec, class Points, class Out>
points::DecimateCounts decimate_views(Exec const& exec, Points const& points,
                                      points::DecimateOptions const& options,
                                      RoomFor<Out> const& room, Scratch<Exec> scratch) {
  using T = typename Points::non_const_value_type;
  return decimate_into(exec, triples<Exec>(decimate_name, "points", points).as_const(), options,
                       Destination<T>(room), scratch);
}

/// Room in a new View, which is assigned to `view`.
template <class Exec, class View>
RoomFor<typename View::value_type> new_rows(Exec const& exec, View& view) {
  return [&exec, &view](Index rows) {
    view = allocate<View>("korral::points::decimate::result", exec, rows);
    return triples<Exec>(decimate_name, "result", view);
  };
}

/// Room in the caller's Views.
template <class Exec, class Views>
RoomFor<typename Views::non_const_value_type> given_rows(Views const& views) {
  return [out = writable_triples<Exec>(decimate_name, "result", views)](Index rows) {
    if (rows > out.size()) {
      fail(decimate_name, "the result has room for ", out.size(), " rows, but ", rows,
           " cells are occupied");
    }
    return out;
  };
}

}  // namespace korral::detail

namespace korral::points {

/// Each occupied cell's centroid or centre.
template <class Exec, class Points>
Decimated<typename Points::non_const_value_type, typename Exec::memory_space> decimate(
    Exec const& exec, Points const& points, DecimateOptions const& options,
    OptionalWorkspace<Exec> workspace = {}) {
  Decimated<typename Points::non_const_value_type, typename Exec::memory_space> result;
  result.dropped = detail::decimate_views(exec, points, options,
                                          detail::new_rows(exec, result.points), workspace)
                       .dropped;
  return result;
}

/// The same, into the first rows of `result`, which must not overlap `points`. If they are too few,
/// it throws and writes nothing; as many rows as points are always enough.
template <class Exec, class Points, class Result>
DecimateCounts decimate(Exec const& exec, Points const& points, Result const& result,
                        DecimateOptions const& options, OptionalWorkspace<Exec> workspace = {}) {
  static_assert(
      std::is_same_v<typename Points::non_const_value_type, typename Result::non_const_value_type>,
      "korral::points::decimate: the result must have the points' type");
  return detail::decimate_views(exec, points, options, detail::given_rows<Exec>(result), workspace);
}

/// Each occupied cell's three integers. `options.keep` has no effect.
template <class Exec, class Points>
OccupiedCells<typename Exec::memory_space> occupied_cells(Exec const& exec, Points const& points,
                                                          DecimateOptions const& options,
                                                          OptionalWorkspace<Exec> workspace = {}) {
  OccupiedCells<typename Exec::memory_space> result;
  result.dropped =
      detail::decimate_views(exec, points, options, detail::new_rows(exec, result.cells), workspace)
          .dropped;
  return result;
}

/// The same, into the first rows of `result`.
template <class Exec, class Points, class Result>
DecimateCounts occupied_cells(Exec const& exec, Points const& points, Result const& result,
                              DecimateOptions const& options,
                              OptionalWorkspace<Exec> workspace = {}) {
  static_assert(std::is_same_v<typename Result::non_const_value_type, std::int64_t>,
                "korral::points::occupied_cells: the result must hold std::int64_t");
  return detail::decimate_views(exec, points, options, detail::given_rows<Exec>(result), workspace);
}

}  // namespace korral::points
