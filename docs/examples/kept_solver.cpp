// A solver that is kept while a ball of bodies moves away from a probe.
#include <cstdio>

#include <korral/core.hpp>
#include <korral/particles.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const ball = korral::particles::cold_sphere(5000);
  auto const positions = korral::to_device<3>(exec, ball.positions);
  auto const masses = korral::to_device(exec, ball.masses);
  auto const probe = korral::to_device<3>(exec, std::vector{10.0, 0.0, 0.0});
  Kokkos::View<double* [3], Kokkos::LayoutRight> const pull("pull", 1);
  auto const move = KOKKOS_LAMBDA(korral::Index i) { positions(i, 0) -= 10; };

  korral::particles::ForceSolver solver(exec, positions, masses,
                                        {.G = 100, .method = korral::particles::Method::tree});
  solver.accelerations_at(exec, probe, pull);
  std::printf("pull %.2f\n", korral::to_host(exec, pull)[0]);

  korral::parallel_for("move", exec, 0, ball.size(), move);
  solver.update(exec, positions);
  solver.accelerations_at(exec, probe, pull);
  std::printf("then %.2f\n", korral::to_host(exec, pull)[0]);
}
