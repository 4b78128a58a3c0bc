// An index of points, for finding who is near whom.
#pragma once

#include <memory>

#include <korral/spatial/detail/index_state.hpp>

namespace korral::spatial {

struct IndexOptions {
  /// The radius that most searches will use, if there is one. Any other radius works too. Leave it
  /// 0 for an index that serves the k nearest.
  double radius = 0;
  /// The sides of a periodic box that starts at the origin, with 0 for an open axis. Points outside
  /// it are wrapped.
  double box[3] = {0, 0, 0};
};

/// Points to search from, and the index to search in. NeighborIndex::at makes one.
template <class T, class Exec = DefaultExecutionSpace>
struct Queries {
  using Real = T;

  std::shared_ptr<detail::IndexState<T, Exec> const> impl_index;
  detail::PointColumns<T> impl_points;
  std::shared_ptr<void const> impl_owner;  ///< Of `impl_points`; null for the index's own.

  Index size() const { return impl_owner ? impl_points.size() : impl_index->size(); }
};

/// A sorted copy of some points, in a cell list or a tree, whichever suits them.
///
/// Points are an N×3 or N×2 View, a View of Vector3, Coordinates or PlanarCoordinates. One that
/// isn't finite has no neighbours and is nobody's. Copies of an index share its memory, as Views
/// do.
template <class T, class Exec = DefaultExecutionSpace>
class NeighborIndex {
 public:
  using Real = T;
  using memory_space = typename Exec::memory_space;

  /// An index of no points, for `rebuild` to fill.
  explicit NeighborIndex(IndexOptions const& options = {}) {
    char const* const name = "korral::spatial::NeighborIndex";
    state_->radius = detail::checked_length<T>(name, "the radius", options.radius);
    state_->box = detail::checked_box<T>(name, options.box);
  }

  /// Fences.
  template <class Points>
  NeighborIndex(Exec const& exec, Points const& points, IndexOptions const& options = {},
                OptionalWorkspace<Exec> workspace = {})
      : NeighborIndex(options) {
    rebuild(exec, points, workspace);
  }

  /// Indexes other points, of any number, in the same memory where that is enough. Fences.
  template <class Points>
  void rebuild(Exec const& exec, Points const& points, OptionalWorkspace<Exec> workspace = {}) {
    if constexpr (takes<Points>) {
      detail::build_index(exec, columns("korral::spatial::NeighborIndex", points), *state_,
                          workspace);
    }
  }

  /// Follows the same points to new positions, however far they went. Faster than `rebuild` while
  /// they stay near their old neighbours. Fences.
  template <class Points>
  void refit(Exec const& exec, Points const& points, OptionalWorkspace<Exec> workspace = {}) {
    if constexpr (takes<Points>) {
      char const* const name = "korral::spatial::NeighborIndex::refit";
      auto const moved = matching_columns(name, points);
      detail::require_size(name, "points", moved.size(), size());
      detail::refit_index(exec, moved, *state_, workspace);
    }
  }

  /// Pass this to a search in place of the index, to search from `points` instead of its own.
  template <class Points>
  Queries<T, Exec> at(Points const& points) const {
    if constexpr (takes<Points>) {
      return {state_, matching_columns("korral::spatial::NeighborIndex::at", points),
              std::make_shared<Points const>(points)};
    } else {
      return {};
    }
  }

  Index size() const { return state_->size(); }

  /// Whether it chose a cell list.
  bool uses_cells() const { return state_->problem.cells.starts != nullptr; }

  /// The memory held.
  std::size_t bytes() const { return state_->bytes(); }

  /// The points' numbers in the index's order, which keeps near points together. `korral::gather`
  /// sorts arrays by it. Doesn't fence.
  Kokkos::View<std::int32_t*, memory_space> order(Exec const& exec) const {
    auto const numbers = detail::allocate<Kokkos::View<std::int32_t*, memory_space>>(
        "korral::spatial::index::order", exec, size());
    detail::write_order(exec, state_->problem, numbers.data());
    return numbers;
  }

  Queries<T, Exec> impl_queries() const { return {state_, {}, nullptr}; }

 private:
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "korral: coordinates must be float or double");

  template <class Points>
  static constexpr bool takes =
      detail::accepts<detail::InputPoints<Exec, Points>, detail::HasCoordinatesOf<Points, T>>;

  template <class Points>
  static detail::PointColumns<T> columns(char const* name, Points const& points) {
    detail::PointColumns<T> const found = detail::point_columns<Exec>(name, points);
    detail::require_indexable(name, found.size());
    return found;
  }

  template <class Points>
  detail::PointColumns<T> matching_columns(char const* name, Points const& points) const {
    detail::PointColumns<T> const found = columns(name, points);
    if (found.is_planar != state_->is_planar && found.size() > 0 && size() > 0) {
      detail::fail(name, "the points have ", found.is_planar ? 2 : 3,
                   " coordinates, but the index's have ", state_->is_planar ? 2 : 3);
    }
    return found;
  }

  std::shared_ptr<detail::IndexState<T, Exec>> state_ =
      std::make_shared<detail::IndexState<T, Exec>>();
};

template <class Exec, class Points>
NeighborIndex(Exec, Points) -> NeighborIndex<detail::CoordinateOf<Points>, Exec>;
template <class Exec, class Points>
NeighborIndex(Exec, Points, IndexOptions) -> NeighborIndex<detail::CoordinateOf<Points>, Exec>;
template <class Exec, class Points>
NeighborIndex(Exec, Points, IndexOptions, Workspace<Exec>&)
    -> NeighborIndex<detail::CoordinateOf<Points>, Exec>;

}  // namespace korral::spatial
