// The double buffers of the radix sorts, and the mapping of numbers to bits that order alike.
#pragma once

#include <type_traits>
#include <utility>

#include <korral/core/detail/sorting/table.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

/// An array, or a table, and a spare one as large. A sort may leave its result in either, and swaps
/// them to match.
template <class T>
struct Buffers {
  T current{};
  T spare{};

  void flip() { std::swap(current, spare); }
};

template <class T>
using DoubleBuffer = Buffers<T*>;

/// The value type of a sort of keys alone.
struct NoValue {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<Value, NoValue>;

template <class Value>
KOKKOS_FORCEINLINE_FUNCTION void copy_value([[maybe_unused]] Value* to, [[maybe_unused]] Index i,
                                            [[maybe_unused]] Value const* from,
                                            [[maybe_unused]] Index j) {
  if constexpr (has_values<Value>) to[i] = from[j];
}

template <std::size_t C, class Rows>
using KeyOfColumn = std::remove_reference_t<decltype(std::declval<Rows>().template cell<C>(0))>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

/// An unsigned integer that orders as the number does. Both zeros are one, and NaNs come last.
template <class Key>
KOKKOS_FORCEINLINE_FUNCTION BitsOf<Key> ordered_bits(Key key) {
  using Bits = BitsOf<Key>;
  constexpr Bits sign = Bits{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_floating_point_v<Key>) {
    // Negative NaNs would come first; subtracting their number wraps them round to the end.
    constexpr Bits negative_nans = (Bits{1} << (sizeof(Key) == 4 ? 23 : 52)) - 1;
    auto const bits = Kokkos::bit_cast<Bits>(key);
    return (bits > sign ? ~bits : bits | sign) - negative_nans;
  } else if constexpr (std::is_signed_v<Key>) {
    return static_cast<std::make_unsigned_t<Key>>(key) ^ sign;
  } else {
    return key;
  }
}

/// Bits [begin, end) of a key's `ordered_bits`, which are inverted for a descending sort.
struct BitField {
  int begin;
  int end;
  bool descending = false;

  KOKKOS_FUNCTION constexpr int width() const { return end - begin; }

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION BitsOf<Key> of(Key key) const {
    using Bits = BitsOf<Key>;
    return (ordered_bits(key) ^ (descending ? ~Bits{0} : 0)) >> begin &
           static_cast<Bits>(low_bits(width()));
  }

  /// Other bits, in the same direction.
  constexpr BitField part(int from, int to) const { return {from, to, descending}; }
};

template <class T, class Exec>
DoubleBuffer<T> take_double_buffer(Exec const& exec, Index count, Scratch<Exec>& scratch) {
  T* const current = scratch.template take<T>(exec, count);
  return {current, scratch.template take<T>(exec, count)};
}

}  // namespace korral::detail
