// ArborX and nanoflann, as peers. Each function sets its job up on arrays in the default execution
// space's memory, and returns the part to time, which builds the tree and searches it.
#pragma once

#include <cstdint>
#include <functional>

namespace korral::peers {

#if defined(KORRAL_PEERS_ARBORX)
inline constexpr bool has_arborx = true;
#else
inline constexpr bool has_arborx = false;
#endif

#if defined(KORRAL_PEERS_NANOFLANN)
inline constexpr bool has_nanoflann = true;
#else
inline constexpr bool has_nanoflann = false;
#endif

struct PointArray {
  std::int64_t count;
  float* xyz;
};

/// Points `result` at what it found. A library that allocates its own answer need not copy it.
using SearchRun = std::function<void(std::int32_t const*& result)>;

/// For each point, how many others are within `radius`.
SearchRun arborx_counts(PointArray const& points, float radius);
/// For each point, the k + 1 nearest, since it is among them.
SearchRun arborx_nearest(PointArray const& points, int k);
/// Friends-of-friends by FDBSCAN, with or without its dense boxes. A point alone is labelled -1.
SearchRun arborx_groups(PointArray const& points, float radius, bool dense_boxes);

/// The same, on the host's threads. `in_tree_order` takes the queries in the tree's order, as few
/// of its users know to, so that each finds its nodes in the cache.
SearchRun nanoflann_counts(PointArray const& points, float radius, bool in_tree_order);
SearchRun nanoflann_nearest(PointArray const& points, int k, bool in_tree_order);

}  // namespace korral::peers
