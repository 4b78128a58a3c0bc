// The description of a neighbour search, and the walk of the tree that both schedules share.
//
// A *search* says what each query does with the points that it meets:
//
//   State                          what a query keeps meanwhile
//   start(state, query)            sets it up
//   reach(state)                   the squared radius still wanted, which may shrink; < 0 for none
//   visit(state, query, neighbor)  is called once for each other point within reach
//   finish(state, query)           is called for every query, finite or not
//
// It may also have:
//
//   enters(state, query, place, node, gap)  returns false to skip a tree node that is within reach
//   visit_hits(state, query, hits)          takes a run's points at once, where a schedule has that
//   visits_are_costly                       has a warp find a leaf's hits first, and visit together
//   seeks_nearest                           has the walk take the nearest nodes first
//   looks_back                     lets the schedule leave out slots after the query's own
#pragma once

#include <korral/core/detail/neighbors/cell_list.hpp>
#include <korral/core/detail/neighbors/packed_tree.hpp>

namespace korral::detail {

template <class T>
struct Query {
  Vector3<T> position;
  int index;
  int slot;  ///< Among the queries.
  int self;  ///< Its slot among the points, or -1 if it isn't one of them.

  KOKKOS_FUNCTION bool is_finite() const { return !Kokkos::isnan(position.x); }
  KOKKOS_FUNCTION Corners<T> box() const { return {position, position}; }
};

template <class T>
struct Neighbor {
  int index;
  int slot;
  Vector3<T> displacement;
  T distance_squared;
};

/// A set of slots: `first + k` for each set bit k.
struct Hits {
  int first;
  std::uint32_t bits;
};

/// Clears the lowest set bit, and returns its number.
KOKKOS_FORCEINLINE_FUNCTION int pop_lowest(std::uint32_t& bits) {
  int const lowest = Kokkos::Experimental::countr_zero_builtin(bits);
  bits &= bits - 1;
  return lowest;
}

KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first_bits(int count) {
  return count >= fanout ? ~0U : (1U << count) - 1;
}

template <class Search>
concept SeeksNearest = Search::seeks_nearest;
template <class Search>
concept LooksBack = Search::looks_back;
template <class Search>
concept VisitsAreCostly = Search::visits_are_costly;
template <class Search>
concept ChoosesNodes = requires { &Search::enters; };
template <class Search>
concept TakesHits = requires { &Search::visit_hits; };

/// Who searches among what.
template <class T, class Exec>
struct SearchProblem {
  using Real = T;

  Metric<T> metric;
  PointStoreFor<T, Exec> points;
  PackedTree<T, Exec> tree;
  CellList cells;  ///< Without `starts`, the tree is searched.
  PointStoreFor<T, Exec> queries;
  int begin = 0;  ///< The queries' slots.
  int end = 0;
  bool queries_are_points = true;
  int group_size = fanout;  ///< How many queries walk the tree together.

  KOKKOS_FORCEINLINE_FUNCTION Query<T> query(int slot) const {
    IndexedPoint<T> const point = queries[slot];
    return {point.position, point.index, slot, queries_are_points ? slot : -1};
  }

  KOKKOS_FORCEINLINE_FUNCTION Neighbor<T> neighbor(Query<T> const& of, int slot) const {
    IndexedPoint<T> const point = points[slot];
    return {point.index, slot, metric.displacement(of.position, point.position),
            metric.distance_squared(of.position, point.position)};
  }

  /// Visits the hits, all but the query itself.
  template <class Search>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Search const& search, typename Search::State& state,
                                         Query<T> const& of, Hits hits) const {
    auto const own = static_cast<std::uint32_t>(of.self - hits.first);
    if (own < fanout) hits.bits &= ~(1U << own);
    if constexpr (TakesHits<Search>) {
      search.visit_hits(state, of, hits);
    } else {
      while (hits.bits != 0)
        search.visit(state, of, neighbor(of, hits.first + pop_lowest(hits.bits)));
    }
  }
};

/// A group of near queries walks the tree depth first, and carries down a bit for each query that
/// still takes part. Children are sifted against the box round the group, and those that pass are
/// tested against each query. So a scattered group costs no more than its queries would alone.
///
/// `Group` is a warp or a CPU thread's batch. Its first query is at `first_slot`, and the walk
/// begins with `own_leaf`, unless that is -1.
template <class Search, class Tree, class Group>
KOKKOS_FORCEINLINE_FUNCTION void walk_packed_tree(Tree const& tree, Group& group,
                                                  std::uint32_t queries, int first_slot,
                                                  int own_leaf) {
  if (tree.points == 0 || queries == 0) return;
  struct Pending {
    std::uint32_t children;
    std::uint32_t queries;
  };
  Pending above[Tree::most_levels];
  int const top = tree.top_level();
  int level = top;
  int level_start = tree.first_node_at(top);
  int family = 0;  // The number of its first node.
  std::uint32_t children = group.sift(level_start, queries) & first_bits(tree.nodes_at(top));

  Hits leaf{own_leaf, own_leaf < 0 ? 0 : queries};
  for (;;) {
    if (leaf.bits != 0) group.scan_leaf(leaf.first * fanout, leaf.bits);
    leaf.bits = 0;
    int const child = group.next_child(level_start + family, children, queries);
    if (child < 0) {
      if (level == top) return;
      level_start += tree.padded_nodes_at(level++);
      family = family >> fanout_bits & -fanout;
      children = above[level].children;
      queries = above[level].queries;
      continue;
    }
    int const node = family + child;
    if (level == 0 && node == own_leaf) continue;
    if (LooksBack<Search> && NodePlace{level, node}.first_slot() > first_slot) return;
    std::uint32_t const entering = group.entering(tree[level_start + node], {level, node}, queries);
    if (level == 0) {
      leaf = {node, entering};
    } else if (entering != 0) {
      above[level] = {children, queries};
      level_start -= tree.padded_nodes_at(--level);
      family = node * fanout;
      queries = entering;
      children =
          group.sift(level_start + family, queries) & first_bits(tree.nodes_at(level) - family);
    }
  }
}

}  // namespace korral::detail
