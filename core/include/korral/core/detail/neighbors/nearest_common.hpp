// What the schedules of find_nearest share: the table that they fill, and the order of candidates.
#pragma once

#include <korral/core/detail/neighbors/search_common.hpp>

namespace korral::detail {

inline constexpr int most_nearest = 256;
inline constexpr std::int32_t no_neighbor = Kokkos::Experimental::finite_max_v<std::int32_t>;

/// Nearer is less, and so is the lower index at the same distance.
template <class T>
struct alignas(2 * sizeof(T)) Candidate {
  std::int32_t index;
  T distance_squared;

  KOKKOS_FUNCTION static constexpr Candidate none() {
    return {no_neighbor, Kokkos::Experimental::infinity_v<T>};
  }

  friend KOKKOS_FORCEINLINE_FUNCTION bool operator<(Candidate const& a, Candidate const& b) {
    if constexpr (sizeof(T) == 4) {
      return a.word() < b.word();
    } else {
      return (a.distance_squared < b.distance_squared) |
             ((a.distance_squared == b.distance_squared) & (a.index < b.index));
    }
  }

 private:
  /// Floats without a sign order as their bits do.
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t word() const {
    return std::uint64_t{Kokkos::bit_cast<std::uint32_t>(distance_squared)} << 32 |
           static_cast<std::uint32_t>(index);
  }
};

/// The k nearest of each query in a batch, nearest first, and then Candidate::none(). On a GPU,
/// the rows of a warp's queries are interleaved.
template <class T, class Exec>
struct NearestTable {
  static constexpr int stride = backend::Traits<Exec>::is_gpu ? fanout : 1;

  Candidate<T>* entries;
  int first_slot;
  int k;

  struct Row {
    Candidate<T>* first;
    KOKKOS_FORCEINLINE_FUNCTION Candidate<T>& operator[](int rank) const {
      return first[rank * stride];
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Row row(int slot) const {
    int const place = slot - first_slot;
    return {entries + Index{place & -stride} * k + (place & (stride - 1))};
  }
};

/// Whether a node may hold a point before `last`. Comparing indices too is what keeps a heap of
/// equal points from costing quadratic time.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION bool may_improve_on(Candidate<T> const& last, TreeNode<T> const& node,
                                                T gap) {
  return Candidate<T>{node.least_index, gap} < last;
}

}  // namespace korral::detail
