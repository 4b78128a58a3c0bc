// Disjoint sets of vertices, which the threads of a kernel join at the same time.
#pragma once

#include <korral/core/functional.hpp>
#include <korral/core/loops.hpp>
#include <korral/graph/detail/forest.hpp>

namespace korral::graph::detail {

template <class Vertex>
struct StandAlone {
  Forest<Vertex> forest;

  KOKKOS_FUNCTION void operator()(Index v) const { forest.parents[v] = static_cast<Vertex>(v); }
};

template <class Vertex>
struct PointAtRoot {
  Forest<Vertex> forest;

  KOKKOS_FUNCTION void operator()(Index v) const { forest.flatten(static_cast<Vertex>(v)); }
};

}  // namespace korral::graph::detail

namespace korral::graph {

/// Capture it by value in a kernel. Once all joins have ended, a set's root is its smallest vertex,
/// whatever their order was.
template <class Vertex = std::int32_t>
class UnionFind {
 public:
  /// Each vertex starts alone. `parents` is a View with an entry for each, which holds the sets and
  /// must outlive this. Doesn't fence.
  template <class Exec, class Parents>
  UnionFind(Exec const& exec, Parents const& parents) : forest_{detail::writable<Exec>(parents)} {
    korral::parallel_for("korral::graph::union_find::reset", exec, 0, forest_.parents.size,
                         detail::StandAlone<Vertex>{forest_});
  }

  KOKKOS_FUNCTION void join(Vertex a, Vertex b) const { forest_.join(a, b); }

  /// While others join, a vertex of the same set that was its root a moment ago.
  KOKKOS_FUNCTION Vertex find(Vertex v) const { return forest_.climb(v); }

  /// Leaves each vertex's root in `parents`. Doesn't fence.
  template <class Exec>
  void flatten(Exec const& exec) const {
    korral::parallel_for("korral::graph::union_find::flatten", exec, 0, forest_.parents.size,
                         detail::PointAtRoot<Vertex>{forest_});
  }

 private:
  detail::Forest<Vertex> forest_;
};

template <class Exec, class Parents>
UnionFind(Exec, Parents) -> UnionFind<typename Parents::value_type>;

}  // namespace korral::graph
