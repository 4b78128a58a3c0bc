// What a Verlet list holds, how it is built, and how it follows its points.
//
// A search of a NeighborIndex fills the rows. Each is then sorted by the neighbours' numbers, so
// that no sum over it depends on when it was built.
// Verlet, "Computer experiments on classical fluids. I", 1967.
#pragma once

#include <korral/core/detail/neighbors/listed_pairs.hpp>
#include <korral/core/detail/neighbors/sort_sliced_rows.hpp>
#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/support/host_flag.hpp>
#include <korral/spatial/detail/fill_verlet_rows.hpp>

namespace korral::spatial::detail {

template <class T, class Exec>
struct VerletState {
  T radius = 0;
  T skin = 0;
  IndexState<T, Exec> index;  ///< It has the points where they were at the last build.
  ListedPoints<T, Exec> listed;
  bool is_built = false;
  Index builds = 0;
  Index laid_out_slices = -1;
  Index least_room = 0;  ///< Of a row, in that layout.
  HostFlag<Exec> flag;

  using Bytes = typename IndexState<T, Exec>::Bytes;
  Bytes point_memory;
  Bytes start_memory;
  Bytes use_memory;
  Bytes entry_memory;
  Bytes row_memory;

  std::size_t bytes() const {
    return index.bytes() + point_memory.size() + start_memory.size() + use_memory.size() +
           entry_memory.size() + row_memory.size();
  }

  /// A little more than the radius and the skin, so that no rounding loses a pair.
  T listed_radius() const {
    T const side = std::max({index.box.x, index.box.y, index.box.z});
    return radius + skin + 8 * std::numeric_limits<T>::epsilon() * (radius + skin + side);
  }
};

/// By default every point gets a row, and rows are in the order of the points' numbers.
struct ListPlan {
  Index rows = -1;                     ///< Only this many first points get one.
  std::int32_t const* keys = nullptr;  ///< A permutation that orders them instead.
};

/// With a little to spare, since a rank's share of the points changes from build to build.
template <class Exec, class Bytes>
void reserve_entries(Exec const& exec, SlicedRows<Exec>& rows, Bytes& memory, Index entries) {
  entries += SlicedRows<Exec>::read_ahead;
  if (static_cast<Index>(memory.size()) < entries * Index{sizeof(std::int32_t)}) {
    memory = {};  // It is freed first, since it is most of the list's memory.
    entries += std::min<Index>(entries / 32, 1 << 18);
  }
  rows.entries = reserved<std::int32_t>(exec, memory, entries);
}

/// Gives each slice room for its rows. Where lengths are even, as in a liquid, all get the longest,
/// so that the next builds fit without a count first. Returns the least room of a row.
template <class Exec, class Bytes>
KORRAL_HOLDS_LAMBDAS Index lay_out_rows(Exec const& exec, SlicedRows<Exec>& laid_out, Bytes& memory,
                                        RowUse const* uses, Scratch<Exec> scratch) {
  using Rows = SlicedRows<Exec>;
  std::string const label = "korral::spatial::verlet_list::lay_out";
  Rows const rows = laid_out;
  auto* const result = scratch.template take<Index>(exec, 1);
  auto const length = KOKKOS_LAMBDA(Index slice)->Index {
    return rows.use_of_slice(slice, uses).length;
  };
  reduce_indices(label, exec, rows.slices(), Index{0}, Max{}, length, result, scratch);
  Index const longest = read_back(label, exec, result);
  reduce_indices(label, exec, rows.slices(), Index{0}, Plus{}, length, result, scratch);
  Index const usual = read_back(label, exec, result) / rows.slices();
  Index const least = std::min(longest, (usual + usual / 4) / Rows::step * Rows::step + Rows::step);
  scan_indices<Index>(
      label, exec, rows.slices(),
      KOKKOS_LAMBDA(Index slice) {
        return Kokkos::max(Index{rows.use_of_slice(slice, uses).length}, least) * Rows::slice_rows;
      },
      Plus{},
      KOKKOS_LAMBDA(Index slice, Index /*before*/, Index through) {
        rows.starts[slice + 1] = through;
      },
      scratch);
  reserve_entries(exec, laid_out, memory, read_back(label, exec, rows.starts + rows.slices()));
  return least;
}

/// Numbers the slots of the first `rows` points, and gives the others -1.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void choose_rows(Exec const& exec, SearchProblem<T, Exec> const& problem,
                                      ListedPoints<T, Exec> const& listed, std::int32_t* slot_rows,
                                      Scratch<Exec> scratch) {
  PointStoreFor<T, Exec> const points = problem.points;
  scan_indices<Index>(
      "korral::spatial::verlet_list::rows", exec, problem.end,
      KOKKOS_LAMBDA(Index slot)->Index {
        return points[static_cast<int>(slot)].index < listed.rows.rows ? 1 : 0;
      },
      Plus{},
      KOKKOS_LAMBDA(Index slot, Index before, Index through) {
        slot_rows[slot] = through > before ? static_cast<std::int32_t>(before) : -1;
        if (through > before) listed.row_slots[before] = static_cast<std::int32_t>(slot);
      },
      scratch);
}

