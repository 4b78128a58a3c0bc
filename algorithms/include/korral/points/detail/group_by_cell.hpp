// Brings the points of each cell together with a radix sort on packed keys. A sort's time is in
// proportion to its bits, so keys and indices are 32 bits wide wherever they fit.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/points/detail/cell_groups.hpp>
#include <korral/points/detail/packed_cloud.hpp>

namespace korral::points::detail {

struct CellCount {
  Index cells = 0;
  bool is_crowded = true;
};

template <class T>
struct KeyOfPoint {
  KeyedCloud<T> cloud;

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(Index i) const {
    return cloud.key(cloud.points[i]);
  }
};

/// These two leave the points' order in `order.current` and the cells' starts in `order.spare`.
template <class Key, class Exec, class T, class Position>
KORRAL_HOLDS_LAMBDAS CellCount group_by_key(Exec const& exec, KeyedCloud<T> const& cloud,
                                            PackedCloud<T> const& packed,
                                            DoubleBuffer<Position>& order, Scratch<Exec> scratch) {
  std::string const name = decimate_name;
  Index const count = cloud.points.size();
  auto keys = take_double_buffer<Key>(exec, count, scratch);
  auto* const counted = scratch.template take<CellCount>(exec, 1);
  backend::for_each_index(
      name + "::keys", exec, packed.is_empty() ? count : 1, KOKKOS_LAMBDA(Index i) {
        keys.current[i] = static_cast<Key>(cloud.key(cloud.points[i]));
        order.current[i] = static_cast<Position>(i);
        if (i == 0) counted->is_crowded = false;
      });
  if (packed.is_empty()) {
    radix_sort(name + "::sort", exec, count, {0, cloud.key_bits()}, scratch, keys, order);
  } else if constexpr (sizeof(Position) == 4) {
    sort_with_rows(name + "::sort", exec, count, cloud.key_bits(), KeyOfPoint<T>{cloud}, packed,
                   keys, order, scratch);
  }
  Index const kept = cloud.bounds.kept;
  select_indices(
      name + "::cells", exec, kept,
      KOKKOS_LAMBDA(Index k) {
        return keys.current[k] != keys.current[k - (k > 0 ? 1 : 0)] || k == 0;
      },
      KOKKOS_LAMBDA(Index k, Index c) {
        order.spare[c] = static_cast<Position>(k);
        if (k + most_uncrowded < kept && keys.current[k + most_uncrowded] == keys.current[k])
          backend::store_relaxed(&counted->is_crowded, true);
      },
      &counted->cells, scratch);
  return read_back(name + "::cells", exec, counted);
}

/// For cells that don't fit one key: stable sorts by z, then y, then x.
template <class Exec, class T, class Position>
KORRAL_HOLDS_LAMBDAS Index group_axis_by_axis(Exec const& exec, KeyedCloud<T> const& cloud,
                                              DoubleBuffer<Position>& order,
                                              Scratch<Exec> scratch) {
  std::string const name = decimate_name;
  Index const kept = cloud.bounds.kept;
  auto keys = take_double_buffer<std::uint64_t>(exec, kept, scratch);
  select_indices(
      name + "::kept", exec, cloud.points.size(),
      KOKKOS_LAMBDA(Index i) { return cloud.box.contains(cloud.points[i]); },
      KOKKOS_LAMBDA(Index i, Index k) { order.current[k] = static_cast<Position>(i); }, scratch);
  int const bits[] = {cloud.packing.bits.x, cloud.packing.bits.y, cloud.packing.bits.z};
  for (int axis = 2; axis >= 0; --axis) {
    backend::for_each_index(
        name + "::keys", exec, kept, KOKKOS_LAMBDA(Index k) {
          auto const steps = cloud.packing.steps(
              cloud.grid.cell(cloud.points[static_cast<Index>(order.current[k])]));
          std::uint64_t const by_axis[] = {steps.x, steps.y, steps.z};
          keys.current[k] = by_axis[axis];
        });
    radix_sort(name + "::sort", exec, kept, {0, bits[axis]}, scratch, keys, order);
  }
  return select_indices(
      name + "::cells", exec, kept,
      KOKKOS_LAMBDA(Index k) {
        auto const cell_at = [&](Index place) {
          return cloud.grid.cell(cloud.points[static_cast<Index>(order.current[place])]);
        };
        return k == 0 || !(cell_at(k) == cell_at(k - 1));
      },
      KOKKOS_LAMBDA(Index k, Index c) { order.spare[c] = static_cast<Position>(k); }, scratch);
}

template <class Position, class Exec, class T>
CellGroups group_with(Exec const& exec, KeyedCloud<T> const& cloud, PackedCloud<T> const& packed,
                      Scratch<Exec>& scratch) {
  auto order = take_double_buffer<Position>(exec, cloud.points.size(), scratch);
  CellCount counted;
  if (!cloud.has_keys()) {
    counted.cells = group_axis_by_axis(exec, cloud, order, scratch);
  } else if (sizeof(Position) == 8 || cloud.key_bits() > 32) {
    counted = group_by_key<std::uint64_t>(exec, cloud, packed, order, scratch);
  } else if constexpr (sizeof(Position) == 4) {
    counted = group_by_key<std::uint32_t>(exec, cloud, packed, order, scratch);
  }
  return {cloud.bounds.kept, counted.cells, Positions(order.current), Positions(order.spare),
          counted.is_crowded};
}

/// Fills `packed`, unless that is empty, and then lists the points by their places in it. Fences
/// `exec`.
template <class Exec, class T>
CellGroups group_by_cell(Exec const& exec, KeyedCloud<T> const& cloud, PackedCloud<T> const& packed,
                         Scratch<Exec>& scratch) {
  if (cloud.bounds.kept == 0) return {};
  return cloud.points.size() >> 32 == 0 ? group_with<std::uint32_t>(exec, cloud, packed, scratch)
                                        : group_with<std::uint64_t>(exec, cloud, packed, scratch);
}

}  // namespace korral::points::detail
