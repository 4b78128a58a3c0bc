// The tree's cells and the stackless traversal, which the two schedules of walk_tree share.
#pragma once

#include <korral/core/detail/pairs/all_pairs_common.hpp>

namespace korral::detail {

/// The targets that walk the tree together. It is the same on every machine, so that all of them
/// open the same cells.
inline constexpr int tree_group_size = 32;

struct CellLinks {
  std::uint32_t next;   ///< What follows this cell's subtree. The root, 0, ends the walk.
  std::uint32_t child;  ///< The first, or 0 in a leaf.
  std::uint32_t begin;  ///< Its sources.
  std::uint32_t end;
};

KOKKOS_FORCEINLINE_FUNCTION CellLinks links_of(CellLinks const& links) { return links; }
template <class Cell>
KOKKOS_FORCEINLINE_FUNCTION CellLinks links_of(Cell const& cell) {
  return cell.links;
}

/// Calls visit(child) for each child of a cell that has some. They lie in a row.
template <class Cell, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_child(Cell const* cells, CellLinks const& parent,
                                                Visit const& visit) {
  for (auto k = parent.child; k != parent.next; k = links_of(cells[k]).next) visit(k);
}

template <class Cell>
KOKKOS_FORCEINLINE_FUNCTION int child_count(Cell const* cells, CellLinks const& parent) {
  int count = 0;
  if (parent.child != 0) for_each_child(cells, parent, [&](std::uint32_t) { ++count; });
  return count;
}

/// The values begin with the centre of the cell's sphere and the square of its radius.
template <class T, std::size_t N>
struct alignas(16) TreeCell {
  Kokkos::Array<T, N> values;
  CellLinks links;
};

template <class Real, std::size_t N, std::size_t M>
KOKKOS_FORCEINLINE_FUNCTION Real distance_squared(Kokkos::Array<Real, N> const& from,
                                                  Kokkos::Array<Real, M> const& to) {
  Real const x = to[0] - from[0];
  Real const y = to[1] - from[1];
  Real const z = to[2] - from[2];
  return x * x + y * y + z * z;
}

/// One group walks the whole tree.
struct WholeWalk {
  KOKKOS_FUNCTION static bool owns(CellLinks const& /*cell*/) { return true; }
  KOKKOS_FUNCTION static bool owns_any_of(CellLinks const& /*cell*/) { return true; }
};

/// Several share a walk, and take turns to own runs of the sources. A cell or leaf is added by the
/// owner of its first source.
struct SharedWalk {
  int run_bits;
  std::uint32_t sharers;  ///< A power of two.
  std::uint32_t own;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t runs_until_own(CellLinks const& cell) const {
    return (own - (cell.begin >> run_bits)) & (sharers - 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool owns(CellLinks const& cell) const {
    return runs_until_own(cell) == 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool owns_any_of(CellLinks const& cell) const {
    return (cell.begin >> run_bits) + runs_until_own(cell) <= (cell.end - 1) >> run_bits;
  }
};

/// A target begins with its position. The sum is of pair(target, source) over the sources of the
/// leaves that are opened, and of far(target, cell's values) over the cells that aren't.
template <class Problem, class Cell, class Far>
struct TreeProblem {
  using Pairs = Problem;
  using CellValues = decltype(Cell::values);

  Problem pairs;
  Cell const* cells;
  Far far;
  /// A group that opens a leaf of more sources than this gives up, and its sums are NaN.
  std::uint32_t largest_leaf;
  /// Whether each cell has sources, among which are its children's. Only then is a walk shared.
  bool cells_nest = true;

  template <class Group, class Share = WholeWalk>
  KOKKOS_FORCEINLINE_FUNCTION bool walk(Group& group, Index first_target,
                                        Share const& share = {}) const {
    std::uint32_t at = 0;
    do {
      Cell const& cell = Group::load(cells + at);
      CellLinks const links = cell.links;
      at = links.next;
      if (!share.owns_any_of(links)) continue;
      if (!group.any_within(cell.values)) {
        if (share.owns(links)) group.add_cell(cell.values);
      } else if (links.child != 0) {
        at = links.child;
      } else if (!share.owns(links)) {
        continue;
      } else if (links.end - links.begin > largest_leaf) {
        return false;
      } else if (pairs.skip_diagonal && links.end > first_target &&
                 links.begin < first_target + tree_group_size) {
        for (Index j = links.begin; j < links.end; ++j) {
          group.add_source_except(static_cast<int>(j - first_target), pairs.source(j));
        }
      } else {
        KORRAL_UNROLL(4)
        for (std::uint32_t j = links.begin; j < links.end; ++j) group.add_source(pairs.source(j));
      }
    } while (at != 0);
    return true;
  }
};

template <class Sum>
KOKKOS_FORCEINLINE_FUNCTION Sum nan_unless(bool finished, Sum sum) {
  if (!finished) sum[0] = Kokkos::Experimental::quiet_NaN_v<typename Sum::value_type>;
  return sum;
}

}  // namespace korral::detail