/// Sorts moved points into the index's cells as they are, with no wait for the device. It leaves a
/// cell's points in any order, and the tree stale.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void refill_cells(Exec const& exec, PointColumns<T> const& points,
                                       IndexState<T, Exec> const& index, Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::verlet_list::cells";
  Metric<T> const metric = index.problem.metric;
  PointStoreFor<T, Exec> const store = index.problem.points;
  CellGrid const grid = index.problem.cells.grid;
  auto* const starts = reinterpret_cast<std::int32_t*>(index.start_memory.data());
  auto* const places = scratch.template take<Kokkos::Array<std::int32_t, 2>>(exec, points.size());
  backend::for_each_index(
      label, exec, grid.cells() + 1, KOKKOS_LAMBDA(Index cell) { starts[cell] = 0; });
  backend::for_each_index(
      label, exec, points.size(), KOKKOS_LAMBDA(Index i) {
        Vector3<T> const p = held(points[i], metric);
        int const cell = Kokkos::isnan(p.x) ? grid.cells() : grid.cell_of(p);
        places[i] = {cell, Kokkos::atomic_fetch_add(starts + cell, 1)};
      });
  scan_indices<std::int32_t>(
      label, exec, grid.cells() + 1, ReadArray<std::int32_t>{starts}, Plus{},
      KOKKOS_LAMBDA(Index cell, std::int32_t before, std::int32_t) { starts[cell] = before; },
      scratch);
  backend::for_each_index(
      label, exec, points.size(), KOKKOS_LAMBDA(Index i) {
        store.set(starts[places[i][0]] + places[i][1],
                  {held(points[i], metric), static_cast<std::int32_t>(i)});
      });
}

/// The cells of a periodic box serve many builds. It is planned anew now and then, in case the
/// points have formed clumps.
template <class Exec, class T>
void index_for_list(Exec const& exec, PointColumns<T> const& points, VerletState<T, Exec>& state,
                    Scratch<Exec> scratch) {
  if constexpr (backend::uses_teams<Exec>) {
    constexpr Index builds_per_plan = 32;
    IndexState<T, Exec> const& index = state.index;
    bool const is_closed = std::min({index.box.x, index.box.y, index.box.z}) > 0 &&
                           !index.is_planar && !points.is_planar;
    if (is_closed && index.problem.cells.starts != nullptr && index.size() == points.size() &&
        state.builds % builds_per_plan != 0)
      return refill_cells(exec, points, index, scratch);
  }
  build_index(exec, points, state.index, scratch);
}

