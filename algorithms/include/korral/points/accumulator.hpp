// Decimation of a cloud that comes in chunks, because it is too large to hold.
#pragma once

#include <korral/points/detail/accumulator_state.hpp>

namespace korral::points {

/// Gives the rows that `decimate` gives for all the chunks in turn; means of reals agree to
/// rounding. Its memory is in proportion to the occupied cells and the largest chunk. Each call
/// fences `exec`. Like a View, it must be gone before `Kokkos::finalize`.
template <class T, class Exec = DefaultExecutionSpace>
class VoxelAccumulator {
 public:
  using Fields = std::vector<Field<Exec>>;

  VoxelAccumulator(Exec const& exec, DecimateOptions const& options) : state_(exec, options) {}

  /// Every chunk has the same fields. It is copied, so its Views are free at once. If it is
  /// refused, the earlier chunks stay.
  template <class Points>
  void add(Points const& points, Fields const& fields = {}) {
    state_.add(state_.job_for(points, fields), fields);
  }

  /// `Keep::nearest` needs each chunk again, in the same order, after the last `add`.
  template <class Points>
  void revisit(Points const& points, Fields const& fields = {}) {
    state_.revisit(state_.job_for(points, fields), fields);
  }

  /// Writes each point's row in the result, or `no_row`. No `add` may follow.
  template <class Points, class Indices>
  void find_indices(Points const& points, Indices const& indices) {
    state_.find_indices(state_.job_for(points, {}).points, detail::writable<Exec>(indices));
  }

  /// The result so far, with fields and counts. More chunks may follow.
  Decimated<T, Exec> decimated() {
    Decimated<T, Exec> result;
    state_.finish(result, &result.points, nullptr);
    return result;
  }

  OccupiedCells<Exec> occupied_cells() {
    OccupiedCells<Exec> result;
    state_.finish(result, nullptr, &result.cells);
    return result;
  }

 private:
  detail::AccumulatorState<Exec, T> state_;
};

}  // namespace korral::points
