// A block of flags that lets CPU schedules filter items without branches.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include <korral/core/index.hpp>

namespace korral::detail {

/// Lets a CPU thread test a block of items, and then act on those that passed. No branch and no
/// store's address depends on a test, so the tests' scattered loads are all in flight at once, even
/// where loads may not pass stores (as under the speculative store bypass mitigation).
template <Index Capacity>
struct FlagBlock {
  static_assert(Capacity % 64 == 0 && std::endian::native == std::endian::little);

  bool flags[Capacity] = {};

  /// Calls body(k) for each k in [0, count) whose flag is set.
  template <class Body>
  void for_each_set(Index count, Body const& body) const {
    for (Index first = 0; first < count; first += 64) {
      std::uint64_t mask = 0;
      for (Index byte = 0; byte < 64 && first + byte < count; byte += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, flags + first + byte, 8);
        mask |= (eight * 0x0102040810204080 >> 56) << byte;  // Gathers a bit from each byte.
      }
      if (count - first < 64) mask &= (std::uint64_t{1} << (count - first)) - 1;
      for (; mask != 0; mask &= mask - 1) body(first + std::countr_zero(mask));
    }
  }
};

}  // namespace korral::detail
