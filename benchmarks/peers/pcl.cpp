#include "pcl.hpp"

#include <algorithm>
#include <array>

#include <pcl/features/normal_3d_omp.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/io/pcd_io.h>
#include <pcl/point_types.h>

namespace korral::peers {

namespace {

using Cloud = pcl::PointCloud<pcl::PointXYZ>;

Cloud::Ptr as_cloud(std::vector<float> const& xyz) {
  auto input = pcl::make_shared<Cloud>();
  for (std::size_t k = 0; k < xyz.size(); k += 3)
    input->emplace_back(xyz[k], xyz[k + 1], xyz[k + 2]);
  input->is_dense = std::ranges::all_of(xyz, [](float x) { return std::isfinite(x); });
  return input;
}

}  // namespace

PclCentroids pcl_centroids(std::vector<float> const& xyz, float voxel) {
  auto const output = pcl::make_shared<Cloud>();
  auto const grid = pcl::make_shared<pcl::VoxelGrid<pcl::PointXYZ>>();
  grid->setInputCloud(as_cloud(xyz));
  grid->setLeafSize(voxel, voxel, voxel);

  auto const sorted_result = [=] {
    std::ranges::sort(output->points, {}, [inverse = 1 / voxel](pcl::PointXYZ const& p) {
      return std::array{std::floor(p.x * inverse), std::floor(p.y * inverse),
                        std::floor(p.z * inverse)};
    });
    std::vector<float> rows;
    for (auto const& p : *output) rows.insert(rows.end(), {p.x, p.y, p.z});
    return rows;
  };
  return {[=] { grid->filter(*output); }, sorted_result};
}

PclJob pcl_normals(std::vector<float> const& xyz, int k, int threads) {
  auto const input = as_cloud(xyz);
  auto const output = pcl::make_shared<pcl::PointCloud<pcl::Normal>>();
  auto const run = [=] {
    pcl::NormalEstimationOMP<pcl::PointXYZ, pcl::Normal> estimation(threads);
    estimation.setInputCloud(input);
    estimation.setKSearch(k);
    estimation.compute(*output);
  };
  auto const result = [=] {
    std::vector<float> rows;
    for (auto const& n : *output)
      rows.insert(rows.end(), {n.normal_x, n.normal_y, n.normal_z, n.curvature});
    return rows;
  };
  return {run, result};
}

std::size_t pcl_read(std::string const& path) {
  pcl::PCLPointCloud2 cloud;
  return pcl::io::loadPCDFile(path, cloud) == 0 ? cloud.data.size() / cloud.point_step : 0;
}

}  // namespace korral::peers
