// Fits the boxes of a packed tree round its points, and tells when moved points have spoilt it.
#pragma once

#include <korral/core/detail/neighbors/nearest_common.hpp>
#include <korral/spatial/detail/point_order.hpp>

namespace korral::spatial::detail {

/// How many nodes a tree over that many points needs room for.
template <class T, class Exec>
int node_capacity(Index points) {
  PackedTree<T, Exec> tree;
  tree.points = static_cast<int>(std::max<Index>(points, 1));
  return tree.first_node_at(tree.top_level() + 1);
}

template <class T, class Exec>
struct FitNodes {
  PackedTree<T, Exec> tree;
  PointStoreFor<T, Exec> points;
  int level;

  KOKKOS_FUNCTION void operator()(Index number) const {
    Box<T> const empty;
    TreeNode<T> node{{empty.low, empty.high}, no_neighbor, 0};
    auto const add = [&](TreeNode<T> const& part) {
      node = {joined(node.box, part.box), Kokkos::min(node.least_index, part.least_index),
              node.finite_points + part.finite_points};
    };
    Index const first = number * fanout;
    Index const end =
        Kokkos::min<Index>(first + fanout, level == 0 ? tree.points : tree.nodes_at(level - 1));
    if (level == 0) {
      for (Index slot = first; slot < end; ++slot) {
        IndexedPoint<T> const point = points[static_cast<int>(slot)];
        add({{point.position, point.position}, point.index, 1});
      }
    } else {
      int const below = tree.first_node_at(level - 1);
      for (Index child = first; child < end; ++child) add(tree[below + static_cast<int>(child)]);
    }
    tree.set(tree.first_node_at(level) + static_cast<int>(number), node);
  }
};

template <class Exec, class T>
void fit_nodes(Exec const& exec, PackedTree<T, Exec> const& tree,
               PointStoreFor<T, Exec> const& points) {
  if (tree.points == 0) return;
  for (int level = 0; level <= tree.top_level(); ++level) {
    backend::for_each_index("korral::spatial::index::nodes", exec, tree.padded_nodes_at(level),
                            FitNodes<T, Exec>{tree, points, level});
  }
}

template <class T, class Exec>
KOKKOS_FUNCTION T squared_diagonal(PackedTree<T, Exec> const& tree, Index leaf) {
  Corners<T> const box = tree[static_cast<int>(leaf)].box;
  return length_squared(box.high - box.low);
}

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void record_leaf_sizes(Exec const& exec, PackedTree<T, Exec> const& tree,
                                            T* sizes) {
  backend::for_each_index(
      "korral::spatial::index::leaf_sizes", exec, tree.nodes_at(0),
      KOKKOS_LAMBDA(Index leaf) { sizes[leaf] = squared_diagonal(tree, leaf); });
}

/// Whether more than a few leaves are twice as wide as they were recorded.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS bool has_swollen(Exec const& exec, PackedTree<T, Exec> const& tree,
                                      T const* sizes, Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::index::swelling";
  auto* const swollen = scratch.template take<int>(exec, 1);
  reduce_indices(
      label, exec, tree.nodes_at(0), 0, Plus{},
      KOKKOS_LAMBDA(Index leaf)->int { return squared_diagonal(tree, leaf) > 4 * sizes[leaf]; },
      swollen, scratch);
  return read_back(label, exec, swollen) > 16 + tree.nodes_at(0) / 1000;
}

}  // namespace korral::spatial::detail
