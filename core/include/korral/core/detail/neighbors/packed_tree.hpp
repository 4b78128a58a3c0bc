// A tree of boxes without pointers, over points that are sorted along a curve. Each leaf has 32
// consecutive points and each node 32 consecutive children, so one warp, or a few SIMD vectors,
// test them all at once. Kamel and Faloutsos, "On packing R-trees", 1993.
#pragma once

#include <korral/core/detail/neighbors/metric.hpp>
#include <korral/core/detail/neighbors/point_store.hpp>

namespace korral::detail {

inline constexpr int fanout_bits = 5;
inline constexpr int fanout = 1 << fanout_bits;

template <class T>
struct TreeNode {
  Corners<T> box;
  std::int32_t least_index;
  std::int32_t finite_points;
};

/// Where a node is. Level 0 has the leaves.
struct NodePlace {
  int level;
  int number;  ///< Within its level.

  KOKKOS_FUNCTION int first_slot() const { return number << fanout_bits * (level + 1); }
};

template <class T, class Exec>
struct PackedTree {
  static constexpr int most_levels = 6;

  /// The nodes, level after level, each level padded to whole families. The stores' spare integers
  /// hold a node's `least_index` and `finite_points`.
  PointStoreFor<T, Exec> lows;
  PointStoreFor<T, Exec> highs;
  int points = 0;

  KOKKOS_FUNCTION int nodes_at(int level) const {
    return ((points - 1) >> fanout_bits * (level + 1)) + 1;
  }
  KOKKOS_FUNCTION int padded_nodes_at(int level) const {
    return (nodes_at(level) + fanout - 1) & -fanout;
  }
  /// The first level that is one family.
  KOKKOS_FUNCTION int top_level() const {
    int level = 0;
    while (nodes_at(level) > fanout) ++level;
    return level;
  }
  KOKKOS_FUNCTION int first_node_at(int level) const {
    int first = 0;
    for (int below = 0; below < level; ++below) first += padded_nodes_at(below);
    return first;
  }

  KOKKOS_FORCEINLINE_FUNCTION TreeNode<T> operator[](int node) const {
    IndexedPoint<T> const low = lows[node];
    IndexedPoint<T> const high = highs[node];
    return {{low.position, high.position}, low.index, high.index};
  }
  KOKKOS_FUNCTION void set(int node, TreeNode<T> const& value) const {
    lows.set(node, {value.box.low, value.least_index});
    highs.set(node, {value.box.high, value.finite_points});
  }
};

}  // namespace korral::detail