/// Fences `exec`, but not at the end.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void build_list(Exec const& exec, PointColumns<T> const& points,
                                     ListPlan const& plan, VerletState<T, Exec>& state,
                                     Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::verlet_list::";
  Index const count = points.size();
  require_indexable("korral::spatial::VerletList", count);
  state.is_built = false;
  state.listed.rows.rows = 0;  // Should memory run out, the list is left empty.
  T const radius = state.index.radius = state.listed_radius();
  index_for_list(exec, points, state, scratch);
  SearchProblem<T, Exec> const problem = state.index.problem;

  ListedPoints<T, Exec> listed{problem.metric,
                               reserved<IndexedPoint<T>>(exec, state.point_memory, count + 1),
                               state.listed.rows};
  listed.rows.rows = static_cast<int>(plan.rows < 0 ? count : plan.rows);
  Index const slices = listed.rows.slices();
  Index const last_slices = std::exchange(state.laid_out_slices, -1);
  bool const has_layout = last_slices > 0 && 8 * std::abs(slices - last_slices) <= last_slices;
  Index* const starts = listed.rows.starts = reserved<Index>(exec, state.start_memory, slices + 1);
  listed.rows.uses = reserved<RowUse>(exec, state.use_memory, slices);
  if (slices != last_slices) {
    Index const each = has_layout ? state.least_room * SlicedRows<Exec>::slice_rows : 0;
    backend::for_each_index(
        label + "lay_out", exec, slices + 1, KOKKOS_LAMBDA(Index s) { starts[s] = s * each; });
    reserve_entries(exec, listed.rows, state.entry_memory, slices * each);
  }
  auto* const uses = scratch.template take<RowUse>(exec, count);
  auto* const key_slots = scratch.template take<std::int32_t>(exec, count + 1);
  std::int32_t* slot_rows = nullptr;
  if (listed.rows.rows < count) {
    slot_rows = scratch.template take<std::int32_t>(exec, count);
    listed.row_slots = reserved<std::int32_t>(exec, state.row_memory, count);
    choose_rows(exec, problem, listed, slot_rows, scratch);
  }

  auto const fill = [&](int* overflows) {
    FillVerletRows<T, Exec> const rows{listed,           problem.points, static_cast<int>(count),
                                       reach_of(radius), radius,         plan.keys,
                                       slot_rows,        uses,           key_slots,
                                       overflows};
    fill_verlet_rows(label + "fill", exec, problem, rows);
  };
  std::function<void()> const sort = [&] {
    sort_sliced_rows(
        label + "sort", exec,
        SortSlicedRows<Exec>{listed.rows, uses, static_cast<std::int32_t>(count), key_slots});
  };
  bool const sorts_meanwhile = gains_by_running_ahead(exec, count);
  if (!has_layout) fill(nullptr);
  if (slices > 0 && (!has_layout || state.flag.is_raised_by(label + "fill", exec, fill,
                                                            sorts_meanwhile ? sort : nullptr))) {
    state.least_room = lay_out_rows(exec, listed.rows, state.entry_memory, uses, scratch);
    fill(nullptr);
    sort();
  } else if (!sorts_meanwhile) {
    sort();
  }
  state.listed = listed;
  state.laid_out_slices = slices > 0 ? slices : -1;
  state.is_built = true;
  ++state.builds;
}

template <class T, class Exec>
struct FollowPoints {
  PointColumns<T> given;
  PointStoreFor<T, Exec> anchors;
  ListedPoints<T, Exec> list;
  T farthest_squared;
  int* has_strayed;

  KOKKOS_FUNCTION void operator()(Index slot) const {
    IndexedPoint<T> const anchor = anchors[static_cast<int>(slot)];
    Vector3<T> const now = held(given[anchor.index], list.metric);
    list.points[slot] = {now, anchor.index};
    bool const stays_lost = Kokkos::isnan(now.x) && Kokkos::isnan(anchor.position.x);
    if (!(list.metric.distance_squared(anchor.position, now) <= farthest_squared) && !stays_lost)
      backend::store_relaxed(has_strayed, 1);
  }
};

/// Takes the points' new positions, and says whether the list still holds every pair within the
/// radius. It fences `exec`, unless it calls meanwhile(), which may use the list in the hope that
/// it does.
template <class Exec, class T>
bool follow_points(Exec const& exec, PointColumns<T> const& points, VerletState<T, Exec>& state,
                   std::function<void()> const& meanwhile = {}) {
  if (!state.is_built || points.size() != state.index.size() ||
      points.is_planar != state.index.is_planar)
    return false;
  std::string const label = "korral::spatial::verlet_list::follow";
  return !state.flag.is_raised_by(
      label, exec,
      [&](int* has_strayed) {
        backend::for_each_index(
            label, exec, points.size(),
            FollowPoints<T, Exec>{points, state.index.problem.points, state.listed,
                                  state.skin * state.skin / 4, has_strayed});
      },
      meanwhile);
}

#define KORRAL_IMPL_BUILD_LIST(T)                                                                 \
  template void build_list(DefaultExecutionSpace const&, PointColumns<T> const&, ListPlan const&, \
                           VerletState<T, DefaultExecutionSpace>&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_BUILD_LIST(float);
extern KORRAL_IMPL_BUILD_LIST(double);

}  // namespace korral::spatial::detail
