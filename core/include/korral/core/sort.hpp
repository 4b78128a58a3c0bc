// Stable sorts, in place, of Views and zips of Views. The scratch is one copy of what is sorted,
// and a little more. The order is the same on every backend. Each may end with a Workspace.
//
// Numbers and Tuples of numbers are sorted by radix: ascending, with -0 equal to 0 and NaNs last.
// With a comparator, or for other keys, it is a merge sort. A GPU isn't fenced; a CPU's radix sort
// is.
#pragma once

#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/detail/sorting/merge_sort.hpp>
#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/core/sequences.hpp>

namespace korral {

/// Sorts by bits [begin, end) of the keys alone, which takes time in proportion to their number.
/// Bit 0 is the lowest of a Tuple's last member. For signed and floating-point keys, the bits are
/// those of an unsigned integer that has the same order.
struct BitRange {
  int begin;
  int end;
};

namespace detail {

template <class Sequence>
inline constexpr bool is_stored = false;
template <class View>
inline constexpr bool is_stored<ViewSequence<View>> = !std::is_const_v<typename View::value_type>;
template <class... Views>
inline constexpr bool is_stored<Zip<ViewSequence<Views>...>> =
    (is_stored<ViewSequence<Views>> && ...);

template <class Key>
inline constexpr bool has_digits = std::is_arithmetic_v<Key> && sizeof(Key) <= 8;
template <class... Keys>
inline constexpr bool has_digits<Tuple<Keys...>> =
    ((std::is_arithmetic_v<Keys> && sizeof(Keys) <= 8) && ...);

template <class T>
struct IsStored {
  static constexpr bool value = is_stored<SequenceOf<T>>;
  static_assert(value,
                "korral::sort: only writable Views, and zips of them, can be sorted in place");
};

template <class Key>
struct HasDigits {
  static constexpr bool value = has_digits<Key>;
  static_assert(value, "korral::sort: a BitRange needs keys that are numbers or Tuples of numbers");
};

template <class Order, class Key>
using Orders = std::conditional_t<std::is_same_v<Order, BitRange>, HasDigits<Key>,
                                  IsComparator<Order, Key const&>>;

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

template <class Column, class Exec>
Column spare_column(Exec const& exec, Index count, Scratch<Exec>& scratch) {
  auto* const buffer = scratch.template take<CellOf<Column>>(exec, count);
  if constexpr (std::is_pointer_v<Column>) {
    return buffer;
  } else {
    return {buffer, count, 1};
  }
}

/// Reads the key from a table's first columns.
template <class Key, class Columns>
struct ReadKey;
template <class Key, std::size_t... C>
struct ReadKey<Key, std::index_sequence<C...>> {
  template <class Rows>
  KOKKOS_FORCEINLINE_FUNCTION Key operator()(Rows const& rows, Index i) const {
    return Key(rows.template cell<C>(i)...);
  }
};

/// A stable sort by each of the first `KeyColumns`, from the last, leaves them in order together.
template <std::size_t KeyColumns, class Exec, class Rows>
void sort_by_digits(std::string const& name, Exec const& exec, Index count, Buffers<Rows>& rows,
                    BitRange range, Scratch<Exec>& scratch) {
  constexpr int bits = 8 * sizeof(KeyOfColumn<KeyColumns - 1, Rows>);
  radix_sort_rows<KeyColumns - 1>(name + "::radix", exec, count, rows,
                                  {std::max(range.begin, 0), std::min(range.end, bits)}, scratch);
  if constexpr (KeyColumns > 1) {
    sort_by_digits<KeyColumns - 1>(name, exec, count, rows, {range.begin - bits, range.end - bits},
                                   scratch);
  }
}

template <class Key, std::size_t... C, class Exec, class Rest, class... Columns>
void sort_columns(std::string const& name, Exec const& exec, Index count,
                  std::index_sequence<C...> key_columns, Rest const& rest,
                  Columns const&... columns) {
  using Rows = Table<Columns...>;
  constexpr int key_bits = ((8 * sizeof(KeyOfColumn<C, Rows>)) + ...);
  auto order = rest.template function<0>(Less{});
  using Order = decltype(order);
  BitRange range{0, key_bits};
  if constexpr (std::is_same_v<Order, BitRange>) {
    range = order;
    if (range.begin < 0 || range.end < range.begin || range.end > key_bits) {
      fail(name, "bits [", range.begin, ", ", range.end, ") are not within keys of ", key_bits,
           " bits");
    }
  }
  if (count <= 1) return;

  auto scratch = rest.scratch();
  Rows const given{{columns...}};
  Buffers<Rows> rows{given, {{spare_column<Columns>(exec, count, scratch)...}}};
  if constexpr (has_digits<Key> &&
                (std::is_same_v<Order, Less> || std::is_same_v<Order, BitRange>)) {
    sort_by_digits<sizeof...(C)>(name, exec, count, rows, range, scratch);
  } else {
    merge_sort(name + "::merge", exec, count, rows, ReadKey<Key, decltype(key_columns)>{}, order);
  }
  if (&rows.current.template cell<0>(0) != &given.template cell<0>(0)) {
    backend::for_each_index(name + "::return", exec, count, CopyRows<Rows>{rows.current, given});
  }
}

template <class Exec, class Rest, class Keys, class... Values>
void sort_sequences(std::string const& name, Exec const& exec, Rest const& rest, Keys const& keys,
                    Values const&... values) {
  (require_size(name, "values", values.size(), keys.size()), ...);
  std::apply(
      [&](auto const&... columns) {
        sort_columns<typename Keys::value_type>(
            name, exec, keys.size(),
            std::make_index_sequence<std::tuple_size_v<decltype(columns_of(keys))>>{}, rest,
            columns...);
      },
      std::tuple_cat(columns_of(keys), columns_of(values)...));
}

}  // namespace detail

/// sort(exec, keys[, less or BitRange])
template <class Exec, class Keys, class... Rest>
void sort(Exec const& exec, Keys const& keys, Rest&&... rest) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>, detail::InputSequence<Exec, Keys>,
                    detail::IsStored<Keys>, detail::EndsWithoutResult<Exec, 1, Rest...>,
                    detail::Orders<detail::FunctionAt<0, Less, Rest...>, detail::ValueOf<Keys>>>) {
    detail::sort_sequences("korral::core::sort", exec, detail::trailing<Exec, 1>(rest...),
                           detail::reachable<Exec>(keys));
  }
}

/// sort_by_key(exec, keys, values[, less or BitRange]): each value moves with its key.
template <class Exec, class Keys, class Values, class... Rest>
void sort_by_key(Exec const& exec, Keys const& keys, Values const& values, Rest&&... rest) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>, detail::InputSequence<Exec, Keys>,
                    detail::InputSequence<Exec, Values>, detail::IsStored<Keys>,
                    detail::IsStored<Values>, detail::EndsWithoutResult<Exec, 1, Rest...>,
                    detail::Orders<detail::FunctionAt<0, Less, Rest...>, detail::ValueOf<Keys>>>) {
    detail::sort_sequences("korral::core::sort_by_key", exec, detail::trailing<Exec, 1>(rest...),
                           detail::reachable<Exec>(keys), detail::reachable<Exec>(values));
  }
}

KORRAL_IMPL_USAGE(sort, "sort(exec, keys[, less])");
KORRAL_IMPL_USAGE(sort_by_key, "sort_by_key(exec, keys, values[, less])");

}  // namespace korral
