// Lists the occupied cells, when nothing else is wanted: with a bit for each cell of a small grid,
// and otherwise by a sort of the keys.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/detail/support/bitmap.hpp>
#include <korral/points/detail/cell_keys.hpp>
#include <korral/points/detail/job.hpp>

namespace korral::points::detail {

/// The eight words of each run of 256 keys lie in eight planes. A surface then sets bits in
/// neighbouring words of few planes, which stay in cache, and not in one word of every line.
struct CellBitmap {
  static constexpr int planes = 8;
  static constexpr int run_keys = planes * Bitmap::word_bits;

  Bitmap::Word* words;
  Index runs;

  KOKKOS_FORCEINLINE_FUNCTION void add(Index key) const {
    Bitmap::Word* const word = words + (key >> 5 & (planes - 1)) * runs + (key >> 8);
    if ((backend::load_cached(word) & Bitmap::bit(key)) == 0)
      Kokkos::atomic_or(word, Bitmap::bit(key));
  }

  /// How many keys of a run are set.
  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index run) const {
    int count = 0;
    for (int p = 0; p < planes; ++p)
      count += Kokkos::Experimental::popcount_builtin(words[p * runs + run]);
    return count;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_key(Index run, Visit const& visit) const {
    for (int p = 0; p < planes; ++p) {
      for_each_bit(words[p * runs + run],
                   [&](int bit) { visit(run * run_keys + p * Bitmap::word_bits + bit); });
    }
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Index cells_by_bitmap(Exec const& exec, KeyedCloud<T> const& cloud,
                                           DecimateJob<T> const& job, Scratch<Exec> scratch) {
  std::string const name = decimate_name;
  Index const runs = ceil_div(static_cast<Index>(cloud.packing.end), CellBitmap::run_keys);
  CellBitmap const bitmap{scratch.template take<Bitmap::Word>(exec, CellBitmap::planes * runs),
                          runs};
  backend::for_each_index(
      name + "::clear", exec, runs, KOKKOS_LAMBDA(Index run) {
        for (int p = 0; p < CellBitmap::planes; ++p) bitmap.words[p * runs + run] = 0;
      });
  backend::for_each_index(
      name + "::mark", exec, cloud.points.size(), KOKKOS_LAMBDA(Index i) {
        std::uint64_t const key = cloud.key({backend::load_streaming(&cloud.points.x[i]),
                                             backend::load_streaming(&cloud.points.y[i]),
                                             backend::load_streaming(&cloud.points.z[i])});
        if (key != cloud.packing.end) bitmap.add(static_cast<Index>(key));
      });
  Index const rows = korral::transform_reduce(name + "::count", exec, 0, runs, bitmap, scratch);
  CellWriter<T> const write(cloud.grid, job.outputs(rows));
  CellPacking const packing = cloud.packing;
  scan_indices<Index>(
      name + "::cells", exec, runs, bitmap, Plus{},
      KOKKOS_LAMBDA(Index run, Index before, Index through) {
        if (through == before) return;
        bitmap.for_each_key(run, [&](Index key) { write(before++, packing.unpack(key)); });
      },
      scratch);
  return rows;
}

template <class Key, class Exec, class T>
KORRAL_HOLDS_LAMBDAS Index cells_by_sort(Exec const& exec, KeyedCloud<T> const& cloud,
                                         DecimateJob<T> const& job, Scratch<Exec> scratch) {
  std::string const name = decimate_name;
  Index const count = cloud.points.size();
  auto keys = take_double_buffer<Key>(exec, count, scratch);
  backend::for_each_index(
      name + "::keys", exec, count,
      KOKKOS_LAMBDA(Index i) { keys.current[i] = static_cast<Key>(cloud.key(cloud.points[i])); });
  radix_sort(name + "::sort", exec, count, {0, cloud.key_bits()}, scratch, keys);
  Index const rows = select_indices(
      name + "::distinct", exec, cloud.bounds.kept,
      KOKKOS_LAMBDA(Index k) { return k == 0 || keys.current[k] != keys.current[k - 1]; },
      KOKKOS_LAMBDA(Index k, Index row) { keys.spare[row] = keys.current[k]; }, scratch);
  CellWriter<T> const write(cloud.grid, job.outputs(rows));
  CellPacking const packing = cloud.packing;
  backend::for_each_index(
      name + "::cells", exec, rows,
      KOKKOS_LAMBDA(Index row) { write(row, packing.unpack(keys.spare[row])); });
  return rows;
}

/// Writes the cells or their centres, and returns how many there are. The cloud must have keys.
template <class Exec, class T>
Index write_distinct_cells(Exec const& exec, KeyedCloud<T> const& cloud, DecimateJob<T> const& job,
                           Scratch<Exec> scratch) {
  constexpr std::uint64_t most_bits_a_point = 64;
  if (cloud.packing.end / most_bits_a_point <= static_cast<std::uint64_t>(cloud.points.size()))
    return cells_by_bitmap(exec, cloud, job, scratch);
  return cloud.key_bits() <= 32 ? cells_by_sort<std::uint32_t>(exec, cloud, job, scratch)
                                : cells_by_sort<std::uint64_t>(exec, cloud, job, scratch);
}

}  // namespace korral::points::detail
