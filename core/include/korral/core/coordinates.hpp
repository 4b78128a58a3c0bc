// Triples such as positions, given as one N×3 View or as three arrays.
#pragma once

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/vector3.hpp>

namespace korral {

/// Three one-dimensional Views that stand for one N×3 View: `korral::Coordinates{x, y, z}`.
template <class View>
struct Coordinates {
  using value_type = typename View::value_type;
  using non_const_value_type = typename View::non_const_value_type;

  View x;
  View y;
  View z;
};

template <class View>
KOKKOS_DEDUCTION_GUIDE Coordinates(View, View, View) -> Coordinates<View>;

/// The same for an N×2 View, where points may lie in a plane.
template <class View>
struct PlanarCoordinates {
  using value_type = typename View::value_type;
  using non_const_value_type = typename View::non_const_value_type;

  View x;
  View y;
};

template <class View>
KOKKOS_DEDUCTION_GUIDE PlanarCoordinates(View, View) -> PlanarCoordinates<View>;

namespace detail {

template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool is_finite(Vector3<T> const& p) {
  return (p.x - p.x) + (p.y - p.y) + (p.z - p.z) == 0;
}

template <class T>
struct IsTriples {
  static constexpr bool value = ViewOfRank<T, 2>;
  static_assert(value, "korral: pass an N x 3 View, or korral::Coordinates{x, y, z}");
};

template <class Exec, class View>
struct InputTriples : All<IsTriples<View>, Reaches<Exec, View>> {};
template <class Exec, class View>
struct InputTriples<Exec, Coordinates<View>> : InputArray<Exec, View> {};
template <class Exec, class Views>
using OutputTriples = All<InputTriples<Exec, Views>, IsNotConst<Views>>;

/// N×3 numbers in any layout, as kernels see them.
template <class T>
struct Triples {
  using Value = Vector3<std::remove_const_t<T>>;

  Strided<T> x;
  Strided<T> y;
  Strided<T> z;

  KOKKOS_FUNCTION Index size() const { return x.size; }
  KOKKOS_FORCEINLINE_FUNCTION Value operator[](Index i) const { return {x[i], y[i], z[i]}; }
  KOKKOS_FORCEINLINE_FUNCTION void set(Index i, Value const& value) const {
    x[i] = value.x;
    y[i] = value.y;
    z[i] = value.z;
  }
  Triples<T const> as_const() const { return {x.as_const(), y.as_const(), z.as_const()}; }
};

/// For x, y and z of one point after another.
template <class T>
Triples<T> packed_triples(T* xyz, Index count) {
  if (count == 0) return {};
  return {{xyz, count, 3}, {xyz + 1, count, 3}, {xyz + 2, count, 3}};
}

template <class Exec, class View>
Triples<typename View::value_type> triples(std::string_view function, std::string_view name,
                                           View const& view) {
  static_assert(accepts<InputTriples<Exec, View>>);
  if (view.extent(1) != 3 && view.extent(0) != 0) {
    fail(function, name, " is ", view.extent(0), " x ", view.extent(1), ", but must be N x 3");
  }
  return {column(view, 0), column(view, 1), column(view, 2)};
}

template <class Exec, class View>
Triples<typename View::value_type> triples(std::string_view function, std::string_view name,
                                           Coordinates<View> const& views) {
  if (views.y.size() != views.x.size() || views.z.size() != views.x.size()) {
    fail(function, "the arrays of ", name, " differ in length: ", views.x.size(), ", ",
         views.y.size(), " and ", views.z.size());
  }
  return {strided<Exec>(views.x), strided<Exec>(views.y), strided<Exec>(views.z)};
}

template <class Exec, class Views>
Triples<typename Views::non_const_value_type> writable_triples(std::string_view function,
                                                               std::string_view name,
                                                               Views const& views) {
  static_assert(accepts<IsNotConst<Views>>);
  return triples<Exec>(function, name, views);
}

}  // namespace detail
}  // namespace korral
