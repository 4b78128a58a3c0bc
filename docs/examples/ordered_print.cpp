// Prints device memory in order, from the device.
#include <korral/core.hpp>

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const squares = korral::to_device(exec, std::vector{0, 1, 4});

  korral::sequential_for(
      "print", exec, 0, 3,
      KOKKOS_LAMBDA(int i) { Kokkos::printf("%d squared is %d\n", i, squares(i)); });
  exec.fence();
}
