// Small integer helpers for kernels: rounding, even partitions, bit counts and binary search.
#pragma once

#include <bit>
#include <cstdint>

#include <Kokkos_Macros.hpp>

#include <korral/core/index.hpp>

namespace korral::detail {

KOKKOS_INLINE_FUNCTION constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

/// Where part `part` begins when `total` items are cut into `parts` nearly equal parts.
KOKKOS_INLINE_FUNCTION constexpr Index part_begin(Index total, Index parts, Index part) {
  Index const longer = total % parts;
  return total / parts * part + (part < longer ? part : longer);
}

/// The first position in [begin, end) at which `is_before` turns false, or `end`.
template <class Position, class IsBefore>
KOKKOS_FORCEINLINE_FUNCTION Position partition_point(Position begin, Position end,
                                                     IsBefore const& is_before) {
  while (begin < end) {
    Position const middle = begin + ((end - begin) >> 1);
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

/// floor(x), which must fit. On a CPU, floor() itself is a library call.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t floor_to_integer(T x) {
  auto const truncated = static_cast<std::int64_t>(x);
  return truncated - std::int64_t{x < static_cast<T>(truncated)};
}

/// A word whose low `bits` bits, up to all 64, are set.
KOKKOS_INLINE_FUNCTION constexpr std::uint64_t low_bits(int bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

/// How many bits the numbers from 0 to `largest` need.
template <class Integer>
constexpr int bits_for(Integer largest) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(largest)));
}

}  // namespace korral::detail
