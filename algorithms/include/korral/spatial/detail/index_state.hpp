// What an index holds, and how it is built, refitted and set up for a search.
#pragma once

#include <korral/spatial/detail/cell_order.hpp>
#include <korral/spatial/detail/curve_order.hpp>
#include <korral/spatial/detail/tree_nodes.hpp>

namespace korral::spatial::detail {

/// Slots are 32-bit, with room for padding.
inline constexpr Index most_points = Index{2'000'000'000};

template <class T, class Exec>
struct IndexState {
  using Bytes = Kokkos::View<unsigned char*, typename Exec::memory_space>;

  T radius = 0;
  Vector3<T> box;  ///< As it was asked for: 0 on an open axis.
  bool is_planar = false;
  SearchProblem<T, Exec> problem;  ///< With the points as the queries.

  Bytes point_memory;
  Bytes node_memory;
  Bytes start_memory;
  Bytes size_memory;  ///< The leaves' sizes when the points were last sorted along the curve.

  Index size() const { return problem.end; }
  Index finite() const { return problem.tree.points; }
  std::size_t bytes() const {
    return point_memory.size() + node_memory.size() + start_memory.size() + size_memory.size();
  }
};

/// Room for `count` values in `memory`, which only ever grows.
template <class Value, class Exec, class Bytes>
Value* reserved(Exec const& exec, Bytes& memory, Index count) {
  Index const bytes = count * Index{sizeof(Value)};
  if (static_cast<Index>(memory.size()) < bytes)
    memory = allocate<Bytes>("korral::spatial::index::storage", exec, bytes);
  return reinterpret_cast<Value*>(memory.data());
}

template <class T>
Metric<T> metric_of(Vector3<T> const& box, bool is_planar) {
  auto const period = [](T side) { return side > 0 ? side : Metric<T>::open; };
  T const depth = is_planar ? 0 : box.z;
  return {{period(box.x), period(box.y), period(depth)}, box.x > 0 || box.y > 0 || depth > 0};
}

template <class T>
T checked_length(std::string_view function, std::string_view what, double length) {
  if (!(length >= 0 && length < Metric<T>::open))
    fail(function, what, " is ", length, ", but must be finite and not negative");
  return static_cast<T>(length);
}

template <class T>
Vector3<T> checked_box(std::string_view function, double const (&sides)[3]) {
  auto const side = [&](int axis) {
    return checked_length<T>(function, "a side of the box", sides[axis]);
  };
  return {side(0), side(1), side(2)};
}

template <class T>
void require_one_image(std::string_view function, std::string_view what, T radius,
                       Metric<T> const& metric) {
  T const side = std::min({metric.periods.x, metric.periods.y, metric.periods.z});
  if (metric.is_periodic && radius > side / 2) {
    fail(function, what, " of ", radius, " is more than half the periodic box's side of ", side,
         ", so a point could meet another twice");
  }
}

inline void require_indexable(std::string_view function, Index points) {
  if (points > most_points)
    fail(function, points, " points are more than the ", most_points, " that it takes");
}

template <class Exec, class T>
void build_index(Exec const& exec, PointColumns<T> const& points, IndexState<T, Exec>& state,
                 Scratch<Exec> scratch) {
  using Store = PointStoreFor<T, Exec>;
  Index const count = points.size();
  SearchProblem<T, Exec> problem;
  problem.metric = metric_of(state.box, points.is_planar);
  problem.end = static_cast<int>(count);
  state.problem = {};  // Should memory run out, the index is left empty.
  state.is_planar = points.is_planar;

  Index const slots = padded_slots(count);
  problem.points = {reserved<char>(exec, state.point_memory, slots * Store::point_bytes), slots};
  problem.queries = problem.points;
  Index const nodes = node_capacity<T, Exec>(count);
  char* const corners = reserved<char>(exec, state.node_memory, 2 * nodes * Store::point_bytes);
  PackedPoints<T> const packed = pack_points(exec, points, problem.metric, scratch);
  problem.tree = {
      {corners, nodes}, {corners + nodes * Store::point_bytes, nodes}, packed.extent.finite};

  if (auto const plan = plan_cells(packed.extent, problem.metric, state.radius)) {
    auto* const starts = reserved<std::int32_t>(exec, state.start_memory, plan->grid.cells() + 1);
    if (store_in_cells(exec, packed, *plan, problem.points, starts, scratch))
      problem.cells = {plan->grid, starts};
  }
  bool const uses_curve = problem.cells.starts == nullptr;
  if (uses_curve) store_along_curve(exec, packed, problem.points, scratch);
  fit_nodes(exec, problem.tree, problem.points);
  if (uses_curve) {
    record_leaf_sizes(exec, problem.tree,
                      reserved<T>(exec, state.size_memory, problem.tree.nodes_at(0)));
  }
  state.problem = problem;
}

/// Keeps the order of a tree while that serves. A cell list is as cheap to sort again.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void refit_index(Exec const& exec, PointColumns<T> const& points,
                                      IndexState<T, Exec>& state, Scratch<Exec> scratch) {
  SearchProblem<T, Exec> const problem = state.problem;
  auto* const lost = scratch.template take<int>(exec, 1);
  if (problem.cells.starts == nullptr && state.size() > 0 && state.finite() == state.size()) {
    std::string const label = "korral::spatial::index::refit";
    reduce_indices(
        label, exec, state.size(), 0, Max{},
        KOKKOS_LAMBDA(Index slot)->int {
          std::int32_t const index = problem.points[static_cast<int>(slot)].index;
          Vector3<T> const p = held(points[index], problem.metric);
          problem.points.set(static_cast<int>(slot), {p, index});
          return Kokkos::isnan(p.x);
        },
        lost, scratch);
    fit_nodes(exec, problem.tree, problem.points);
    auto const* const sizes = reinterpret_cast<T const*>(state.size_memory.data());
    if (read_back(label, exec, lost) == 0 && !has_swollen(exec, problem.tree, sizes, scratch))
      return;
  }
  build_index(exec, points, state, scratch);
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void write_order(Exec const& exec, SearchProblem<T, Exec> const& problem,
                                      std::int32_t* order) {
  PointStoreFor<T, Exec> const points = problem.points;
  backend::for_each_index(
      "korral::spatial::index::order", exec, problem.end,
      KOKKOS_LAMBDA(Index slot) { order[slot] = points[static_cast<int>(slot)].index; });
}

/// Sorts other points than the index's along a curve, in `scratch`, and makes them the queries.
template <class Exec, class T>
void set_queries(Exec const& exec, PointColumns<T> const& queries, SearchProblem<T, Exec>& problem,
                 Scratch<Exec>& scratch) {
  using Store = PointStoreFor<T, Exec>;
  Index const slots = padded_slots(queries.size());
  problem.queries = {scratch.template take<char>(exec, slots * Store::point_bytes), slots};
  // Sparse queries have little of their walks in common, and many groups fill a GPU better.
  problem.group_size = static_cast<int>(std::clamp<Index>(
      ceil_div(4 * fanout * queries.size(), std::max(problem.end, 1)), 1, fanout));
  problem.end = static_cast<int>(queries.size());
  problem.queries_are_points = false;
  Scratch<Exec> sorting = scratch;
  PackedPoints<T> const packed = pack_points(exec, queries, problem.metric, sorting);
  store_along_curve(exec, packed, problem.queries, sorting);
}

#define KORRAL_IMPL_BUILD_INDEX(T, function)                                   \
  template void function(DefaultExecutionSpace const&, PointColumns<T> const&, \
                         IndexState<T, DefaultExecutionSpace>&, Scratch<DefaultExecutionSpace>)
#define KORRAL_IMPL_SET_QUERIES(T)                                                \
  template void set_queries(DefaultExecutionSpace const&, PointColumns<T> const&, \
                            SearchProblem<T, DefaultExecutionSpace>&,             \
                            Scratch<DefaultExecutionSpace>&)

extern KORRAL_IMPL_BUILD_INDEX(float, build_index);
extern KORRAL_IMPL_BUILD_INDEX(double, build_index);
extern KORRAL_IMPL_BUILD_INDEX(float, refit_index);
extern KORRAL_IMPL_BUILD_INDEX(double, refit_index);
extern KORRAL_IMPL_SET_QUERIES(float);
extern KORRAL_IMPL_SET_QUERIES(double);

}  // namespace korral::spatial::detail
