// Sorts points into a cell list, where that suits them: a search radius is known, and the cells
// that it calls for are neither too many nor crowded.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include <korral/core/detail/neighbors/cell_list.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/spatial/detail/point_order.hpp>

namespace korral::spatial::detail {

/// A cell list serves radii up to this many times its cells' side.
inline constexpr double widest_search_in_cells = 1.5;

inline constexpr Index fullest_cell = 256;

struct CellPlan {
  CellGrid grid;
  int slices;      ///< Cells are cut along x, which shortens the runs without adding any.
  bool is_coarse;  ///< The cells had to be far wider than the radius.
};

/// Has at most a cell for each point.
template <class T>
std::optional<CellPlan> plan_cells(Extent<T> const& extent, Metric<T> const& metric, T radius) {
  using Limits = std::numeric_limits<T>;
  if (extent.finite == 0 || !std::isnormal(radius * radius)) return {};
  auto const low = static_cast<Vector3<double>>(extent.box.low);
  auto const sides = static_cast<Vector3<double>>(extent.box.high) - low;
  if (!is_finite(sides)) return {};

  CellGrid grid;
  grid.slack = std::sqrt(Limits::min());
  std::array const periods{metric.periods.x, metric.periods.y, metric.periods.z};
  for (T const period : periods) {
    if (period != Metric<T>::open) grid.slack += 4.0 * Limits::epsilon() * period;
  }
  auto const cells_along = [&](double length, T period) {
    if (period == Metric<T>::open) return std::floor(length / grid.side) + 1;
    return std::max(1.0, std::floor(period / grid.side));
  };
  auto const cells = [&] {
    return cells_along(sides.x, metric.periods.x) * cells_along(sides.y, metric.periods.y) *
           cells_along(sides.z, metric.periods.z);
  };
  grid.side = grid.widened(radius);
  while (cells() > std::max(extent.finite / 2, 1)) grid.side *= 1.1;
  if (!std::isfinite(grid.side)) return {};

  int const slices = std::clamp(static_cast<int>(extent.finite / cells()), 1, 4);
  auto const axis = [&](double origin, double length, T period, int cuts) -> GridAxis {
    int const count = static_cast<int>(cells_along(length, period)) * cuts;
    if (period == Metric<T>::open) return {origin, cuts / grid.side, count, false};
    return {0, count / static_cast<double>(period), count, true};
  };
  grid.x = axis(low.x, sides.x, metric.periods.x, slices);
  grid.y = axis(low.y, sides.y, metric.periods.y, 1);
  grid.z = axis(low.z, sides.z, metric.periods.z, 1);
  return CellPlan{grid, slices, grid.side > widest_search_in_cells * radius};
}

/// Whether so many random pairs share a cell that the cells are surely crowded, and not worth a
/// sort.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS bool seems_crowded(Exec const& exec, PackedPoints<T> const& packed,
                                        CellGrid const& grid, Scratch<Exec> scratch) {
  Index const pairs = std::min<Index>(packed.count / 64, 16384);
  if (pairs < 256) return false;
  std::string const label = "korral::spatial::index::sample";
  auto* const shared = scratch.template take<Index>(exec, 1);
  reduce_indices(
      label, exec, pairs, Index{0}, Plus{},
      KOKKOS_LAMBDA(Index pair)->Index {
        RandomStream random(0, pair);
        Vector3<T> const a = packed.points[random.bits() % packed.count].position;
        Vector3<T> const b = packed.points[random.bits() % packed.count].position;
        return is_finite(a) && is_finite(b) && grid.cell_of(a) == grid.cell_of(b) ? 1 : 0;
      },
      shared, scratch);
  return read_back(label, exec, shared) > 8 + 2 * fullest_cell * pairs / packed.count;
}

/// Whether the tree would do better: one cell is packed, or coarse cells hold many points each.
template <class Exec>
KORRAL_HOLDS_LAMBDAS bool is_crowded(Exec const& exec, CellPlan const& plan, Index finite,
                                     std::uint32_t const* keys, Scratch<Exec> scratch) {
  constexpr Index many = 8;
  if (finite <= many) return false;
  std::string const label = "korral::spatial::index::crowding";
  Index const tolerated = finite / 4;
  auto const slices = static_cast<std::uint32_t>(plan.slices);
  bool const is_coarse = plan.is_coarse;
  auto* const crowding = scratch.template take<Index>(exec, 1);
  // Every eighth point tells enough.
  reduce_indices(
      label, exec, finite / many, Index{0}, Plus{},
      KOKKOS_LAMBDA(Index sample)->Index {
        Index const i = sample * many;
        auto const shares_cell = [&](Index j) {
          return j < finite && keys[i] / slices == keys[j] / slices;
        };
        if (shares_cell(i + fullest_cell)) return tolerated + 1;
        return is_coarse && shares_cell(i + many) ? many : 0;
      },
      crowding, scratch);
  return read_back(label, exec, crowding) > tolerated;
}

/// starts[c] is the number of keys below c, for c up to `cells`.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void find_cell_starts(Exec const& exec, Index cells, Index count,
                                           std::uint32_t const* keys, std::int32_t* starts) {
  constexpr Index batch = backend::Traits<Exec>::is_gpu ? 1 : 1024;
  backend::for_each_index(
      "korral::spatial::index::starts", exec, ceil_div(cells + 1, batch), KOKKOS_LAMBDA(Index b) {
        Index cell = b * batch;
        Index const end = Kokkos::min(cell + batch, cells + 1);
        Index slot = partition_point(Index{0}, count, [&](Index i) { return keys[i] < cell; });
        starts[cell] = static_cast<std::int32_t>(slot);
        while (++cell < end) {
          while (slot < count && keys[slot] < cell) ++slot;
          starts[cell] = static_cast<std::int32_t>(slot);
        }
      });
}

/// Fills `store` cell by cell, then with the points that aren't finite, and fills `starts`. Returns
/// false instead if the cells are crowded.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS bool store_in_cells(Exec const& exec, PackedPoints<T> const& packed,
                                         CellPlan const& plan, PointStoreFor<T, Exec> const& store,
                                         std::int32_t* starts, Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::index::cells";
  CellGrid const grid = plan.grid;
  if (seems_crowded(exec, packed, grid, scratch)) return false;
  auto keys = take_double_buffer<std::uint32_t>(exec, packed.count, scratch);
  auto order = take_double_buffer<std::uint32_t>(exec, packed.count, scratch);
  backend::for_each_index(
      label, exec, packed.count, KOKKOS_LAMBDA(Index i) {
        Vector3<T> const p = packed.points[i].position;
        keys.current[i] = Kokkos::isnan(p.x) ? grid.cells() : grid.cell_of(p);
        order.current[i] = static_cast<std::uint32_t>(i);
      });
  radix_sort(label, exec, packed.count, {0, bits_for(grid.cells())}, scratch, keys, order);
  if (is_crowded(exec, plan, packed.extent.finite, keys.current, scratch)) return false;
  find_cell_starts(exec, grid.cells(), packed.count, keys.current, starts);
  store_in_order(exec, packed, order.current, store);
  return true;
}

}  // namespace korral::spatial::detail
