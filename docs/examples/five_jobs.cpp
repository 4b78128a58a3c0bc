// Each of the five jobs on a tiny input.
#include <iostream>

#include <korral/core.hpp>
#include <korral/graph.hpp>
#include <korral/particles.hpp>
#include <korral/points.hpp>

using Exec = korral::DefaultExecutionSpace;
using korral::Index;

template <class View>
void print(Exec const& exec, char const* name, View const& view) {
  std::cout << name;
  for (auto const value : korral::to_host(exec, view)) std::cout << ' ' << value;
  std::cout << '\n';
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;

  std::cout << "sum "
            << korral::transform_reduce(
                   "sum", exec, 0, 100, KOKKOS_LAMBDA(Index i) { return i; })
            << '\n';

  auto const edges = korral::to_device<2>(exec, std::vector{0, 1, 1, 2});
  auto const path = korral::graph::from_edges(exec, 3, edges, korral::graph::undirected);
  Kokkos::View<int*, Exec> const depths("depths", 3);
  korral::graph::bfs(exec, path, 0, depths);
  print(exec, "depths", depths);

  Kokkos::View<std::int64_t*, Exec> const sums("sums", 3);
  korral::graph::degree_sum(exec, path, sums);
  print(exec, "degree sums", sums);

  auto const positions = korral::to_device<3>(exec, std::vector<double>{0, 0, 0, 2, 0, 0});
  auto const masses = korral::to_device(exec, std::vector<double>{1, 1});
  Kokkos::View<double* [3], Exec> const accelerations("accelerations", 2);
  korral::particles::accelerations(exec, positions, masses, accelerations);
  print(exec, "pull", Kokkos::subview(accelerations, std::pair{0, 1}, 0));

  auto const kept = korral::points::decimate(exec, positions, {.voxel = 0.5});
  std::cout << "cells " << kept.points.extent(0) << '\n';
}
