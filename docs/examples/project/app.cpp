#include <iostream>

#include <korral/core.hpp>
#include <korral/graph.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const edges = korral::to_device<2>(exec, std::vector{0, 1, 1, 2, 2, 3});
  auto const graph = korral::graph::from_edges(exec, 4, edges, korral::graph::undirected);
  Kokkos::View<int*> const depths("depths", 4);
  std::cout << "deepest " << korral::graph::bfs(exec, graph, 0, depths).max_depth << '\n';
}
