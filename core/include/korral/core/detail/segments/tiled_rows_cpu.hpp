// Sums a table's entries over each row of a sparse matrix, for a CPU that does so many times with a
// table too large for its cache. The entries are first copied into tiles of the matrix, as
// 16-bit numbers, so that what a tile reads and what it adds to both stay in the cache.
// A long row's are kept in threes, since each add to a sum would wait for the one before.
// Zhang, Kiriansky, Mendis, Amarasinghe and Zaharia, "Making caches work for graph analytics",
// 2017.
#pragma once

#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <korral/core/detail/scans/reduce.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/core/functional.hpp>

namespace korral::detail {

template <class Offset, class Column>
struct SparseRows {
  Index rows;
  Index columns;
  Index entries;
  Offset const* offsets;
  Column const* column_of;
};

template <class Exec>
class TiledRows {
  static constexpr Index tile_rows = 1 << 14;
  static constexpr int column_bits = 14;
  static constexpr Index tile_columns = Index{1} << column_bits;

 public:
  /// Nothing, unless this is a CPU and the rows' columns are many and scattered. It takes 4 bytes
  /// for each entry.
  template <class Offset, class Column>
  static std::optional<TiledRows> if_worthwhile(std::string const& label, Exec const& exec,
                                                SparseRows<Offset, Column> const& matrix,
                                                Scratch<Exec>& scratch) {
    if constexpr (!backend::uses_teams<Exec>) {
      constexpr Index least_entries_per_tile = 512;
      Index const tiles = ceil_div(matrix.rows, tile_rows) * ceil_div(matrix.columns, tile_columns);
      if (matrix.columns >= 16 * tile_columns &&
          matrix.entries >= least_entries_per_tile * tiles + 1) {
        exec.fence(label);
        if (is_scattered(matrix)) return TiledRows(label, exec, matrix, scratch);
      }
    }
    return {};
  }

  /// Calls store(row, sum) for each row, and writes the total of what that returns to
  /// `*store.total`.
  template <class T, class Store>
  void sum(std::string const& label, Exec const& exec, T const* table, Store const& store,
           Scratch<Exec> scratch) const {
    if constexpr (!backend::uses_teams<Exec>) {
      using Total = decltype(store(0, T{}));
      auto* const totals = scratch.template take<Total>(exec, bands_);
      backend::for_each_chunk(label, exec, bands_, [=, *this](Index band) {
        totals[band] = sum_band(band, table, store);
      });
      reduce_indices(label + "::tally", exec, bands_, Total{}, Plus{}, ReadArray<Total>{totals},
                     store.total, scratch);
    }
  }

 private:
  /// Whether rows mostly name columns far from their own, as a mesh's don't.
  template <class Matrix>
  static bool is_scattered(Matrix const& matrix) {
    constexpr int samples = 256;
    int far = 0;
    for (int k = 0; k < samples; ++k) {
      auto const entry = static_cast<Index>(RandomStream(0, k).bits() % matrix.entries);
      Index const row = partition_point(Index{0}, matrix.rows, [&](Index r) {
        return static_cast<Index>(matrix.offsets[r + 1]) <= entry;
      });
      far += std::abs(static_cast<Index>(matrix.column_of[entry]) - row) > 4 * tile_columns ? 1 : 0;
    }
    return 2 * far > samples;
  }

  /// A band is a row of tiles. It has fewer rows where they are long, so that threads share evenly.
  template <class Matrix>
  TiledRows(std::string const& label, Exec const& exec, Matrix const& matrix,
            Scratch<Exec>& scratch)
      : columns_(matrix.columns), tiles_per_band_(ceil_div(matrix.columns, tile_columns)) {
    auto const begin = [=](Index row) { return static_cast<Index>(matrix.offsets[row]); };
    Index const most_entries = matrix.entries / (4 * exec.concurrency());
    std::vector<Index> cuts{0};
    while (cuts.back() < matrix.rows) {
      Index const first = cuts.back();
      cuts.push_back(
          partition_point(first + 1, std::min(first + tile_rows, matrix.rows),
                          [&](Index row) { return begin(row) - begin(first) < most_entries; }));
    }
    bands_ = std::ssize(cuts) - 1;
    first_rows_ = scratch.template take<Index>(exec, bands_ + 1);
    std::ranges::copy(cuts, first_rows_);
    starts_ = scratch.template take<Index>(exec, bands_ * (2 * tiles_per_band_ + 1));
    words_ = scratch.template take<std::uint16_t>(exec, 2 * matrix.entries);
    backend::for_each_chunk(label + "::tile", exec, bands_,
                            [=, *this](Index band) { copy_band(matrix, band); });
  }

