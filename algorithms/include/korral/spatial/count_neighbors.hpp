// Counts each point's neighbours. A tree node that lies wholly within the radius is counted without
// a look at its points, so a heap of equal points costs no quadratic time.
#pragma once

#include <korral/spatial/detail/search_setup.hpp>

namespace korral::spatial::detail {

struct CountRequest {
  Strided<std::int32_t> counts;
  bool is_by_slot = false;
  std::int32_t enough = no_neighbor;  ///< A count may stop anywhere from here on.
};

template <class T>
struct CountWithin {
  Radii<T> radii;
  Metric<T> metric;
  CountRequest request;

  struct State {
    T reach;
    std::int32_t count;
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    state = {radii.reach_for(query), 0};
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const { return state.reach; }

  KOKKOS_FORCEINLINE_FUNCTION bool enters(State& state, Query<T> const& query, NodePlace place,
                                          TreeNode<T> const& node, T /*gap*/) const {
    if (place.level == 0 || !(metric.span_squared(query.box(), node.box) <= state.reach))
      return true;
    auto const own = static_cast<std::uint32_t>(query.self - place.first_slot());
    add(state, node.finite_points - (own < static_cast<std::uint32_t>(node.finite_points) ? 1 : 0));
    return false;
  }

  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& /*query*/,
                                         Neighbor<T> const& /*neighbor*/) const {
    ++state.count;
  }
  KOKKOS_FORCEINLINE_FUNCTION void visit_hits(State& state, Query<T> const& /*query*/,
                                              Hits hits) const {
    add(state, Kokkos::Experimental::popcount_builtin(hits.bits));
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& state, Query<T> const& query) const {
    request.counts[request.is_by_slot ? query.slot : query.index] = state.count;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void add(State& state, int more) const {
    state.count += more;
    if (state.count >= request.enough) state.reach = -1;
  }
};

template <class Exec, class T>
void count_within(Exec const& exec, SearchProblem<T, Exec> const& problem, Radii<T> const& radii,
                  CountRequest const& request) {
  search_neighbors("korral::spatial::count_neighbors::search", exec, problem,
                   CountWithin<T>{radii, problem.metric, request});
}

#define KORRAL_IMPL_COUNT_WITHIN(T)                                                           \
  template void count_within(DefaultExecutionSpace const&,                                    \
                             SearchProblem<T, DefaultExecutionSpace> const&, Radii<T> const&, \
                             CountRequest const&)

extern KORRAL_IMPL_COUNT_WITHIN(float);
extern KORRAL_IMPL_COUNT_WITHIN(double);

template <class View>
struct HoldsInt32 {
  static constexpr bool value = std::is_same_v<ElementOf<View>, std::int32_t>;
  static_assert(value, "korral: this output must be a View of std::int32_t");
};

}  // namespace korral::spatial::detail

namespace korral::spatial {

/// counts[i] is how many other points are within `radius` of point i. `index` and `radius` are as
/// for neighbor_reduce, and so is fencing.
template <class Exec, class Where, class Radius, class Counts>
void count_neighbors(Exec const& exec, Where const& index, Radius const& radius,
                     Counts const& counts, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::InputSearch<Exec, Where, Radius>,
                                detail::OutputArray<Exec, Counts>, detail::HoldsInt32<Counts>>) {
    char const* const name = "korral::spatial::count_neighbors";
    auto const queries = detail::queries_of(index);
    detail::CountRequest const request{detail::writable<Exec>(counts)};
    detail::require_size(name, "counts", request.counts.size, queries.size());
    auto const radii = detail::checked_radii(name, exec, queries, radius, workspace);
    detail::count_within(exec, detail::search_problem(exec, queries, radii.largest, workspace),
                         radii, request);
  }
}

KORRAL_IMPL_USAGE(count_neighbors, "count_neighbors(exec, index, radius, counts)");

}  // namespace korral::spatial
