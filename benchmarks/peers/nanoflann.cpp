#include <vector>

#include <nanoflann.hpp>

#include <korral/core/backend/traits.hpp>

#include "neighbor_libraries.hpp"

namespace korral::peers {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

struct Dataset {
  PointArray points;

  std::size_t kdtree_get_point_count() const { return points.count; }
  float kdtree_get_pt(std::size_t i, std::size_t axis) const { return points.xyz[3 * i + axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Dataset>,
                                                 Dataset, 3, std::uint32_t>;

/// A result set that stores nothing.
struct Counter {
  using DistanceType = float;

  float radius_squared;
  int count = 0;

  // NOLINTBEGIN(readability-identifier-naming): nanoflann's names
  bool addPoint(float /*distance*/, std::uint32_t /*index*/) { return ++count != 0; }
  float worstDist() const { return radius_squared; }
  // NOLINTEND(readability-identifier-naming)
  static bool full() { return true; }
  static void sort() {}
};

/// Builds a tree, and calls search(tree, i) for each point.
template <class Search>
void search_all(PointArray const& points, bool in_tree_order, Search const& search) {
  Dataset const dataset{points};
  nanoflann::KDTreeSingleIndexAdaptorParams parameters(32);
#if NANOFLANN_VERSION >= 0x150
  parameters.n_thread_build = Host().concurrency();
  Tree const tree(3, dataset, parameters);
  auto const& order = tree.vAcc_;
#else
  Tree const tree(3, dataset, parameters);
  auto const& order = tree.vAcc;
#endif
  Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Dynamic>> policy(0, points.count);
  Kokkos::parallel_for("nanoflann", policy.set_chunk_size(1024),
                       [&](std::int64_t k) { search(tree, in_tree_order ? order[k] : k); });
}

}  // namespace

SearchRun nanoflann_counts(PointArray const& points, float radius, bool in_tree_order) {
  return
      [=, counts = std::vector<std::int32_t>(points.count)](std::int32_t const*& result) mutable {
        search_all(points, in_tree_order, [&](Tree const& tree, std::int64_t i) {
          Counter counter{radius * radius};
          tree.findNeighbors(counter, points.xyz + 3 * i, {});
          counts[i] = counter.count - 1;
        });
        result = counts.data();
      };
}

SearchRun nanoflann_nearest(PointArray const& points, int k, bool in_tree_order) {
  return [=, nearest = std::vector<std::uint32_t>(points.count * (k + 1))](
             std::int32_t const*& result) mutable {
    search_all(points, in_tree_order, [&](Tree const& tree, std::int64_t i) {
      float distances[257];
      tree.knnSearch(points.xyz + 3 * i, k + 1, &nearest[i * (k + 1)], distances);
    });
    result = reinterpret_cast<std::int32_t const*>(nearest.data());
  };
}

}  // namespace korral::peers
