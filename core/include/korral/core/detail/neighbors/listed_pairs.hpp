// Sums a pair function over stored lists of neighbours. Each GPU thread or SIMD lane takes one row
// and adds its terms in order, so a sum depends on no schedule, nor on entries that are out of
// reach.
#pragma once

#include <korral/core/backend/launch.hpp>
#include <korral/core/backend/memory.hpp>
#include <korral/core/backend/simd_gather.hpp>
#include <korral/core/detail/neighbors/metric.hpp>
#include <korral/core/detail/neighbors/point_store.hpp>
#include <korral/core/detail/neighbors/sliced_rows.hpp>
#include <korral/core/detail/pairs/simd_arrays.hpp>

namespace korral::detail {

/// The entries are slots. Those that pad a row name a point that is NaN.
template <class T, class Exec>
struct ListedPoints {
  Metric<T> metric;
  IndexedPoint<T>* points = nullptr;
  SlicedRows<Exec> rows;
  std::int32_t* row_slots = nullptr;  ///< Null if every slot has a row.

  KOKKOS_FORCEINLINE_FUNCTION int slot_of(int row) const {
    return row_slots == nullptr ? row : row_slots[row];
  }
};

/// A source's numbers, padded so that they load four at a time.
template <class T, std::size_t N>
struct alignas(16) SourceRecord {
  static constexpr int size = N == 0 ? 4 : (N + 3) / 4 * 4;

  T numbers[size];
};

/// pair(target, source, displacement, distance_squared) gives a `Sum`.
template <class T, class Exec, std::size_t Sources, class LoadTarget, class Pair, class Store>
struct ListedPairs {
  using Target = ResultOf<LoadTarget, Index>;
  using Source = Kokkos::Array<T, Sources>;
  using Sum = ResultOf<Pair, Target const&, Source const&, Vector3<T> const&, T const&>;
  using Rows = SlicedRows<Exec>;
  static constexpr std::size_t targets = Target::size();
  static constexpr std::size_t sums = Sum::size();

  ListedPoints<T, Exec> list;
  T reach;
  SourceRecord<T, Sources> const* sources;
  LoadTarget target;
  Pair pair;
  Store store;

  KOKKOS_FUNCTION void operator()(Index row) const {
    RowUse const use = list.rows.uses[row / Rows::slice_rows];
    if (use.wraps != 0) {
      sum_row<true>(static_cast<int>(row), static_cast<int>(use.length));
    } else {
      sum_row<false>(static_cast<int>(row), static_cast<int>(use.length));
    }
  }

  template <bool Wraps>
  KOKKOS_FORCEINLINE_FUNCTION void sum_row(int row, int length) const {
    constexpr int step = Rows::step;
    Metric<T> const metric{list.metric.periods, Wraps};
    IndexedPoint<T> const own = list.points[list.slot_of(row)];
    Target const numbers = target(Index{own.index});
    std::int32_t const* entries = list.rows.first_of(row);
    std::int32_t next[step] = {};
    auto const load_next = [&] {
      KORRAL_UNROLL(4)
      for (int k = 0; k < step; ++k, entries += Rows::slice_rows)
        next[k] = backend::load_streaming(entries);
    };
    if (length > 0) load_next();
    Sum sum{};
    KORRAL_UNROLL(1)
    for (; length > 0; length -= step) {
      std::int32_t slots[step];
      IndexedPoint<T> others[step];
      KORRAL_UNROLL(4)
      for (int k = 0; k < step; ++k) others[k] = list.points[slots[k] = next[k]];
      if (length > step) load_next();
      KORRAL_UNROLL(4)
      for (int k = 0; k < step; ++k) {
        Vector3<T> const displacement = metric.displacement(own.position, others[k].position);
        T const distance_squared = length_squared(displacement);
        if (distance_squared <= reach)
          add_to(sum, pair(numbers, source_at(slots[k]), displacement, distance_squared));
      }
    }
    store(Index{own.index}, sum);
  }

