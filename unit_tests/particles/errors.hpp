// Measures a method's errors against the direct sum or the reference, for tests.
#pragma once

#include <algorithm>

#include <korral/particles/forces.hpp>
#include <korral/particles/generators.hpp>
#include <korral/particles/reference.hpp>

#include "support/device.hpp"

namespace korral::test {

inline particles::HostBodies random_charges(Index count) {
  auto bodies = particles::uniform_cube(count);
  for (Index i = 0; i < count; ++i) bodies.masses[i] = i % 2 == 0 ? 1 : -1;
  return bodies;
}

/// Unit charges as masses, at spacing 1.
inline particles::HostBodies rock_salt(int side) {
  particles::HostBodies salt;
  for (int i = 0; i < side * side * side; ++i) {
    std::array const site{i % side, i / side % side, i / (side * side)};
    salt.positions.insert(salt.positions.end(), site.begin(), site.end());
    salt.masses.push_back((site[0] + site[1] + site[2]) % 2 == 0 ? 1 : -1);
  }
  salt.velocities.resize(salt.positions.size());
  return salt;
}

template <class T>
std::vector<T> as(std::vector<double> const& values) {
  return {values.begin(), values.end()};
}

/// With every number one that float holds.
inline particles::HostBodies in_float(particles::HostBodies bodies) {
  for (auto* const values : {&bodies.positions, &bodies.masses})
    std::ranges::copy(as<float>(*values), values->begin());
  return bodies;
}

/// Accelerations and potentials on the device, which show what was never written.
template <class T>
struct FieldViews {
  Rows<T> pulls;
  Array<T> depths;

  explicit FieldViews(Index count)
      : pulls(to_device<3>(Exec{}, std::vector<T>(3 * count, 77))), depths(poisoned<T>(count)) {}
};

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

/// The reference's field at every `stride`-th body.
class ReferenceFields {
 public:
  ReferenceFields(particles::HostBodies const& bodies, particles::ForceOptions const& options,
                  Index stride, std::vector<double> const& softenings = {})
      : stride_(stride) {
    for (Index i = 0; i < bodies.size(); i += stride) {
      auto const field = particles::reference::field_at(bodies, i, options, softenings);
      pulls_.insert(pulls_.end(), field.acceleration.begin(), field.acceleration.end());
      depths_.push_back(field.potential);
    }
  }

  /// The root-mean-square error of the accelerations, or if that is less the worst of a potential
  /// over the greatest.
  template <class T>
  double error_of(std::vector<T> const& pulls, std::vector<T> const& depths) const {
    ForceErrors errors;
    std::vector<T> some;
    double const greatest =
        std::abs(std::ranges::max(depths_, {}, [](double x) { return std::abs(x); }));
    for (Index k = 0; k < std::ssize(depths_); ++k) {
      some.insert(some.end(), &pulls[3 * k * stride_], &pulls[3 * k * stride_] + 3);
      errors.worst_potential = std::max(
          errors.worst_potential, ForceErrors::ratio(depths[k * stride_] - depths_[k], greatest));
    }
    errors.add_pulls(some, pulls_);
    return std::max(errors.root_mean_square(), errors.worst_potential);
  }

  template <class T>
  double error_of(FieldViews<T> const& found) const {
    return error_of(host(found.pulls), host(found.depths));
  }

 private:
  Index stride_;
  std::vector<double> pulls_;
  std::vector<double> depths_;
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
