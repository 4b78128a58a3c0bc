// What the orders of an index share: the points, wrapped and packed, and their way into a store.
#pragma once

#include <korral/core/detail/neighbors/metric.hpp>
#include <korral/core/detail/neighbors/point_store.hpp>
#include <korral/core/detail/scans/reduce.hpp>
#include <korral/spatial/detail/box.hpp>
#include <korral/spatial/detail/input_points.hpp>

namespace korral::spatial::detail {

/// Into [0, period), unless the axis is open.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T wrapped(T x, T period) {
  if (period == Metric<T>::open || (x >= 0 && x < period)) return x;
  T const rest = Kokkos::fmod(x, period);
  T const inside = rest < 0 ? rest + period : rest;
  return inside < period ? inside : T(0);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION Vector3<T> nowhere() {
  constexpr T nan = Kokkos::Experimental::quiet_NaN_v<T>;
  return {nan, nan, nan};
}

/// A point as an index holds it.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Vector3<T> held(Vector3<T> const& p, Metric<T> const& metric) {
  if (!is_finite(p)) return nowhere<T>();
  if (!metric.is_periodic) return p;
  return {wrapped(p.x, metric.periods.x), wrapped(p.y, metric.periods.y),
          wrapped(p.z, metric.periods.z)};
}

/// The box round the finite points, and their number.
template <class T>
struct Extent {
  Box<T> box;
  std::int32_t finite = 0;

  friend KOKKOS_FUNCTION Extent operator+(Extent const& a, Extent const& b) {
    return {a.box + b.box, a.finite + b.finite};
  }
};

/// In the caller's order. Sorting then fetches each with one load, whatever the caller's layout.
template <class T>
struct PackedPoints {
  IndexedPoint<T>* points;
  Index count;
  Extent<T> extent;
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS PackedPoints<T> pack_points(Exec const& exec, PointColumns<T> const& given,
                                                 Metric<T> const& metric, Scratch<Exec>& scratch) {
  std::string const label = "korral::spatial::index::pack";
  auto* const points = scratch.template take<IndexedPoint<T>>(exec, given.size());
  auto* const extent = scratch.template take<Extent<T>>(exec, 1);
  reduce_indices(
      label, exec, given.size(), Extent<T>{}, Plus{},
      KOKKOS_LAMBDA(Index i)->Extent<T> {
        Vector3<T> const p = held(given[i], metric);
        points[i] = {p, static_cast<std::int32_t>(i)};
        return Kokkos::isnan(p.x) ? Extent<T>{} : Extent<T>{{p, p}, 1};
      },
      extent, scratch);
  return {points, given.size(), read_back(label, exec, extent)};
}

/// Fills `store`, padding and all.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void store_in_order(Exec const& exec, PackedPoints<T> const& packed,
                                         std::uint32_t const* order,
                                         PointStoreFor<T, Exec> const& store) {
  backend::for_each_index(
      "korral::spatial::index::gather", exec, padded_slots(packed.count),
      KOKKOS_LAMBDA(Index slot) {
        store.set(static_cast<int>(slot), slot < packed.count ? packed.points[order[slot]]
                                                              : IndexedPoint<T>{nowhere<T>(), -1});
      });
}

}  // namespace korral::spatial::detail
