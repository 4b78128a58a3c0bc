// Stored lists of neighbours in the sliced ELLPACK layout: the k-th entries of a slice of
// consecutive rows lie side by side, so a warp or a SIMD vector reads them with one load.
// Monakov, Lokhmotov and Avetisyan, "Automatically tuning sparse matrix-vector multiplication for
// GPU architectures", 2010.
#pragma once

#include <cstdint>

#include <korral/core/backend/traits.hpp>
#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

/// What a row holds, or the most that any row of a slice does.
struct RowUse {
  std::uint32_t length : 31;
  std::uint32_t wraps : 1;  ///< A neighbour may lie across a side of the periodic box.
};

template <class Exec>
struct SlicedRows {
  static constexpr int slice_rows = backend::Traits<Exec>::is_gpu ? 32 : 16;
  /// A slice's rows are padded to one length, which is a multiple of this.
  static constexpr int step = 4;

  /// A CPU prefetches this many entries on, so `entries` has as many spare.
  static constexpr int read_ahead = 32 * slice_rows;

  int rows = 0;
  Index* starts = nullptr;  ///< Each slice's first entry, and a closing one.
  RowUse* uses = nullptr;   ///< One for each slice.
  std::int32_t* entries = nullptr;

  KOKKOS_FORCEINLINE_FUNCTION Index slices() const { return ceil_div(rows, slice_rows); }

  /// Its k-th entry is k × slice_rows further on.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t* first_of(int row) const {
    return entries + starts[row / slice_rows] + row % slice_rows;
  }

  KOKKOS_FORCEINLINE_FUNCTION int room_of(int row) const {
    return static_cast<int>((starts[row / slice_rows + 1] - starts[row / slice_rows]) / slice_rows);
  }

  KOKKOS_FORCEINLINE_FUNCTION RowUse use_of_slice(Index slice, RowUse const* of_rows) const {
    std::uint32_t length = 0;
    std::uint32_t wraps = 0;
    KORRAL_UNROLL(8)
    for (int k = 0; k < slice_rows; ++k) {
      RowUse const use = of_rows[Kokkos::min(slice * slice_rows + k, Index{rows} - 1)];
      length = length < use.length ? use.length : length;
      wraps |= use.wraps;
    }
    return {(length + step - 1) / step * step & 0x7fffffffU, wraps & 1U};
  }
};

}  // namespace korral::detail
