// Computes keys along a Hilbert curve, by which trees and ranks keep near points together.
#pragma once

#include <cstdint>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/spatial/detail/namespace.hpp>

namespace korral::spatial::detail {

struct GridCell {
  std::uint32_t x;
  std::uint32_t y;
  std::uint32_t z;
};

/// Moves bit k of a 21-bit number to bit 3k.
KOKKOS_INLINE_FUNCTION constexpr std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 32) & 0x001f00000000ffff;
  bits = (bits | bits << 16) & 0x001f0000ff0000ff;
  bits = (bits | bits << 8) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
  return (bits | bits << 2) & 0x1249249249249249;
}

/// Turns a cell's bits below `level` as the curve turns within the cell's octant at that level.
KOKKOS_FORCEINLINE_FUNCTION GridCell turned(GridCell cell, int level) {
  std::uint32_t const below = (1U << level) - 1;
  // The lower bits are reflected where an axis has this bit, and otherwise exchanged with x's.
  auto const turn = [&](std::uint32_t& axis) {
    std::uint32_t const reflected = below & (0U - (axis >> level & 1U));
    std::uint32_t const exchanged = (cell.x ^ axis) & below & ~reflected;
    cell.x ^= reflected | exchanged;
    axis ^= exchanged;
  };
  turn(cell.x);
  turn(cell.y);
  turn(cell.z);
  return cell;
}

/// Calls store(k, key) with the place of cell_of(k), for each k below Count, along the Hilbert
/// curve through a grid of 2^levels cells a side, for up to 21 levels. Consecutive cells touch, and
/// each octal digit picks an octant of the one before. Skilling, "Programming the Hilbert curve",
/// 2004.
template <int Count, class CellOf, class Store>
KOKKOS_FORCEINLINE_FUNCTION void hilbert_keys(int levels, CellOf const& cell_of,
                                              Store const& store) {
  std::uint32_t x[Count];
  std::uint32_t y[Count];
  std::uint32_t z[Count];
  auto const hold = [&](int k, GridCell const& cell) {
    x[k] = cell.x;
    y[k] = cell.y;
    z[k] = cell.z;
  };
  for (int k = 0; k < Count; ++k) hold(k, cell_of(k));
  for (int level = levels - 1; level > 0; --level) {
    for (int k = 0; k < Count; ++k) hold(k, turned({x[k], y[k], z[k]}, level));
  }
  for (int k = 0; k < Count; ++k) {
    std::uint64_t key = spread_bits(x[k]) << 2 | spread_bits(y[k]) << 1 | spread_bits(z[k]);
    for (int shift = 1; shift < 64; shift *= 2) key ^= key >> shift;  // Undoes a Gray code.
    store(k, key);
  }
}

KOKKOS_INLINE_FUNCTION std::uint64_t hilbert_key(GridCell const& cell, int levels) {
  std::uint64_t found = 0;
  hilbert_keys<1>(levels, [&](int) { return cell; }, [&](int, std::uint64_t key) { found = key; });
  return found;
}

/// Writes the key of cell_of(i), and i beside it. A key is a long chain of steps, so a CPU takes
/// many at once in its vectors.
template <class Exec, class CellOf>
KORRAL_HOLDS_LAMBDAS void write_hilbert_keys(std::string const& label, Exec const& exec,
                                             Index count, int levels, CellOf const& cell_of,
                                             std::uint64_t* keys, std::uint32_t* order) {
  constexpr int batch = backend::Traits<Exec>::is_gpu ? 1 : 64;
  backend::for_each_index(
      label, exec, ceil_div(count, batch), KOKKOS_LAMBDA(Index b) {
        Index const first = b * batch;
        hilbert_keys<batch>(
            levels, [&](int k) { return cell_of(Kokkos::min(first + k, count - 1)); },
            [&](int k, std::uint64_t key) {
              if (first + k >= count) return;
              keys[first + k] = key;
              order[first + k] = static_cast<std::uint32_t>(first + k);
            });
      });
}

}  // namespace korral::spatial::detail
