// DBSCAN and friends-of-friends. Each pair of core points is joined in a union-find forest as the
// search meets it, so none is stored. A tree node no wider than the radius is joined beforehand and
// then met as one point, which keeps dense clumps from costing quadratic time.
// Prokopenko, Lebrun-Grandié and Arndt, "Fast tree-based algorithms for DBSCAN for low-dimensional
// data on GPUs", 2023.
#pragma once

#include <korral/graph/detail/forest.hpp>
#include <korral/spatial/count_neighbors.hpp>

namespace korral::spatial {

struct DbscanOptions {
  /// A point is a core point if it has this many within the radius, itself included.
  Index min_points = 1;
};

/// The label of a point that is in no cluster.
inline constexpr std::int32_t noise = -1;

namespace detail {

/// The forest is over slots. A point that isn't a core point has -1 for its parent.
template <class T>
struct CoreForest {
  graph::detail::Forest<std::int32_t> forest;
  Metric<T> metric;
  T reach;
  std::int32_t min_points;

  KOKKOS_FORCEINLINE_FUNCTION std::int32_t parent(int slot) const {
    return backend::load_cached(forest.link(slot));
  }

  /// Whether its points are all core points, and each other's neighbours.
  KOKKOS_FORCEINLINE_FUNCTION bool is_solid(TreeNode<T> const& node) const {
    return metric.span_squared(node.box, node.box) <= reach && node.finite_points >= min_points;
  }

  /// The first slot of the largest solid node that holds `slot`, or else `slot`.
  template <class Tree>
  KOKKOS_FUNCTION int first_of_solid(Tree const& tree, int slot) const {
    int first = slot;
    for (int level = 0, start = 0;; start += tree.padded_nodes_at(level++)) {
      NodePlace const place{level, slot >> fanout_bits * (level + 1)};
      TreeNode<T> const node = tree[start + place.number];
      if (!(metric.span_squared(node.box, node.box) <= reach)) return first;
      if (node.finite_points >= min_points) first = place.first_slot();
      if (tree.nodes_at(level) <= fanout) return first;
    }
  }
};

template <class T>
struct JoinCorePoints {
  static constexpr bool looks_back = true;
  static constexpr bool visits_are_costly = true;

  CoreForest<T> cores;

