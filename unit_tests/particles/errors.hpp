// Measures a method's errors against the direct sum, for tests.
#pragma once

#include <algorithm>

#include <korral/particles/bodies.hpp>
#include <korral/particles/forces.hpp>

#include "support/device.hpp"

namespace korral::test {

struct ForceErrors {
  std::vector<double>
      relative;  ///< Of each body's acceleration, ascending. NaN counts as infinite.
  double worst_potential = 0;
  double total_error = 0;  ///< The root of the sum of the squares, as is the next.
  double total_size = 0;

  /// What the FMM's tolerance bounds.
  double root_mean_square() const { return ratio(total_error, total_size); }

  double percentile(std::size_t share) const {
    return relative.empty() ? 0 : relative[(relative.size() - 1) * share / 100];
  }

  template <class T, class Exact>
  void add_pulls(std::vector<T> const& found, std::vector<Exact> const& exact) {
    for (std::size_t k = 0; k < exact.size(); k += 3) {
      double const error =
          std::hypot(found[k] - exact[k], found[k + 1] - exact[k + 1], found[k + 2] - exact[k + 2]);
      double const size = std::hypot(exact[k], exact[k + 1], exact[k + 2]);
      relative.push_back(ratio(error, size));
      total_error = std::hypot(total_error, error);
      total_size = std::hypot(total_size, size);
    }
    std::ranges::sort(relative);
  }

  template <class T, class Exact>
  void add_potentials(std::vector<T> const& found, std::vector<Exact> const& exact) {
    for (std::size_t i = 0; i < exact.size(); ++i)
      worst_potential = std::max(worst_potential, ratio(found[i] - exact[i], exact[i]));
  }

  static double ratio(double error, double size) {
    if (error == 0) return 0;
    return std::isnan(error / size) ? HUGE_VAL : std::abs(error / size);
  }
};

/// The errors of a method in T, against the direct sum in double for the same rounded bodies.
template <class T>
ForceErrors errors_against_direct(particles::HostBodies const& bodies,
                                  particles::ForceOptions options) {
  std::vector<T> const positions(bodies.positions.begin(), bodies.positions.end());
  std::vector<T> const masses(bodies.masses.begin(), bodies.masses.end());
  auto const evaluate = [&]<class Real>(Real /*type*/) {
    Rows<Real> const pulls("pulls", masses.size());
    auto const depths = poisoned<Real>(std::ssize(masses));
    particles::accelerations(
        Exec{}, to_device<3>(Exec{}, std::vector<Real>(positions.begin(), positions.end())),
        device(std::vector<Real>(masses.begin(), masses.end())), pulls, depths, options);
    return std::pair{host(pulls), host(depths)};
  };
  auto const [found, found_depths] = evaluate(T{});
  options.method = particles::Method::direct;
  auto const [exact, exact_depths] = evaluate(double{});
  ForceErrors errors;
  errors.add_pulls(found, exact);
  errors.add_potentials(found_depths, exact_depths);
  return errors;
}

}  // namespace korral::test
