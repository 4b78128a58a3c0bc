// Writes a cloud, reads it back, and writes a thinner one.
#include <korral/core.hpp>
#include <korral/io.hpp>
#include <korral/points.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  korral::io::write_cloud("scan.pcd", {std::vector<float>{0.25, 0, 0, 4.5, 0, 0, 0.75, 0, 0}},
                          {korral::io::CloudEncoding::binary_compressed});

  auto const cloud = korral::io::read_cloud("scan.pcd");
  auto const xyz = korral::to_device<3>(exec, std::get<std::vector<float>>(cloud.xyz));
  auto const kept = korral::points::decimate(exec, xyz, {.voxel = 1});
  korral::io::write_cloud("-", {korral::to_host(exec, kept.points)});
}
