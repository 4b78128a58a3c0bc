// Boxes of indices, a loop that depends on its order, zipped arrays, and a count that stays on the
// device.
#include <iostream>

#include <korral/core.hpp>

using Exec = korral::DefaultExecutionSpace;
using korral::Index;

void fill_a_table(Exec const& exec) {
  Kokkos::View<Index**, Kokkos::LayoutRight, Exec> const table("table", 3, 4);
  korral::parallel_for(
      "products", exec, {1, 1}, {3, 4}, KOKKOS_LAMBDA(Index i, Index j) { table(i, j) = i * j; });
  std::cout << "corner " << korral::to_host(exec, table).back() << '\n';
}

void debug_a_loop(Exec const& exec) {
  Kokkos::View<int*, Exec> const a("a", 3);
  korral::fill(exec, a, 1);
  auto const body = KOKKOS_LAMBDA(Index i) { a(i) += a(i - 1); };
  auto const report = korral::check_order_independence("sums", exec, 1, 3, body, std::tie(a));
  if (!report) std::cout << report.message << '\n';
}

void take_zipped_elements(Exec const& exec) {
  auto const positions = korral::to_device(exec, std::vector{0.F});
  auto const both = korral::zip(positions, korral::to_device(exec, std::vector{1.F}));
  using Pair = korral::Tuple<float&, float&>;
  korral::for_each(exec, both, KOKKOS_LAMBDA(float& x, float v) { x += v; });
  korral::for_each(exec, both, KOKKOS_LAMBDA(Pair t) { korral::get<0>(t) += korral::get<1>(t); });
  // A copy: writing to it changes no array.
  korral::for_each(
      exec, both, KOKKOS_LAMBDA(korral::Tuple<float, float> t) { korral::get<0>(t) += 5; });
  std::cout << "moved to " << korral::to_host(exec, positions)[0] << '\n';
}

void keep_the_count_on_the_device(Exec const& exec) {
  auto const in = korral::to_device(exec, std::vector{1, 2, 3});
  Kokkos::View<int*, Exec> const out("out", 3);
  auto const is_odd = KOKKOS_LAMBDA(int value) { return value % 2 != 0; };
  korral::Workspace<> workspace;
  for (int step = 0; step < 2; ++step) korral::sort(exec, in, workspace);
  Kokkos::View<Index, Exec> const kept("kept");
  korral::copy_if(exec, in, out, is_odd, kept, workspace);
  std::cout << "kept " << korral::to_host(exec, kept)[0] << '\n';
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  fill_a_table(exec);
  debug_a_loop(exec);
  take_zipped_elements(exec);
  keep_the_count_on_the_device(exec);
}
