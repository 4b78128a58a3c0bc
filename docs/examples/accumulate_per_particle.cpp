// The pull of unit springs on each particle: a sum that is returned, not kept in a functor.
#include <iostream>

#include <korral/core.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const x = korral::to_device(exec, std::vector<double>{0, 1, 2});

  std::cout << "ax";
  for (korral::Index i = 0; i < 3; ++i) {
    auto const pull = korral::transform_reduce(
        exec, x, korral::Vector3<double>{}, korral::Plus{},
        KOKKOS_LAMBDA(double other) { return korral::Vector3<double>{other - x(i), 0, 0}; });
    std::cout << ' ' << pull.x;
  }
  std::cout << '\n';
}
