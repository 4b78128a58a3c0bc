// What the radix sorts share.
#pragma once

#include <type_traits>
#include <utility>

#include <korral/core/detail/arithmetic.hpp>

namespace korral::detail {

/// An array and as much room again. A sort may leave its result in either, and swaps them to match.
template <class T>
struct DoubleBuffer {
  T* current = nullptr;
  T* spare = nullptr;

  void flip() { std::swap(current, spare); }
};

/// The value type of a sort of keys alone.
struct NoValue {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<Value, NoValue>;

/// Bits [begin, end) of an integer key, as a number that orders signed keys rightly too.
struct BitField {
  int begin;
  int end;

  KOKKOS_FUNCTION constexpr int width() const { return end - begin; }

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION constexpr std::make_unsigned_t<Key> of(Key key) const {
    using Bits = std::make_unsigned_t<Key>;
    constexpr Bits sign = std::is_signed_v<Key> ? Bits(Bits{1} << (8 * sizeof(Key) - 1)) : Bits{0};
    return static_cast<Bits>(static_cast<Bits>(static_cast<Bits>(key) ^ sign) >> begin) &
           static_cast<Bits>(low_bits(width()));
  }
};

}  // namespace korral::detail