  /// Calls visit(size, row, entry) for each three entries that stay together, and each other one.
  template <class Matrix, class Visit>
  void for_each_group(Matrix const matrix, Index band, Visit const& visit) const {
    auto const* const column = matrix.column_of;
    for (Index row = first_rows_[band], last = first_rows_[band + 1]; row < last; ++row) {
      auto e = static_cast<Index>(matrix.offsets[row]);
      auto const end = static_cast<Index>(matrix.offsets[row + 1]);
      for (bool const is_long = end - e >= tiles_per_band_; is_long && e + 3 <= end;) {
        if (((column[e] ^ column[e + 1]) | (column[e] ^ column[e + 2])) >> column_bits == 0) {
          visit(std::integral_constant<int, 3>{}, row, std::exchange(e, e + 3));
        } else {
          visit(std::integral_constant<int, 1>{}, row, e++);
        }
      }
      for (; e < end; ++e) visit(std::integral_constant<int, 1>{}, row, e);
    }
  }

  /// A tile has a list of threes and then one of single entries. Each is a row and its columns.
  template <class Matrix>
  void copy_band(Matrix const matrix, Index band) const {
    Index const first = first_rows_[band];
    Index* const starts = starts_ + band * (2 * tiles_per_band_ + 1);
    Index* const next = starts + 1;
    auto const list_of = [&](int size, Index e) {
      return 2 * static_cast<Index>(matrix.column_of[e] >> column_bits) + (size == 1 ? 1 : 0);
    };
    std::fill_n(next, 2 * tiles_per_band_, 0);
    for_each_group(matrix, band,
                   [&](auto size, Index /*row*/, Index e) { next[list_of(size, e)] += size + 1; });
    starts[0] = 2 * static_cast<Index>(matrix.offsets[first]);
    std::exclusive_scan(next, next + 2 * tiles_per_band_, next, starts[0]);
    for_each_group(matrix, band, [&, words = words_](auto size, Index row, Index e) {
      Index& place = next[list_of(size, e)];
      std::uint16_t* const group = words + std::exchange(place, place + size + 1);
      group[0] = static_cast<std::uint16_t>(row - first);
      for (int k = 0; k < size; ++k)
        group[k + 1] = static_cast<std::uint16_t>(matrix.column_of[e + k] & (tile_columns - 1));
      backend::prefetch(group + 32);
    });
  }

  /// In double, since a hub's sum has very many terms.
  template <class T, class Store>
  auto sum_band(Index band, T const* table, Store const store) const {
    Index const first = first_rows_[band];
    Index const rows = first_rows_[band + 1] - first;
    double sums[tile_rows];
    std::fill_n(sums, rows, 0.0);
    Index const* starts = starts_ + band * (2 * tiles_per_band_ + 1);
    for (Index column = 0; column < columns_; column += tile_columns, starts += 2) {
      T const* const values = table + column;
      std::uint16_t const* group = words_ + starts[0];
      for (auto const* const end = words_ + starts[1]; group != end; group += 4)
        sums[group[0]] += values[group[1]] + values[group[2]] + values[group[3]];
      // Meanwhile the next tile's part of the table comes in, a cache line for every four entries.
      auto const* const end = words_ + starts[2];
      Index const next_end = std::min(2 * tile_columns, columns_ - column);
      for (Index ahead = tile_columns; ahead < next_end && end - group >= 8;
           ahead += 64 / sizeof(T)) {
        backend::prefetch(values + ahead);
        for (int k = 0; k < 4; ++k, group += 2) sums[group[0]] += values[group[1]];
      }
      for (; group != end; group += 2) sums[group[0]] += values[group[1]];
    }
    decltype(store(0, T{})) total{};
    for (Index row = 0; row < rows; ++row)
      total = total + store(first + row, static_cast<T>(sums[row]));
    return total;
  }

  Index columns_;
  Index tiles_per_band_;
  Index bands_ = 0;
  Index* first_rows_ = nullptr;
  Index* starts_ = nullptr;
  std::uint16_t* words_ = nullptr;
};

}  // namespace korral::detail
