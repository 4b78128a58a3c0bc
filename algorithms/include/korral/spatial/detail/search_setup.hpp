// Turns the arguments that all searches share, the index or queries and the radius, into a problem.
#pragma once

#include <korral/core/detail/neighbors/search.hpp>
#include <korral/spatial/index.hpp>

namespace korral::spatial::detail {

template <class T, class Exec>
Queries<T, Exec> queries_of(NeighborIndex<T, Exec> const& index) {
  return index.impl_queries();
}
template <class T, class Exec>
Queries<T, Exec> queries_of(Queries<T, Exec> const& queries) {
  return queries;
}

template <class Exec, class Where>
struct IsSearchable {
  static constexpr bool value = requires(Where const& where) {
    requires std::is_same_v<decltype(queries_of(where)), Queries<typename Where::Real, Exec>>;
  };
  static_assert(value, "korral: pass a NeighborIndex of this execution space, or its at(points)");
};

template <class Exec, class Where>
struct IsOwnIndex {
  static constexpr bool value = std::is_same_v<Where, NeighborIndex<float, Exec>> ||
                                std::is_same_v<Where, NeighborIndex<double, Exec>>;
  static_assert(value, "korral: pass a NeighborIndex of this execution space");
};

template <class Exec, class Where, class Radius>
struct IsRadius {
  static constexpr bool value = [] {
    if constexpr (ViewOfRank<Radius, 1>) {
      return std::is_same_v<ElementOf<Radius>, typename Where::Real> &&
             Reaches<Exec, Radius>::value;
    } else {
      return std::is_arithmetic_v<Radius>;
    }
  }();
  static_assert(value,
                "korral: the radius must be a number, or a View in the index's precision with one "
                "for each point");
};

template <class Exec, class Where>
using InputIndex = All<IsInstance<Exec>, IsSearchable<Exec, Where>>;
template <class Exec, class Where, class Radius>
using InputSearch = All<InputIndex<Exec, Where>, IsRadius<Exec, Where, Radius>>;

/// The greatest squared distance whose rounded root is at most `radius`. So a point is a neighbour
/// exactly if the distance that Korral reports for it is within the radius.
template <class T>
KOKKOS_FUNCTION T reach_of(T radius) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  constexpr T largest = Kokkos::Experimental::finite_max_v<T>;
  T const square = Kokkos::min(radius * radius, largest);
  Bits bits = Kokkos::bit_cast<Bits>(square) + 3;
  while (bits > 0 && !(Kokkos::sqrt(Kokkos::bit_cast<T>(bits)) <= radius)) --bits;
  return Kokkos::bit_cast<T>(bits);
}

/// One radius, or one for each query.
template <class T>
struct Radii {
  T largest = 0;
  T reach = 0;
  Strided<T const> each;

  bool is_per_point() const { return each.data != nullptr; }
  KOKKOS_FORCEINLINE_FUNCTION T reach_for(Query<T> const& query) const {
    return each.data == nullptr ? reach : reach_of(each[query.index]);
  }
};

/// Infinity if one is negative or not a number.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS T largest_radius(Exec const& exec, Strided<T const> const& each,
                                      Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::radii::largest";
  auto* const largest = scratch.template take<T>(exec, 1);
  reduce_indices(
      label, exec, each.size, T(0), Max{},
      KOKKOS_LAMBDA(Index i)->T {
        return each[i] >= 0 ? each[i] : Kokkos::Experimental::infinity_v<T>;
      },
      largest, scratch);
  return read_back(label, exec, largest);
}

/// Fences if there is a radius for each query.
template <class Exec, class T, class Radius>
Radii<T> checked_radii(char const* function, Exec const& exec, Queries<T, Exec> const& queries,
                       Radius const& radius, Scratch<Exec>& scratch) {
  Radii<T> radii;
  if constexpr (Kokkos::is_view_v<Radius>) {
    radii.each = strided<Exec>(radius).as_const();
    require_size(function, "radius", radii.each.size, queries.size());
    radii.largest = largest_radius(exec, radii.each, scratch);
    if (std::isinf(radii.largest)) fail(function, "a radius is negative or not finite");
  } else {
    auto const given = static_cast<double>(radius);
    if (!(given >= 0 && given <= std::numeric_limits<T>::max()))
      fail(function, "the radius is ", radius, ", but must be finite and not negative");
    radii.largest = static_cast<T>(radius);
    radii.reach = reach_of(radii.largest);
  }
  require_one_image(function, "a radius", radii.largest,
                    metric_of(queries.impl_index->box, queries.impl_index->is_planar));
  return radii;
}

/// What it takes from `scratch` must outlast the search.
template <class Exec, class T>
SearchProblem<T, Exec> search_problem(Exec const& exec, Queries<T, Exec> const& queries,
                                      T largest_radius, Scratch<Exec>& scratch) {
  SearchProblem<T, Exec> problem = queries.impl_index->problem;
  if (largest_radius > widest_search_in_cells * problem.cells.grid.side) problem.cells = {};
  if (queries.impl_owner) set_queries(exec, queries.impl_points, problem, scratch);
  return problem;
}

}  // namespace korral::spatial::detail
