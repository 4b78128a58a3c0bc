// Drops a scan's outliers, and then finds the normals and the clusters of what is left.
#include <iostream>

#include <korral/core.hpp>
#include <korral/spatial.hpp>

namespace spatial = korral::spatial;

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  std::vector<float> xyz{0, 0, 50};  // A stray point above two patches of floor.
  for (float const x : {0.0F, 1.0F, 2.0F, 10.0F, 11.0F, 12.0F}) {
    for (float const y : {0.0F, 1.0F, 2.0F}) xyz.insert(xyz.end(), {x, y, -1});
  }
  auto const scan = korral::to_device<3>(exec, xyz);

  spatial::NeighborIndex index(exec, scan);
  auto const kept = spatial::statistical_inliers(exec, index, 4, 1.0);
  Kokkos::View<float* [3]> const points("points", kept.size());
  korral::gather(exec, kept, scan, points);

  index.rebuild(exec, points);
  Kokkos::View<float* [3], Kokkos::LayoutRight> const normals("normals", kept.size());
  Kokkos::View<float*> const curvatures("curvatures", kept.size());
  spatial::normals(exec, index, normals, curvatures, {.k = 6});
  Kokkos::View<std::int32_t*> const labels("labels", kept.size());
  auto const clusters = spatial::dbscan(exec, index, 1.5, labels, {.min_points = 4});

  std::cout << "kept " << kept.size() << "\nnz " << korral::to_host(exec, normals)[2]
            << "\nclusters " << clusters << '\n';
}
