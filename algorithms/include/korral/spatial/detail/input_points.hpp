// The forms in which a caller may hold points, and the one form in which kernels read them.
#pragma once

#include <korral/core/coordinates.hpp>
#include <korral/spatial/detail/namespace.hpp>

namespace korral::spatial::detail {

/// In a plane, z reads as 0.
template <class T>
struct PointColumns {
  Triples<T const> columns;
  bool is_planar = false;

  KOKKOS_FUNCTION Index size() const { return columns.size(); }
  KOKKOS_FORCEINLINE_FUNCTION Vector3<T> operator[](Index i) const {
    return {columns.x[i], columns.y[i], is_planar ? T(0) : columns.z[i]};
  }
};

template <class Element>
struct NumberOf {
  using type = Element;
};
template <class T>
struct NumberOf<Vector3<T>> {
  using type = T;
};

/// The type of one coordinate.
template <class Points>
using CoordinateOf = typename NumberOf<typename Points::non_const_value_type>::type;

template <class Points>
concept ViewOfVectors =
    ViewOfRank<Points, 1> &&
    !std::is_same_v<CoordinateOf<Points>, typename Points::non_const_value_type>;

template <class Points>
struct IsPoints {
  static constexpr bool value = ViewOfRank<Points, 2> || ViewOfVectors<Points>;
  static_assert(value,
                "korral: pass points as an N x 3 or N x 2 View, a View of korral::Vector3, or "
                "korral::Coordinates{x, y, z}");
};

template <class Points>
struct HasRealCoordinates {
  static constexpr bool value =
      std::is_same_v<CoordinateOf<Points>, float> || std::is_same_v<CoordinateOf<Points>, double>;
  static_assert(value, "korral: coordinates must be float or double");
};

template <class Points, class T>
struct HasCoordinatesOf {
  static constexpr bool value = std::is_same_v<CoordinateOf<Points>, T>;
  static_assert(value, "korral: the points must have the index's precision");
};

template <class Exec, class Points>
struct InputPoints : All<IsPoints<Points>, Reaches<Exec, Points>, HasRealCoordinates<Points>> {};
template <class Exec, class View>
struct InputPoints<Exec, Coordinates<View>>
    : All<InputArray<Exec, View>, HasRealCoordinates<View>> {};
template <class Exec, class View>
struct InputPoints<Exec, PlanarCoordinates<View>> : InputPoints<Exec, Coordinates<View>> {};

template <class Exec, class View>
PointColumns<CoordinateOf<View>> point_columns(std::string_view function, View const& view) {
  using T = CoordinateOf<View>;
  if constexpr (ViewOfVectors<View>) {
    auto const vectors = strided<Exec>(view);
    if (vectors.size == 0) return {};
    auto const* const first = reinterpret_cast<T const*>(vectors.data);
    auto const axis = [&](int k) {
      return Strided<T const>{first + k, vectors.size, 3 * vectors.stride};
    };
    return {{axis(0), axis(1), axis(2)}, false};
  } else {
    bool const is_planar = view.extent(1) == 2;
    if (view.extent(0) == 0) return {{}, is_planar};
    if (!is_planar && view.extent(1) != 3) {
      fail(function, "points is ", view.extent(0), " x ", view.extent(1),
           ", but must be N x 3 or N x 2");
    }
    auto const axis = [&](int k) { return column(view, k).as_const(); };
    return {{axis(0), axis(1), axis(is_planar ? 1 : 2)}, is_planar};
  }
}

template <class Exec, class View>
PointColumns<CoordinateOf<View>> point_columns(std::string_view function,
                                               Coordinates<View> const& views) {
  return {triples<Exec>(function, "points", views).as_const(), false};
}

template <class Exec, class View>
PointColumns<CoordinateOf<View>> point_columns(std::string_view function,
                                               PlanarCoordinates<View> const& views) {
  auto const x = strided<Exec>(views.x).as_const();
  auto const y = strided<Exec>(views.y).as_const();
  require_size(function, "y", y.size, x.size);
  return {{x, y, y}, true};
}

}  // namespace korral::spatial::detail
