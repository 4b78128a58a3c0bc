// Stable sorts, in place, of Views and zips of Views. The scratch is one copy of what is sorted,
// and a little more. The order is the same on every backend. Each may end with a Workspace.
//
// Under Less or Greater, numbers and Tuples of numbers are sorted by radix, with -0 equal to 0 and
// NaNs greatest. With another comparator, or for other keys, it is a merge sort. A GPU isn't
// fenced; a CPU's radix sort is.
#pragma once

#include <korral/core/detail/scans/vendor.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/detail/sorting/sort_rows.hpp>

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

/// Long Tuples take more radix passes than merging does, until there are very many.
template <class Key>
bool merges_faster(Index count) {
  return bits_for(count) < 12 + bits_in<Key> / 6;
}

template <class Exec, class Order, class Keys, class... Values>
void sort_in_order(std::string const& name, Exec const& exec, Order const& order,
                   Scratch<Exec> scratch, Keys const& keys, Values const&... values) {
  using Key = typename Keys::value_type;
  Index const count = keys.size();
  if (count <= 1) return;
  auto const table = table_of(keys, values...);
  if constexpr (!std::is_same_v<Order, BitField> && (!is_digit_order<Order> || is_tuple<Key>)) {
    if ((!is_digit_order<Order> || merges_faster<Key>(count)) &&
        vendor_merge_sort<decltype(table)::row_bytes>(name + "::merge", exec, order, scratch, keys,
                                                      values...))
      return;
  }
  auto const rows = with_spare(exec, table, count, scratch);
  sort_rows<KeyReader<Keys>>(name, exec, count, rows, order, scratch);
}

template <class Exec, class Rest, class Keys, class... Values>
void sort_sequences(std::string const& name, Exec const& exec, Rest const& rest, Keys const& keys,
                    Values const&... values) {
  using Key = typename Keys::value_type;
  (require_size(name, "values", values.size(), keys.size()), ...);
  auto order = rest.template function<0>(Less{});
  if constexpr (std::is_same_v<decltype(order), BitRange>) {
    if (order.begin < 0 || order.end < order.begin || order.end > bits_in<Key>) {
      fail(name, "bits [", order.begin, ", ", order.end, ") are not within keys of ", bits_in<Key>,
           " bits");
    }
    sort_in_order(name, exec, BitField{order.begin, order.end}, rest.scratch(), keys, values...);
  } else {
    sort_in_order(name, exec, order_for<Key>(order), rest.scratch(), keys, values...);
  }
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
