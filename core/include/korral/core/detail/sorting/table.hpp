// A structure of arrays whose rows the sorts move together. The caller's arrays and their spare
// copies have one type, so a sort can pass the rows back and forth between them.
#pragma once

#include <korral/core/backend/launch.hpp>
#include <korral/core/backend/memory.hpp>
#include <korral/core/detail/support/strided.hpp>
#include <korral/core/tuple.hpp>

namespace korral::detail {

template <class Column>
using CellOf = std::remove_reference_t<decltype(std::declval<Column const&>()[0])>;

template <class T>
T* advanced(T* column, Index rows) {
  return column + rows;
}
template <class T>
Strided<T> advanced(Strided<T> const& column, Index rows) {
  return {column.data + rows * column.stride, column.size - rows, column.stride};
}

/// A column is a pointer, or a Strided.
template <class... Columns>
struct Table {
  using All = std::index_sequence_for<Columns...>;

  static constexpr std::size_t width = sizeof...(Columns);
  static constexpr Index row_bytes = (sizeof(CellOf<Columns>) + ...);
  static constexpr std::size_t widest_cell = std::max({sizeof(CellOf<Columns>)...});

  Tuple<Columns...> columns;

  template <std::size_t C>
  KOKKOS_FORCEINLINE_FUNCTION auto& cell(Index row) const {
    return korral::get<C>(columns)[row];
  }

  /// Copies row `i` of `from` to row `to`.
  KOKKOS_FORCEINLINE_FUNCTION void put(Index to, Table const& from, Index i) const {
    put(to, from, i, All{});
  }

  template <std::size_t... C>
  KOKKOS_FORCEINLINE_FUNCTION void put(Index to, Table const& from, Index i,
                                       std::index_sequence<C...> /*all*/) const {
    Tuple<CellOf<Columns>...> const row(from.template cell<C>(i)...);
    ((cell<C>(to) = korral::get<C>(row)), ...);
  }

  /// Starts fetching the cache lines that come after those of `row`.
  void prefetch_after(Index row) const {
    [&]<std::size_t... C>(std::index_sequence<C...>) {
      (backend::prefetch(reinterpret_cast<char const*>(&cell<C>(row)) + 64), ...);
    }(All{});
  }

  Table operator+(Index rows) const {
    return [&]<std::size_t... C>(std::index_sequence<C...>) {
      return Table{{advanced(korral::get<C>(columns), rows)...}};
    }(All{});
  }
};

template <class Rows>
struct CopyRows {
  Rows from;
  Rows to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i) const { to.put(i, from, i); }
};

}  // namespace korral::detail