  struct State {
    std::int32_t root;  ///< Or what was the root when it last looked.
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    state.root = cores.parent(query.slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const {
    return state.root < 0 ? T(-1) : cores.reach;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool enters(State& state, Query<T> const& query, NodePlace place,
                                          TreeNode<T> const& node, T /*gap*/) const {
    if (!cores.is_solid(node)) return true;
    state.root = cores.forest.climb(state.root);
    if (cores.forest.climb(place.first_slot()) == state.root) return false;
    if (!(cores.metric.span_squared(query.box(), node.box) <= cores.reach)) return true;
    join(state, place.first_slot());
    return false;
  }

  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& query,
                                         Neighbor<T> const& neighbor) const {
    if (neighbor.slot < query.slot) join(state, neighbor.slot);
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& /*state*/, Query<T> const& /*query*/) const {
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void join(State& state, int slot) const {
    std::int32_t const other = cores.parent(slot);
    if (other < 0 || other == state.root) return;
    cores.forest.join(state.root, other);
    state.root = cores.forest.climb(state.root);
  }
};

/// Gives each point that isn't a core point the label of the nearest that is, if one is in reach.
template <class T>
struct LabelBorders {
  static constexpr bool visits_are_costly = true;

  CoreForest<T> cores;
  std::int32_t const* least;  ///< For a root, the least number of its tree's points.
  Strided<std::int32_t> labels;

  struct State {
    Candidate<T> nearest;
    std::int32_t root;
    bool is_core;
  };

  KOKKOS_FORCEINLINE_FUNCTION void start(State& state, Query<T> const& query) const {
    state = {Candidate<T>::none(), -1, cores.parent(query.slot) >= 0};
  }
  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& state) const {
    return state.is_core ? T(-1) : cores.reach;
  }
  KOKKOS_FORCEINLINE_FUNCTION void visit(State& state, Query<T> const& /*query*/,
                                         Neighbor<T> const& neighbor) const {
    Candidate<T> const met{neighbor.index, neighbor.distance_squared};
    std::int32_t const root = cores.parent(neighbor.slot);
    if (root >= 0 && met < state.nearest) state = {met, root, false};
  }
  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& state, Query<T> const& query) const {
    if (state.root >= 0) labels[query.index] = least[state.root];
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS Index find_clusters(Exec const& exec, Queries<T, Exec> const& queries,
                                         Radii<T> const& radii, std::int32_t min_points,
                                         Strided<std::int32_t> const& labels,
                                         Scratch<Exec> scratch) {
  std::string const label = "korral::spatial::dbscan::";
  SearchProblem<T, Exec> const problem = search_problem(exec, queries, radii.largest, scratch);
  Index const count = queries.size();
  Strided<std::int32_t> const parents{scratch.template take<std::int32_t>(exec, count), count};
  auto* const least = scratch.template take<std::int32_t>(exec, count);
  CoreForest<T> const cores{{parents}, problem.metric, radii.reach, min_points};
  PointStoreFor<T, Exec> const points = problem.points;
  PackedTree<T, Exec> const tree = problem.tree;

  if (min_points > 1)
    count_within(exec, problem, radii, CountRequest{parents, true, min_points - 1});
  backend::for_each_index(
      label + "start", exec, count, KOKKOS_LAMBDA(Index i) {
        auto const slot = static_cast<int>(i);
        bool const is_core =
            slot < tree.points && (min_points == 1 || parents[i] >= min_points - 1);
        parents[i] = is_core ? cores.first_of_solid(tree, slot) : -1;
        least[i] = points[slot].index;
        labels[i] = slot;  // Lone points, often the most, then need no scattered write.
      });
  search_neighbors(label + "join", exec, problem, JoinCorePoints<T>{cores});
  backend::for_each_index(
      label + "flatten", exec, count, KOKKOS_LAMBDA(Index i) {
        auto const slot = static_cast<int>(i);
        if (cores.parent(slot) < 0 || cores.parent(slot) == slot) return;
        std::int32_t* const lowest = least + cores.forest.flatten(slot);
        // A look first spares a large cluster's root most of the atomics.
        if (least[i] < backend::load_relaxed(lowest)) Kokkos::atomic_min(lowest, least[i]);
      });
  auto* const clusters = scratch.template take<Index>(exec, 1);
  reduce_indices(
      label + "label", exec, count, Index{0}, Plus{},
      KOKKOS_LAMBDA(Index i)->Index {
        std::int32_t const root = parents[i];
        std::int32_t const own = points[static_cast<int>(i)].index;
        std::int32_t const found = root < 0 ? std::int32_t{noise} : least[root];
        if (found != own) labels[own] = found;
        return root == i ? 1 : 0;
      },
      clusters, scratch);
  // With two or fewer, a core point's neighbours are core points.
  if (min_points > 2)
    search_neighbors(label + "borders", exec, problem, LabelBorders<T>{cores, least, labels});
  return read_back(label + "label", exec, clusters);
}

#define KORRAL_IMPL_FIND_CLUSTERS(T)                                                           \
  template Index find_clusters(                                                                \
      DefaultExecutionSpace const&, Queries<T, DefaultExecutionSpace> const&, Radii<T> const&, \
      std::int32_t, Strided<std::int32_t> const&, Scratch<DefaultExecutionSpace>)

extern KORRAL_IMPL_FIND_CLUSTERS(float);
extern KORRAL_IMPL_FIND_CLUSTERS(double);

template <class Exec, class Where, class Labels>
Index cluster(char const* name, Exec const& exec, Where const& index, double radius,
              Labels const& labels, Index min_points, Scratch<Exec> scratch) {
  if constexpr (accepts<IsInstance<Exec>, IsOwnIndex<Exec, Where>, OutputArray<Exec, Labels>,
                        HoldsInt32<Labels>>) {
    if (min_points < 1) fail(name, "min_points is ", min_points, ", but must be at least 1");
    auto const out = writable<Exec>(labels);
    require_size(name, "labels", out.size, index.size());
    auto const queries = queries_of(index);
    Radii<typename Where::Real> const radii = checked_radii(name, exec, queries, radius, scratch);
    return find_clusters(exec, queries, radii,
                         static_cast<std::int32_t>(std::min(min_points, most_points + 1)), out,
                         scratch);
  } else {
    return 0;
  }
}

}  // namespace detail

/// Labels each point with its cluster, and returns the number of clusters.
///
/// Core points within `radius` of each other share a cluster, whose label is the least number among
/// them. Another point joins the nearest core point within `radius`, the lower one in a tie, or
/// else is `noise`. Labels are the same on every backend. Fences.
template <class Exec, class Where, class Labels>
Index dbscan(Exec const& exec, Where const& index, double radius, Labels const& labels,
             DbscanOptions const& options = {}, OptionalWorkspace<Exec> workspace = {}) {
  return detail::cluster("korral::spatial::dbscan", exec, index, radius, labels, options.min_points,
                         workspace);
}

/// dbscan with every finite point a core point: groups that chains of links no longer than
/// `linking_length` connect.
template <class Exec, class Where, class Labels>
Index friends_of_friends(Exec const& exec, Where const& index, double linking_length,
                         Labels const& labels, OptionalWorkspace<Exec> workspace = {}) {
  return detail::cluster("korral::spatial::friends_of_friends", exec, index, linking_length, labels,
                         1, workspace);
}

KORRAL_IMPL_USAGE(dbscan, "dbscan(exec, index, radius, labels[, options])");
KORRAL_IMPL_USAGE(friends_of_friends, "friends_of_friends(exec, index, linking_length, labels)");

}  // namespace korral::spatial
