// A column of rough grains of mixed sizes collapses into a pile, in two dimensions. With a file's
// name, it draws them there as SVG.
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>

#include <korral/core/transfer.hpp>
#include <korral/particles.hpp>

using korral::Index;
using korral::Vector3;

constexpr double stiffness = 2e4;
constexpr double damping = 60;
constexpr double friction = 0.6;

// A spring and a dashpot along the line of centres, and friction across it: Haff and Werner, 1986.
// A grain is its radius and its velocity.
struct Contact {
  template <class Real>
  KOKKOS_FUNCTION korral::particles::PairTerm<Real> operator()(Kokkos::Array<Real, 3> const& a,
                                                               Kokkos::Array<Real, 3> const& b,
                                                               Vector3<Real> const& displacement,
                                                               Real const& distance_squared) const {
    Real const zero(0.0);
    Real const inverse = korral::fast_rsqrt(distance_squared);
    Real const overlap = a[0] + b[0] - distance_squared * inverse;
    Vector3<Real> const normal = displacement * inverse;
    Vector3<Real> const motion{b[1] - a[1], b[2] - a[2], zero};
    Real const spring = Real(stiffness) * overlap - Real(damping) * dot(motion, normal);
    Real const push = korral::select(zero < overlap && zero < spring, spring, zero);
    Vector3<Real> const slip = motion - normal * dot(motion, normal);
    Real const drag = Real(friction) * push * korral::fast_rsqrt(dot(slip, slip) + Real(0.01));
    return {slip * drag - normal * push};
  }
};

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  constexpr Index columns = 12;
  constexpr Index grains = 50 * columns;
  korral::particles::HostBodies start;
  std::vector<double> sizes;
  for (Index i = 0; i < grains; ++i) {
    Index const row = i / columns;
    double const x = static_cast<double>(2 * (i % columns) + row % 2 - columns) / 2;
    start.positions.insert(start.positions.end(), {x, static_cast<double>(row) + 0.5, 0});
    sizes.push_back(0.3 + 0.02 * static_cast<double>(i * i * i % 1009 % 11));
  }
  auto const positions = korral::to_device<3>(exec, start.positions);
  auto const velocities = korral::to_device<3>(exec, std::vector<double>(3 * grains));
  auto const masses = korral::to_device(exec, std::vector<double>(grains, 1));
  auto const radii = korral::to_device(exec, sizes);

  auto const grain = KOKKOS_LAMBDA(Index i, Vector3<double> const& velocity) {
    return Kokkos::Array<double, 3>{radii(i), velocity.x, velocity.y};
  };
  auto const weight_and_floor = KOKKOS_LAMBDA(Index i, Vector3<double> const& at,
                                              Vector3<double> const& velocity, double /*time*/) {
    double const overlap = radii(i) - at.y;
    return overlap > 0 ? Vector3<double>{0, stiffness * overlap - 5, 0} - velocity * (4 * damping)
                       : Vector3<double>{0, -5, 0};
  };
  auto const force = korral::particles::pair_force<double>(grain, Contact{}, {.cutoff = 1}) +
                     korral::particles::body_force<double>(weight_and_floor);
  korral::particles::advance(exec, positions, velocities, masses, {.dt = 1e-3, .steps = 8000},
                             force);

  auto const xyz = korral::to_host(exec, positions);
  double height = 0;
  for (Index i = 0; i < grains; ++i) height = std::max(height, xyz[3 * i + 1]);
  std::cout << "the column of 50 fell to " << std::setprecision(2) << height << '\n';
  if (argc > 1) {
    std::ofstream picture(argv[1]);
    picture << std::setprecision(4)
            << R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="-35 -22 70 23">)"
            << R"(<path d="M-35 0h70v1h-70z" fill="gray"/>)" << '\n';
    for (Index i = 0; i < grains; ++i) {
      picture << "<circle cx='" << xyz[3 * i] << "' cy='" << -xyz[3 * i + 1] << "' r='" << sizes[i]
              << "' fill='" << (i / (10 * columns) % 2 == 0 ? "peru" : "teal") << "'/>";
    }
    picture << "</svg>\n";
  }
}
