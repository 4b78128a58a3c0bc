// Sorts each row of a SlicedRows. A sorting network makes the same comparisons for any keys, so a
// CPU sorts a slice's rows in SIMD lanes, and a GPU thread sorts its row in registers.
// Batcher's merge exchange: Knuth, "The art of computer programming", volume 3, algorithm 5.2.2M.
#pragma once

#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/neighbors/sliced_rows.hpp>

namespace korral::detail {

/// One round of the network for `count` items. It orders the items i and i + distance for each i
/// with (i & bit) == value.
struct ExchangeRound {
  int top;
  int bit;
  int span;
  int distance;
  int value;

  KOKKOS_FUNCTION static constexpr ExchangeRound first(int count) {
    int half = 1;
    while (half < count - half) half *= 2;
    return {half, half, half, half, 0};
  }

  /// After the last, `bit` is 0.
  KOKKOS_FUNCTION constexpr ExchangeRound next() const {
    if (span != bit) return {top, bit, span / 2, span - bit, bit};
    return {top, bit / 2, top, bit / 2, 0};
  }
};

template <class Order>
KOKKOS_FORCEINLINE_FUNCTION void for_each_exchange(int count, Order const& order) {
  for (auto round = ExchangeRound::first(count); round.bit > 0; round = round.next()) {
    for (int i = round.value; i < count - round.distance;
         i = ((i + 1 + round.value) & round.bit) != 0 ? i + 1 + round.bit : i + 1)
      order(i, i + round.distance);
  }
}

KOKKOS_FUNCTION constexpr ExchangeRound exchange_round(int count, int number) {
  auto round = ExchangeRound::first(count);
  for (; number > 0; --number) round = round.next();
  return round;
}

template <int Count, int Number = 0>
KOKKOS_FORCEINLINE_FUNCTION void sort_in_registers(std::int32_t (&keys)[Count]) {
  constexpr ExchangeRound round = exchange_round(Count, Number);
  if constexpr (round.bit > 0) {
    KORRAL_UNROLL(128)
    for (int i = 0; i < Count - round.distance; ++i) {
      if ((i & round.bit) != round.value) continue;
      std::int32_t const a = keys[i];
      std::int32_t const b = keys[i + round.distance];
      keys[i] = a < b ? a : b;
      keys[i + round.distance] = a < b ? b : a;
    }
    sort_in_registers<Count, Number + 1>(keys);
  }
}

template <class Exec>
struct SortSlicedRows {
  static constexpr int stride = SlicedRows<Exec>::slice_rows;

  SlicedRows<Exec> rows;
  RowUse const* of_rows;
  std::int32_t padding;        ///< A key above all others.
  std::int32_t const* values;  ///< What takes each key's place in the end.

  KOKKOS_FUNCTION void operator()(Index i) const {
    if constexpr (backend::uses_teams<Exec>) {
      sort_row(static_cast<int>(i));
    } else {
      sort_slice(i);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int filled(Index row) const {
    return row < rows.rows ? static_cast<int>(of_rows[row].length) : 0;
  }

  KOKKOS_FUNCTION void sort_slice(Index slice) const {
    rows.uses[slice] = rows.use_of_slice(slice, of_rows);
    Index const length = rows.uses[slice].length;
    std::int32_t* const first = rows.entries + rows.starts[slice];
    for (int lane = 0; lane < stride; ++lane) {
      for (Index k = filled(slice * stride + lane); k < length; ++k)
        first[k * stride + lane] = padding;
    }
    for_each_exchange(static_cast<int>(length), [first](Index low, Index high) {
      std::int32_t* __restrict const a = first + low * stride;
      std::int32_t* __restrict const b = first + high * stride;
      order_lanes(a, b);
    });
    for (Index k = 0; k < length * stride; ++k) first[k] = values[first[k]];
  }

  KOKKOS_FORCEINLINE_FUNCTION static void order_lanes(std::int32_t* a, std::int32_t* b) {
    std::int32_t least[stride];
    std::int32_t most[stride];
    for (int lane = 0; lane < stride; ++lane) {
      least[lane] = a[lane] < b[lane] ? a[lane] : b[lane];
      most[lane] = a[lane] < b[lane] ? b[lane] : a[lane];
    }
    for (int lane = 0; lane < stride; ++lane) a[lane] = least[lane];
    for (int lane = 0; lane < stride; ++lane) b[lane] = most[lane];
  }

  /// A row too long for the registers is cut into blocks, which the network takes for its items.
  KOKKOS_FORCEINLINE_FUNCTION void sort_row(int row) const {
    constexpr int block = 48;
    RowUse const use = rows.use_of_slice(row / stride, of_rows);
    if (row % stride == 0) rows.uses[row / stride] = use;
    auto const length = static_cast<int>(use.length);
    if (length > rows.room_of(row)) return;  // The caller will fill and sort it again.
    std::int32_t* const first = rows.first_of(row);
    int const own = filled(row);
    bool const fits = length <= 2 * block;
    for_each_exchange(fits ? 2 : (length + block - 1) / block, [&](int low, int high) {
      auto const place = [&](int k) {
        return k < block ? low * block + k : (high - 1) * block + k;
      };
      std::int32_t keys[2 * block];
      KORRAL_UNROLL(128)
      for (int k = 0; k < 2 * block; ++k)
        keys[k] = place(k) < own ? first[Index{place(k)} * stride] : padding;
      sort_in_registers(keys);
      if (fits) {
        KORRAL_UNROLL(128)
        for (std::int32_t& key : keys) key = values[key];
      }
      KORRAL_UNROLL(128)
      for (int k = 0; k < 2 * block; ++k) {
        if (place(k) < length) first[Index{place(k)} * stride] = keys[k];
      }
    });
    for (Index k = 0; !fits && k < length; ++k)
      first[k * stride] = values[k < own ? first[k * stride] : padding];
  }
};

/// Sorts and pads each row of keys, replaces each key by its value, and fills in `rows.uses`.
template <class Exec>
void sort_sliced_rows(std::string const& label, Exec const& exec,
                      SortSlicedRows<Exec> const& sort) {
  Index const slices = sort.rows.slices();
  backend::for_each_index(label, exec, backend::uses_teams<Exec> ? slices * sort.stride : slices,
                          sort);
}

}  // namespace korral::detail
