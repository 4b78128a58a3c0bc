#include <korral/particles.hpp>

#include "particles/errors.hpp"

namespace korral::test {
namespace {

using Four = Kokkos::Array<double, 4>;

/// Σ m / r², which no built-in sum gives, with a monopole and a dipole for each cell.
struct InverseSquare {
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 1> operator()(Kokkos::Array<Real, 4> const& target,
                                                    Kokkos::Array<Real, 4> const& source) const {
    Vector3<Real> const d{source[0] - target[0], source[1] - target[1], source[2] - target[2]};
    return {source[3] / dot(d, d)};
  }

  KOKKOS_FUNCTION static Four moments(Four const& source) { return {0, 0, 0, source[3]}; }

  KOKKOS_FUNCTION static Four shifted(Four const& m, Vector3<double> const& by) {
    return {m[0] + m[3] * by.x, m[1] + m[3] * by.y, m[2] + m[3] * by.z, m[3]};
  }

  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 1> field(Kokkos::Array<Real, 4> const& /*target*/,
                                               Vector3<Real> const& d,
                                               Kokkos::Array<Real, 4> const& m) const {
    return {(m[3] - Real(2.0) * dot(d, Vector3<Real>{m[0], m[1], m[2]}) / dot(d, d)) / dot(d, d)};
  }
};

/// The worst relative error against a plain loop.
double tree_sum_error(std::vector<double> const& targets, std::vector<double> const& sources,
                      particles::TreeSumOptions const& options) {
  auto const load = [](std::vector<double> const& xyz) { return to_device<3>(Exec{}, xyz); };
  Rows<double> const to = load(targets);
  Rows<double> const from = load(sources);
  auto const sums = poisoned<double>(std::ssize(targets) / 3);
  particles::tree_sum(
      "korral::test", Exec{}, std::ssize(targets) / 3, std::ssize(sources) / 3,
      KOKKOS_LAMBDA(Index i) { return Four{to(i, 0), to(i, 1), to(i, 2), 0}; },
      KOKKOS_LAMBDA(Index j) {
        return Four{from(j, 0), from(j, 1), from(j, 2), 1 + static_cast<double>(j % 3)};
      },
      InverseSquare{}, InverseSquare{},
      KOKKOS_LAMBDA(Index i, Kokkos::Array<double, 1> const& sum) { sums(i) = sum[0]; }, options);
  auto const found = host(sums);
  double worst = 0;
  for (std::size_t i = 0; i < found.size(); i += 13) {
    double exact = 0;
    for (std::size_t j = 0; j < sources.size() / 3; ++j) {
      if (options.skip_diagonal && i == j) continue;
      Vector3<double> const d{sources[3 * j] - targets[3 * i],
                              sources[3 * j + 1] - targets[3 * i + 1],
                              sources[3 * j + 2] - targets[3 * i + 2]};
      exact += static_cast<double>(1 + j % 3) / dot(d, d);
    }
    worst = std::max(worst, ForceErrors::ratio(found[i] - exact, exact));
  }
  return worst;
}

TEST(TreeSum, ConvergesToThePlainSum) {
  auto const points = particles::plummer_sphere(4000).positions;
  auto const error = [&](double theta) { return tree_sum_error(points, points, {theta, true}); };
  EXPECT_LT(error(0.5), 2e-2);
  EXPECT_GT(error(0.5), 1e-4);
  EXPECT_LT(error(0.25), error(0.5) / 3);
  EXPECT_LT(error(0), 1e-13);
}

TEST(TreeSum, TakesOtherTargetsHeapsAndNoSources) {
  auto const targets = random_values<double>(999, -2, 2);
  auto sources = particles::plummer_sphere(2000).positions;
  std::fill_n(sources.begin(), 600, 0.25);
  EXPECT_LT(tree_sum_error(targets, sources, {}), 2e-2);
  EXPECT_EQ(tree_sum_error(targets, {}, {}), 0);
  sources[7] = NAN;
  EXPECT_TRUE(fails_with("source 2 has a position that is not finite",
                         [&] { tree_sum_error(targets, sources, {}); }));
}

}  // namespace
}  // namespace korral::test
