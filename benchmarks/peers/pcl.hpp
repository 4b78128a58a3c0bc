// The Point Cloud Library's voxel filter, normals and reader, as peers.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace korral::peers {

#if defined(KORRAL_PEERS_PCL)
inline constexpr bool has_pcl = true;
#else
inline constexpr bool has_pcl = false;
#endif

struct PclCentroids {
  std::function<void()> filter;
  /// The last result, in Korral's order.
  std::function<std::vector<float>()> sorted_result;
};

/// PCL's VoxelGrid on a cloud that is already in its own layout.
PclCentroids pcl_centroids(std::vector<float> const& xyz, float voxel);

struct PclJob {
  std::function<void()> run;  ///< Builds its tree too.
  std::function<std::vector<float>()> result;
};

/// NormalEstimationOMP. The result has nx, ny, nz and the curvature of each point.
PclJob pcl_normals(std::vector<float> const& xyz, int k, int threads);

/// Reads a PCD file with all its fields, and returns the number of points.
std::size_t pcl_read(std::string const& path);

}  // namespace korral::peers
