// What merge_sort's two schedules share: the merge-path search, and one pass's arguments.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/sorting/radix_sort_common.hpp>

namespace korral::detail {

/// The sorted runs [begin, middle) and [middle, end). less(i, j) compares the items at two places.
template <class Position>
struct RunPair {
  Position begin;
  Position middle;
  Position end;

  /// The pair of runs of `width` that holds `place`.
  KOKKOS_FUNCTION static RunPair around(Position place, Position width, Position count) {
    Position const first = place / (2 * width) * (2 * width);
    return {first, Kokkos::min(first + width, count), Kokkos::min(first + 2 * width, count)};
  }

  /// The next item of the first run when the output has reached `out`.
  template <class Less>
  KOKKOS_FORCEINLINE_FUNCTION Position split(Position out, Less const& less) const {
    return partition_point(Kokkos::max(begin, out - (end - middle)), Kokkos::min(middle, out),
                           [&](Position a) { return !less(middle + (out - a) - 1, a); });
  }

  /// Calls emit(out, source) for each place in [out, stop).
  template <class Less, class Emit>
  KOKKOS_FORCEINLINE_FUNCTION void merge(Position out, Position stop, Less const& less,
                                         Emit const& emit) const {
    Position a = split(out, less);
    Position b = middle + (out - a);
    for (; out < stop; ++out) {
      bool const second = a == middle || (b < end && less(b, a));
      emit(out, second ? b : a);
      a += second ? 0 : 1;
      b += second ? 1 : 0;
    }
  }
};

/// Makes [out, stop) of the pass that merges the runs of `width`.
template <class Position, class Less, class Emit>
KOKKOS_FORCEINLINE_FUNCTION void merge_stretch(Position out, Position stop, Position width,
                                               Position count, Less const& less, Emit const& emit) {
  for (auto runs = RunPair<Position>::around(out, width, count); out < stop;
       runs = {runs.end, Kokkos::min(runs.end + width, count),
               Kokkos::min(runs.end + 2 * width, count)}) {
    runs.merge(out, Kokkos::min(stop, runs.end), less, emit);
    out = runs.end;
  }
}

/// One pass merges each pair of sorted runs of length `width`. With width 0 it sorts each tile.
template <class Rows, class KeyOf, class Compare>
struct MergePass {
  Rows from;
  Rows to;
  Index count;
  Index width;
  KeyOf key_of;
  Compare less;

  KOKKOS_FORCEINLINE_FUNCTION auto row_order(Rows const& rows) const {
    return [this, &rows](Index i, Index j) { return less(key_of(rows, i), key_of(rows, j)); };
  }
};

}  // namespace korral::detail
