// A crystal melts in a periodic box, under a Lennard-Jones force that is written here.
#include <cmath>
#include <iomanip>
#include <iostream>

#include <korral/particles.hpp>

using korral::Index;
using korral::Vector3;
using korral::particles::PairTerm;

// Real is a SIMD vector on a CPU, so constants are converted to it.
struct ShiftedLennardJones {
  double shift;

  template <class Real>
  KOKKOS_FUNCTION PairTerm<Real> operator()(Vector3<Real> const& to_other, Real const& r2) const {
    Real const second = korral::fast_reciprocal(r2);
    Real const sixth = second * second * second;
    return {to_other * (second * sixth * (Real(24.0) - Real(48.0) * sixth)),
            Real(4.0) * sixth * (sixth - Real(1.0)) - Real(shift)};
  }
};

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  constexpr Index row = 8;
  constexpr Index atoms = row * row * row;
  constexpr double spacing = 1.1;
  constexpr double side = spacing * row;
  std::vector<double> sites;
  std::vector<double> kicks;
  for (Index i = 0; i < atoms; ++i) {
    for (Index const place : {i % row, i / row % row, i / row / row}) {
      sites.push_back(spacing * static_cast<double>(place));
      kicks.push_back(2 * std::sin(static_cast<double>(kicks.size() * kicks.size())));
    }
  }
  auto const positions = korral::to_device<3>(exec, sites);
  auto const velocities = korral::to_device<3>(exec, kicks);
  auto const masses = korral::to_device(exec, std::vector<double>(atoms, 1));

  ShiftedLennardJones const pair{4 * (std::pow(2.5, -12) - std::pow(2.5, -6))};
  auto const force =
      korral::particles::pair_force<double>(pair, {.cutoff = 2.5, .box = {side, side, side}});
  for (int round = 0; round < 2; ++round) {
    korral::particles::advance(exec, positions, velocities, masses, {.dt = 0.002, .steps = 200},
                               force);
    auto const state = korral::particles::diagnostics(exec, positions, velocities, masses, force);
    std::cout << "energy " << std::setprecision(2) << state.energy() / atoms << '\n';
  }
}
