#include "particle_checks.hpp"

#include <cmath>
#include <iomanip>
#include <limits>

#include <korral/core/error.hpp>
#include <korral/particles/reference.hpp>

namespace korral::driver {
namespace {

using particles::reference::field_at;

/// Every body of a small system, and evenly spread ones of a large one.
Index sample_stride(Index bodies) {
  constexpr Index pairs_to_check = 20'000'000;
  constexpr Index fewest_samples = 32;
  Index const samples = std::max(fewest_samples, pairs_to_check / std::max<Index>(bodies, 1));
  return std::max<Index>(1, bodies / samples);
}

struct Checker {
  std::string const& input;
  double epsilon;

  /// `scale` is the size of the terms that were added up.
  void operator()(Index body, char const* what, double got, double expected, double scale) const {
    constexpr double allowed_roundings = 100;
    bool const is_float = epsilon > std::numeric_limits<double>::epsilon();
    double const smallest =
        is_float ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    if (std::abs(got - expected) <= allowed_roundings * epsilon * (scale + smallest)) return;
    detail::fail(input, "--verify failed: body ", body + 1, " has ", what, " ",
                 std::setprecision(17), got, ", but the reference gives ", expected);
  }
};

}  // namespace

void check_forces(std::string const& input, particles::HostBodies const& bodies,
                  particles::ForceOptions const& options, std::vector<double> const& accelerations,
                  std::vector<double> const& potentials, double epsilon) {
  Checker const check{input, epsilon};
  for (Index i = 0; i < bodies.size(); i += sample_stride(bodies.size())) {
    auto const field = field_at(bodies, i, options);
    for (int axis = 0; axis < 3; ++axis) {
      check(i, "an acceleration of", accelerations[3 * i + axis], field.acceleration[axis],
            field.total_pull);
    }
    check(i, "a potential of", potentials[i], field.potential, std::abs(field.potential));
  }
}

void check_step(std::string const& input, particles::HostBodies const& before,
                particles::HostBodies const& after, particles::StepOptions const& options,
                double epsilon) {
  Checker const check{input, epsilon};
  double const dt = options.dt;
  for (Index i = 0; i < before.size(); i += 4 * sample_stride(before.size()) - 3) {
    auto const early = field_at(before, i, options.forces);
    auto const late = options.integrator == particles::Integrator::leapfrog
                          ? field_at(after, i, options.forces)
                          : early;
    for (int axis = 0; axis < 3; ++axis) {
      double const x = before.positions[3 * i + axis];
      double const v = before.velocities[3 * i + axis];
      double const a = early.acceleration[axis];
      check(i, "a coordinate of", after.positions[3 * i + axis], x + v * dt + a * dt * dt / 2,
            std::abs(x) + std::abs(v * dt) + early.total_pull * dt * dt);
      check(i, "a velocity of", after.velocities[3 * i + axis],
            v + (a + late.acceleration[axis]) * dt / 2,
            std::abs(v) + (early.total_pull + late.total_pull) * std::abs(dt));
    }
  }
}

}  // namespace korral::driver