  KOKKOS_FORCEINLINE_FUNCTION Source source_at([[maybe_unused]] int slot) const {
    Source source{};
    if constexpr (Sources > 0) {
      SourceRecord<T, Sources> const record = sources[slot];
      for (std::size_t c = 0; c < Sources; ++c) source[c] = record.numbers[c];
    }
    return source;
  }
};

/// The CPU schedule: the rows from `first` on, one in each lane.
template <class Real, class Problem>
[[gnu::flatten]] void sum_rows_in_lanes(Problem const& problem, int first) {
  using T = typename Real::value_type;
  using Rows = typename Problem::Rows;
  constexpr int width = backend::lane_count<Real>();
  constexpr std::size_t sources = Problem::Source::size();
  auto const& list = problem.list;
  RowUse const use = list.rows.uses[first / Rows::slice_rows];
  Metric<T> const metric{list.metric.periods, use.wraps != 0};
  auto const positions_at =
      [records = reinterpret_cast<T const*>(list.points)](std::int32_t const* slots) {
        auto const columns = backend::gather_fours<Real>(records, 4, slots);
        return Vector3<Real>{columns[0], columns[1], columns[2]};
      };

  int const present = std::min(width, list.rows.rows - first);
  std::int32_t own[width];
  for (int k = 0; k < width; ++k) own[k] = list.slot_of(first + std::min(k, present - 1));
  Vector3<Real> const from = positions_at(own);
  auto const loaded = make_array<width>(
      [&](std::size_t k) { return problem.target(Index{list.points[own[k]].index}); });
  Kokkos::Array<Real, Problem::targets> targets{};
  if constexpr (Problem::targets > 0) {
    for (std::size_t c = 0; c < targets.size(); ++c)
      targets[c] = backend::make_lanes<Real>([&](int k) { return loaded[k][c]; });
  }

  Real const zero(T(0));
  Real const reach(problem.reach);
  auto const pair = problem.pair;
  auto sums = make_array<Problem::sums>([&](std::size_t) { return zero; });
  std::int32_t const* slots = list.rows.first_of(first);
  for (std::uint32_t k = 0; k < use.length; ++k, slots += Rows::slice_rows) {
    if (first % Rows::slice_rows == 0) backend::prefetch(slots + Rows::read_ahead);
    Vector3<Real> const displacement = metric.displacement(from, positions_at(slots));
    Real const distance_squared = length_squared(displacement);
    Kokkos::Array<Real, sources> others{};
    if constexpr (sources > 0) {
      for (std::size_t c = 0; c < sources; c += 4) {
        auto const four =
            backend::gather_fours<Real>(problem.sources->numbers + c, problem.sources->size, slots);
        for (std::size_t part = 0; part < 4 && c + part < sources; ++part)
          others[c + part] = four[part];
      }
    }
    auto const terms = pair(targets, others, displacement, distance_squared);
    auto const is_near = distance_squared <= reach;
    for (std::size_t c = 0; c < sums.size(); ++c)
      sums[c] = sums[c] + korral::select(is_near, terms[c], zero);
  }
  for (int k = 0; k < present; ++k) {
    problem.store(Index{list.points[own[k]].index}, make_array<Problem::sums>([&](std::size_t c) {
                    return backend::lane_of(sums[c], k);
                  }));
  }
}

/// `InLanes` says that the pair function takes SIMD vectors. Doesn't fence.
template <bool InLanes, class T, class Exec, std::size_t Sources, class... Functions>
void sum_listed_pairs(std::string const& label, Exec const& exec,
                      ListedPairs<T, Exec, Sources, Functions...> const& problem) {
  Index const rows = problem.list.rows.rows;
  if constexpr (InLanes && simd_width<T, Exec> > 1) {
    constexpr Index chunk = 256;
    backend::for_each_chunk(label, exec, ceil_div(rows, chunk), [=](Index c) {
      for (Index row = c * chunk; row < std::min((c + 1) * chunk, rows); row += simd_width<T, Exec>)
        sum_rows_in_lanes<backend::Lanes<T>>(problem, static_cast<int>(row));
    });
  } else {
    backend::for_each_index(label, exec, rows, problem);
  }
}

}  // namespace korral::detail
