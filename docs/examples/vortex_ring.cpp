// Vortex particles: the velocity that a ring of them induces on itself, by Biot and Savart's law.
#include <cstdio>

#include <korral/core.hpp>
#include <korral/particles/tree_sum.hpp>

using Kokkos::Array;
using korral::Index;
using korral::Vector3;

template <class Real>
KOKKOS_FUNCTION Array<Real, 3> cross(Vector3<Real> const& a, Vector3<Real> const& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A source is a position and a strength, and a cell's moments are the sum of its strengths.
struct BiotSavart {
  double core_squared;

  template <class Real>
  KOKKOS_FUNCTION Array<Real, 3> field(Array<Real, 3> const& /*target*/,
                                       Vector3<Real> const& offset,
                                       Array<Real, 3> const& strength) const {
    Real const factor = korral::times_rsqrt_cubed(Real(0.25 / Kokkos::numbers::pi),
                                                  dot(offset, offset) + Real(core_squared));
    return cross(offset * factor, {strength[0], strength[1], strength[2]});
  }

  KOKKOS_FUNCTION static Array<double, 3> moments(Array<double, 6> const& source) {
    return {source[3], source[4], source[5]};
  }

  KOKKOS_FUNCTION static Array<double, 3> shifted(Array<double, 3> const& moments,
                                                  Vector3<double> const& /*offset*/) {
    return moments;
  }

  template <class Real>
  KOKKOS_FUNCTION Array<Real, 3> operator()(Array<Real, 3> const& at,
                                            Array<Real, 6> const& s) const {
    return field(at, {s[0] - at[0], s[1] - at[1], s[2] - at[2]}, {s[3], s[4], s[5]});
  }
};

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  korral::DefaultExecutionSpace const exec;
  Index const count = 4000;
  double const arc = 2 * Kokkos::numbers::pi / count;
  auto const vortex = KOKKOS_LAMBDA(Index j) {
    double const x = Kokkos::cos(arc * static_cast<double>(j));
    double const y = Kokkos::sin(arc * static_cast<double>(j));
    return Array<double, 6>{x, y, 0, -y * arc, x * arc, 0};
  };
  Kokkos::View<double*> const speed("speed", count);

  BiotSavart const kernel{0.05 * 0.05};
  korral::particles::tree_sum(
      "velocities", exec, count, count,
      KOKKOS_LAMBDA(Index i) { return Array<double, 3>{vortex(i)[0], vortex(i)[1], 0}; }, vortex,
      kernel, kernel, KOKKOS_LAMBDA(Index i, Array<double, 3> const& u) { speed(i) = u[2]; },
      {.theta = 0.3});

  // A thin ring of radius and circulation 1, with this core δ, moves at (ln(8/δ) - 1) / 4π = 0.324.
  std::printf("the ring moves at %.2f\n", korral::reduce(exec, speed) / count);
}
