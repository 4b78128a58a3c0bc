// Lists the points of each occupied cell, and computes sums over them.
#pragma once

#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/support/strided.hpp>
#include <korral/points/detail/namespace.hpp>
#include <korral/points/options.hpp>

namespace korral::points::detail {

/// Positions in a cloud, of 32 bits where that is enough.
struct Positions {
  std::uint32_t const* narrow = nullptr;
  std::uint64_t const* wide = nullptr;

  Positions() = default;
  explicit Positions(std::uint32_t const* values) : narrow(values) {}
  explicit Positions(std::uint64_t const* values) : wide(values) {}

  KOKKOS_FORCEINLINE_FUNCTION Index operator[](Index k) const {
    return static_cast<Index>(narrow != nullptr ? narrow[k] : wide[k]);
  }
};

/// An accumulator's cloud starts with `cells` points that each stand for earlier points of a cell,
/// and so come first in it. A cell has several where ranks have merged theirs. A plain call has
/// none.
struct PartialCells {
  Index cells = 0;
  Index const* counts = nullptr;
  bool complete = false;  ///< A cell's first point has its totals, and the others add nothing.
};

inline constexpr int most_uncrowded = 255;

/// The occupied cells, in ascending order. The arrays live in the scratch that made them.
struct CellGroups {
  Index kept = 0;  ///< Points.
  Index count = 0;
  Positions order = {};    ///< The kept points by cell, then by index.
  Positions starts = {};   ///< Where each cell begins in `order`.
  bool is_crowded = true;  ///< A cell may have more than `most_uncrowded` points.
  PartialCells partial = {};
  Index const* sizes = nullptr;  ///< Null except in an accumulator.
  Index const* rows = nullptr;   ///< Each cell's row or `no_row`; null if each has one.

  KOKKOS_FORCEINLINE_FUNCTION Index start(Index c) const { return c < count ? starts[c] : kept; }
  KOKKOS_FORCEINLINE_FUNCTION Index first(Index c) const { return order[starts[c]]; }
  KOKKOS_FORCEINLINE_FUNCTION Index row(Index c) const { return rows == nullptr ? c : rows[c]; }

  /// How many points the cell has had.
  KOKKOS_FORCEINLINE_FUNCTION Index size(Index c) const {
    return sizes != nullptr ? sizes[c] : start(c + 1) - start(c);
  }
};

struct Candidate {
  std::uint64_t rank = ~std::uint64_t{0};  ///< The lowest wins, and then the lowest index.
  Index index = 0;

  friend KOKKOS_FORCEINLINE_FUNCTION bool operator<(Candidate const& a, Candidate const& b) {
    return a.rank < b.rank || (a.rank == b.rank && a.index < b.index);
  }
};

struct StartOfCell {
  CellGroups groups;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index c) const { return groups.start(c); }
};

/// An accumulator's sums so far, and room for those of the new rows. Both may be null.
template <class Sum>
struct PartialSums {
  Sum const* before = nullptr;
  Sum* after = nullptr;
};

/// Sums term(c, k) over the members k of each cell c, and calls finish(c, sum).
template <class Sum, class Exec, class Term, class Finish>
KORRAL_HOLDS_LAMBDAS void reduce_cells(std::string const& label, Exec const& exec,
                                       CellGroups const& groups, Term const& term,
                                       Finish const& finish, Scratch<Exec> scratch) {
  // For a small cloud, sharing the points out evenly takes longer than the sums.
  if (groups.is_crowded || groups.kept > 1 << 20) {
    return reduce_segments<MostlyShortSegments>(label, exec, groups.count, groups.kept,
                                                StartOfCell{groups}, Sum{}, Plus{}, term, finish,
                                                scratch);
  }
  backend::for_each_index(
      label, exec, groups.count, KOKKOS_LAMBDA(Index c) {
        Sum sum{};
        for (Index k = groups.start(c), end = groups.start(c + 1); k < end; ++k)
          sum = sum + static_cast<Sum>(term(c, k));
        finish(c, sum);
      });
}

