// Sorts a table whose first columns hold the key: by radix where the order is that of the keys'
// digits, and otherwise by merging.
#pragma once

#include <korral/core/detail/sorting/merge_sort.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/sequences.hpp>

namespace korral::detail {

template <class Key>
inline constexpr bool has_digits = std::is_arithmetic_v<Key> && sizeof(Key) <= 8;
template <class... Keys>
inline constexpr bool has_digits<Tuple<Keys...>> =
    ((std::is_arithmetic_v<Keys> && sizeof(Keys) <= 8) && ...);

template <class Key>
inline constexpr int bits_in = 8 * sizeof(Key);
template <class... Keys>
inline constexpr int bits_in<Tuple<Keys...>> = (bits_in<Keys> + ...);

template <class View>
auto columns_of(ViewSequence<View> const& sequence) {
  if constexpr (ViewSequence<View>::contiguous) {
    return std::tuple(sequence.view.data());
  } else {
    return std::tuple(Strided<typename View::value_type>{
        sequence.view.data(), sequence.size(), static_cast<Index>(sequence.view.stride(0))});
  }
}

template <class... Parts>
auto columns_of(Zip<Parts...> const& zipped) {
  return zipped.with_parts([](auto const&... part) { return std::tuple_cat(columns_of(part)...); });
}

/// The arrays of Views and zips of Views, side by side.
template <class... Sequences>
auto table_of(Sequences const&... sequences) {
  return std::apply(
      []<class... Columns>(Columns const&... all) { return Table<Columns...>{{all...}}; },
      std::tuple_cat(columns_of(sequences)...));
}

template <class Column, class Exec>
Column spare_column(Exec const& exec, Index count, Scratch<Exec>& scratch) {
  auto* const buffer = scratch.template take<CellOf<Column>>(exec, count);
  if constexpr (std::is_pointer_v<Column>) {
    return buffer;
  } else {
    return {buffer, count, 1};
  }
}

template <class Exec, class... Columns>
Buffers<Table<Columns...>> with_spare(Exec const& exec, Table<Columns...> const& rows, Index count,
                                      Scratch<Exec>& scratch) {
  return {rows, {{spare_column<Columns>(exec, count, scratch)...}}};
}

/// Brings the rows back to `home` if a sort left them in the spare arrays.
template <class Exec, class Rows>
void return_rows(std::string const& name, Exec const& exec, Index count, Rows const& sorted,
                 Rows const& home) {
  if (&sorted.template cell<0>(0) != &home.template cell<0>(0))
    backend::for_each_index(name + "::return", exec, count, CopyRows<Rows>{sorted, home});
}

/// Reads the key from a table's first columns.
template <class Key, class Columns>
struct ReadKey;
template <class Key, std::size_t... C>
struct ReadKey<Key, std::index_sequence<C...>> {
  static constexpr std::size_t columns = sizeof...(C);

  template <class Rows>
  KOKKOS_FORCEINLINE_FUNCTION Key operator()(Rows const& rows, Index i) const {
    return Key(rows.template cell<C>(i)...);
  }
};

template <class Keys>
using KeyReader =
    ReadKey<typename Keys::value_type, typename decltype(table_of(std::declval<Keys>()))::All>;

/// The order in which a radix sort leaves numbers and Tuples of them, as a comparator.
template <bool Descending>
struct DigitOrder {
  static constexpr bool descending = Descending;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return Descending ? precedes<0>(b, a) : precedes<0>(a, b);
  }

  template <std::size_t I, class Key>
  KOKKOS_FORCEINLINE_FUNCTION static bool precedes(Key const& a, Key const& b) {
    if constexpr (std::is_floating_point_v<Key>) {
      return a < b || (!(a >= b) && ordered_bits(a) < ordered_bits(b));
    } else if constexpr (!is_tuple<Key>) {
      return a < b;
    } else if constexpr (I + 1 == Key::size) {
      return precedes<0>(korral::get<I>(a), korral::get<I>(b));
    } else {
      auto const x = korral::get<I>(a);
      auto const y = korral::get<I>(b);
      if (x < y || y < x) return x < y;
      if (x != y && ordered_bits(x) != ordered_bits(y)) return ordered_bits(x) < ordered_bits(y);
      return precedes<I + 1>(a, b);
    }
  }
};

template <class Order>
inline constexpr bool is_digit_order = false;
template <bool Descending>
inline constexpr bool is_digit_order<DigitOrder<Descending>> = true;

/// Less and Greater on keys that have digits become a DigitOrder.
template <class Key, class Compare>
auto order_for([[maybe_unused]] Compare const& less) {
  if constexpr (has_digits<Key> &&
                (std::is_same_v<Compare, Less> || std::is_same_v<Compare, Greater>)) {
    return DigitOrder<std::is_same_v<Compare, Greater>>{};
  } else {
    return less;
  }
}

/// A stable sort by each of the first `KeyColumns`, from the last, leaves them in order together.
template <std::size_t KeyColumns, class Exec, class Rows>
void sort_by_digits(std::string const& name, Exec const& exec, Index count, Buffers<Rows>& rows,
                    BitField range, Scratch<Exec>& scratch) {
  constexpr int bits = bits_in<KeyOfColumn<KeyColumns - 1, Rows>>;
  radix_sort_rows<KeyColumns - 1>(name + "::radix", exec, count, rows,
                                  range.part(std::max(range.begin, 0), std::min(range.end, bits)),
                                  scratch);
  if constexpr (KeyColumns > 1) {
    sort_by_digits<KeyColumns - 1>(name, exec, count, rows,
                                   range.part(range.begin - bits, range.end - bits), scratch);
  }
}

/// `order` is a comparator or a BitField. The result is in `rows.current`, where the rows were.
template <class Reader, class Exec, class Rows, class Order>
void sort_rows(std::string const& name, Exec const& exec, Index count, Buffers<Rows> rows,
               Order const& order, Scratch<Exec> scratch) {
  Rows const home = rows.current;
  if constexpr (std::is_same_v<Order, BitField>) {
    sort_by_digits<Reader::columns>(name, exec, count, rows, order, scratch);
  } else if constexpr (is_digit_order<Order>) {
    constexpr int bits = bits_in<decltype(Reader{}(home, 0))>;
    sort_by_digits<Reader::columns>(name, exec, count, rows, {0, bits, Order::descending}, scratch);
  } else {
    merge_sort(name + "::merge", exec, count, rows, Reader{}, order);
  }
  return_rows(name, exec, count, rows.current, home);
}

}  // namespace korral::detail
