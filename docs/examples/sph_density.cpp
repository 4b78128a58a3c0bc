// SPH densities in a periodic box. Each particle's kernel reaches to its 48th nearest neighbour.
#include <cstdio>

#include <korral/core.hpp>
#include <korral/particles/generators.hpp>
#include <korral/spatial.hpp>

using Vector = korral::Vector3<double>;

/// Wendland's C2 kernel, which ends at h.
KOKKOS_FUNCTION double kernel(double r, double h) {
  double const rest = 1 - r / h;
  return 21 / (2 * Kokkos::numbers::pi * h * h * h) * rest * rest * rest * rest * (5 - 4 * rest);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const gas = korral::particles::uniform_cube(10'000);
  auto const positions = korral::to_device<3>(exec, gas.positions);
  auto const mass = korral::to_device(exec, gas.masses);
  Kokkos::View<double*> const h("h", gas.size());
  Kokkos::View<double*> const density("density", gas.size());

  korral::spatial::NeighborIndex const index(exec, positions, {.box = {1, 1, 1}});
  korral::spatial::nearest_reduce(
      "smoothing lengths", exec, index, 48, 0.0, korral::Max{},
      KOKKOS_LAMBDA(int, int, Vector, double r2) { return Kokkos::sqrt(r2); }, h);
  korral::spatial::neighbor_reduce(
      "densities", exec, index, h, 0.0, korral::Plus{},
      KOKKOS_LAMBDA(int i, int j, Vector, double r2) {
        return mass(j) * kernel(Kokkos::sqrt(r2), h(i));
      },
      KOKKOS_LAMBDA(korral::Index i, double others) {
        density(i) = others + mass(i) * kernel(0, h(i));
      });

  // At random places, the others add up to 1 and a particle's own share is 14/48.
  std::printf("mean density %.1f\n", korral::reduce(exec, density) / 10'000);
}