template <class Exec>
KORRAL_HOLDS_LAMBDAS void count_partial_cells(Exec const& exec, CellGroups& groups,
                                              PartialCells const& partial, Scratch<Exec>& scratch) {
  groups.partial = partial;
  if (partial.cells == 0 && !partial.complete) return;
  auto* const sizes = scratch.template take<Index>(exec, groups.count);
  CellGroups const all = groups;
  reduce_cells<Index>(
      "korral::points::decimate::counts", exec, all,
      KOKKOS_LAMBDA(Index c, Index k)->Index {
        bool const is_partial = all.order[k] < partial.cells;
        if (partial.complete && (!is_partial || k != all.start(c))) return 0;
        return is_partial ? partial.counts[all.order[k]] : 1;
      },
      WriteArray<Index>{sizes}, scratch);
  groups.sizes = sizes;
}

/// What a term is: a point's own value, or its offset from that of its cell's first point.
enum class Terms : bool { values, offsets };

/// The same with the partial sums, for each cell that has a row.
template <class Sum, class Exec, class Term, class Finish>
KORRAL_HOLDS_LAMBDAS void sum_cells(std::string const& label, Exec const& exec,
                                    CellGroups const& groups, PartialSums<Sum> const& sums,
                                    Terms terms, Term const& term, Finish const& finish,
                                    Scratch<Exec> scratch) {
  reduce_cells<Sum>(
      label, exec, groups,
      KOKKOS_LAMBDA(Index c, Index k)->Sum {
        if (groups.sizes == nullptr) return term(c, k);
        Index const i = groups.order[k];
        bool const is_first = k == groups.start(c);
        if (groups.partial.complete && !(is_first && i < groups.partial.cells)) return {};
        if (i >= groups.partial.cells) return term(c, k);
        if (is_first || terms == Terms::values) return sums.before[i];
        return sums.before[i] +
               term(c, k) * static_cast<decltype(Sum::x)>(groups.partial.counts[i]);
      },
      KOKKOS_LAMBDA(Index c, Sum const& sum) {
        if (groups.row(c) < 0) return;
        if (sums.after != nullptr) sums.after[groups.row(c)] = sum;
        finish(c, sum);
      },
      scratch);
}

/// Gives rows only to the cells with `least` points or more, and returns how many those are.
template <class Exec>
KORRAL_HOLDS_LAMBDAS Index drop_sparse_cells(Exec const& exec, CellGroups& groups, Index least,
                                             Scratch<Exec>& scratch) {
  bool const keeps_all = least <= 1 && !groups.partial.complete;
  auto* const rows = scratch.template take<Index>(exec, keeps_all ? 0 : groups.count + 1);
  if (keeps_all || groups.count == 0) return groups.count;
  CellGroups const all = groups;
  scan_indices<Index>(
      "korral::points::decimate::rows", exec, all.count,
      KOKKOS_LAMBDA(Index c) { return Index{all.size(c) >= Kokkos::max(least, Index{1})}; }, Plus{},
      KOKKOS_LAMBDA(Index c, Index before, Index through) {
        rows[c] = through > before ? before : Index{points::no_row};
        if (c == all.count - 1) rows[all.count] = through;
      },
      scratch);
  groups.rows = rows;
  return read_back("korral::points::decimate::rows", exec, rows + all.count);
}

/// Writes each point's row, or `no_row`.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void write_indices(Exec const& exec, CellGroups const& groups,
                                        Strided<Index> const& indices, Scratch<Exec> scratch) {
  std::string const label = "korral::points::decimate::indices";
  if (groups.kept < indices.size) {
    backend::for_each_index(
        label, exec, indices.size, KOKKOS_LAMBDA(Index i) { indices[i] = Index{points::no_row}; });
  }
  reduce_segments(
      label, exec, groups.count, groups.kept, StartOfCell{groups}, 0, Plus{},
      KOKKOS_LAMBDA(Index c, Index k) {
        indices[groups.order[k]] = groups.row(c);
        return 0;
      },
      StoreNothing{}, scratch);
}

}  // namespace korral::points::detail
