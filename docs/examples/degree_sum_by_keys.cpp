// Degree sums from a list of arcs that is sorted by source. Vertex 3 is isolated.
#include <iostream>

#include <korral/core.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const from = korral::to_device(exec, std::vector{0, 1, 1, 2});
  auto const to = korral::to_device(exec, std::vector{1, 0, 2, 1});
  auto const array = [&] { return korral::to_device(exec, std::vector<std::int64_t>(4)); };
  auto const degrees = array();
  auto const vertices = array();
  auto const sums = array();

  korral::histogram(exec, from, degrees);
  auto const rows =
      korral::reduce_by_key(exec, from, korral::permuted(degrees, to), vertices, sums);
  // Vertices without arcs have no row, so each sum is added at its own vertex.
  korral::for_each(
      exec, korral::slice(korral::zip(korral::permuted(degrees, vertices), sums), 0, rows),
      KOKKOS_LAMBDA(std::int64_t& total, std::int64_t sum) { total += sum; });

  std::cout << "degree sums";
  for (auto const total : korral::to_host(exec, degrees)) std::cout << ' ' << total;
  std::cout << '\n';
}
