// A pair function of one's own: for each point on a line, how many others lie within a distance.
#include <iostream>

#include <korral/core.hpp>

using korral::Index;

struct Within {
  float radius;

  // Real is float on a GPU, and a SIMD vector of floats on a CPU.
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 1> operator()(Kokkos::Array<Real, 1> const& target,
                                                    Kokkos::Array<Real, 1> const& source) const {
    Real const gap = source[0] - target[0];
    return {korral::select(gap * gap <= Real(radius * radius), Real(1), Real(0))};
  }
};

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  auto const x = korral::to_device(exec, std::vector<float>{0, 1, 2, 9});
  auto const counts = korral::to_device(exec, std::vector<int>(4));

  auto const load = KOKKOS_LAMBDA(Index i) { return Kokkos::Array<float, 1>{x(i)}; };
  auto const store = KOKKOS_LAMBDA(Index i, Kokkos::Array<float, 1> const& sum) {
    counts(i) = static_cast<int>(sum[0]);
  };
  korral::all_pairs("count", exec, 4, 4, load, load, Within{1.5F}, store, {.skip_diagonal = true});

  std::cout << "neighbours";
  for (int const count : korral::to_host(exec, counts)) std::cout << ' ' << count;
  std::cout << '\n';
}
