// The distinct cells of a cloud, by zip, sort and unique.
#include <iostream>

#include <korral/core.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const points = korral::zip(korral::to_device(exec, std::vector{3.2F, 0.1F, 0.4F, 0.2F}),
                                  korral::to_device(exec, std::vector{0.0F, 2.1F, 0.3F, 0.1F}),
                                  korral::to_device(exec, std::vector{0.1F, 0.9F, 0.0F, 0.2F}));
  auto const table = korral::to_device<3>(exec, std::vector<int>(12));
  auto const axis = [&](int a) { return Kokkos::subview(table, Kokkos::ALL, a); };
  auto const cells = korral::zip(axis(0), axis(1), axis(2));

  korral::transform(
      exec, points, cells, KOKKOS_LAMBDA(float x, float y, float z) {
        return korral::Tuple(Kokkos::round(x), Kokkos::round(y), Kokkos::round(z));
      });
  korral::sort(exec, cells);
  auto const count = korral::unique(exec, cells);

  auto const rows = korral::to_host(exec, table);
  for (korral::Index k = 0; k < 3 * count; k += 3) {
    std::cout << "cell " << rows[k] << ' ' << rows[k + 1] << ' ' << rows[k + 2] << '\n';
  }
}
