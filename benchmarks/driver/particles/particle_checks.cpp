#include "particles/particle_checks.hpp"
#include "common/text.hpp"
#include "particles/expected_fields.hpp"

#include <cmath>
#include <iomanip>
#include <limits>

#include <korral/particles/reference.hpp>

namespace korral::driver {
namespace {

using particles::HostBodies;
using particles::Integrator;

/// Every body of a small system, and evenly spread ones of a large one. Ewald's sum is slow.
Index sample_stride(Index bodies, particles::ForceOptions const& options) {
  bool const is_periodic = options.box[0] > 0;
  Index const pairs_to_check = is_periodic ? 40'000 : 20'000'000;
  Index const fewest_samples = is_periodic ? 4 : 32;
  Index const samples = std::max(fewest_samples, pairs_to_check / std::max<Index>(bodies, 1));
  return std::max<Index>(1, bodies / samples);
}

struct Checker {
  std::string const& input;
  double epsilon;

  /// `scale` is the size of the terms that were added up, and `slack` any error beyond their
  /// rounding.
  void operator()(Index body, char const* what, double got, double expected, double scale,
                  double slack) const {
    constexpr double allowed_roundings = 100;
    bool const is_float = epsilon > std::numeric_limits<double>::epsilon();
    double const smallest =
        is_float ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
    if (std::abs(got - expected) <= allowed_roundings * epsilon * (scale + smallest) + slack)
      return;
    fail(input, "--verify failed: body ", body + 1, " has ", what, " ", std::setprecision(17), got,
         ", but the reference gives ", expected);
  }
};

double largest_gap(std::vector<double> const& a, std::vector<double> const& b) {
  double gap = 0;
  for (std::size_t k = 0; k < a.size(); ++k) gap = std::max(gap, std::abs(a[k] - b[k]));
  return gap;
}

double nearest_image(double x, double near, double side) {
  return side > 0 ? near + std::remainder(x - near, side) : x;
}

/// A step of several stages can't be followed for one body alone, so the reference takes it for
/// all. How far a right result may lie from it is found by nudging the reference's input and
/// accuracy.
void check_whole_step(Checker const& check, Index stride, io::Checkpoint const& start,
                      HostBodies const& after) {
  HostBodies const& before = start.bodies;
  auto const softenings = start.info.softenings.value_or(std::vector<double>{});
  particles::StepOptions options = start.run;
  options.steps = 1;
  HostBodies expected = before;
  particles::reference::advance(expected, options, softenings);
  HostBodies nudged = before;
  for (std::size_t k = 0; k < nudged.positions.size(); ++k) {
    nudged.positions[k] *= 1 + check.epsilon * static_cast<double>(k * k % 7);
  }
  particles::StepOptions coarser = options;
  coarser.eta = std::min(16 * options.eta, 1.0);
  particles::reference::advance(nudged, coarser, softenings);
  // The library may split a step that the reference takes whole at either accuracy.
  HostBodies halved = expected;
  if (options.integrator == Integrator::hermite4 && options.eta > 0) {
    particles::StepOptions finer = options;
    finer.dt /= 2;
    finer.steps = 2;
    particles::reference::advance(halved = before, finer);
  }
  auto const slack = [&](std::vector<double> HostBodies::* part) {
    constexpr double margin = 20;
    return margin * std::max(largest_gap(expected.*part, nudged.*part),
                             largest_gap(expected.*part, halved.*part));
  };
  double const position_slack = slack(&HostBodies::positions);
  double const velocity_slack = slack(&HostBodies::velocities);
  double const dt = std::abs(options.dt);
  for (Index i = 0; i < before.size(); ++i) {
    double const kick =
        4 * dt *
        (particles::reference::field_at(before, i, options.forces, softenings).total_pull +
         particles::reference::field_at(expected, i, options.forces, softenings).total_pull);
    double const kick_slack = kick * expansion_error(options.forces);
    for (Index k = 3 * i; k < 3 * i + 3; ++k) {
      double const speed = std::abs(before.velocities[k]) + kick;
      double const side = start.info.box.at(k % 3);
      check(i * stride, "a coordinate of", after.positions[k],
            nearest_image(expected.positions[k], after.positions[k], side),
            std::abs(before.positions[k]) + side + speed * dt, position_slack + kick_slack * dt);
      check(i * stride, "a velocity of", after.velocities[k], expected.velocities[k], speed,
            velocity_slack + kick_slack);
    }
  }
}

}  // namespace

HostBodies every(Index stride, HostBodies const& bodies) {
  HostBodies some;
  for (Index i = 0; i < bodies.size(); i += stride) {
    some.positions.insert(some.positions.end(), &bodies.positions[3 * i],
                          &bodies.positions[3 * i] + 3);
    some.velocities.insert(some.velocities.end(), &bodies.velocities[3 * i],
                           &bodies.velocities[3 * i] + 3);
    some.masses.push_back(bodies.masses[i]);
  }
  return some;
}

void check_forces(std::string const& input, particles::HostBodies const& bodies,
                  io::Checkpoint const& start, std::vector<double> const& accelerations,
                  std::vector<double> const& potentials, double epsilon) {
  Checker const check{input, epsilon};
  ExpectedFields const fields(bodies, start, epsilon, start.info.pair.has_value());
  for (Index i = 0; i < bodies.size(); i += sample_stride(bodies.size(), start.run.forces)) {
    Expected const field = fields.at(i);
    for (int axis = 0; axis < 3; ++axis) {
      check(i, "an acceleration of", accelerations[3 * i + axis], field.acceleration[axis],
            field.total_pull, field.pull_slack);
    }
    check(i, "a potential of", potentials[i], field.potential, field.potential_scale,
          field.potential_slack);
  }
}

void check_step(std::string const& input, particles::HostBodies const& before,
                particles::HostBodies const& after, io::Checkpoint const& start,
                particles::StepOptions const& options, TakeStep const& take_step, double epsilon,
                Share const& share) {
  Checker const check{input, epsilon};
  if (options.integrator == Integrator::yoshida4 || options.integrator == Integrator::hermite4 ||
      options.block_steps) {
    // Of a large system, the library and the reference both move a sample of the bodies.
    Index const most_bodies = options.forces.box[0] > 0 ? 50 : 200;
    Index const stride = std::max<Index>(share.sum(before.size()) - 1, 0) / most_bodies + 1;
    io::Checkpoint sample = start;
    sample.bodies = every(stride, before);
    sample.run = options;
    if (auto& softenings = sample.info.softenings) {
      for (Index i = 0; i < sample.bodies.size(); ++i) (*softenings)[i] = (*softenings)[i * stride];
      softenings->resize(sample.bodies.size());
    }
    return check_whole_step(check, stride, sample, stride == 1 ? after : take_step(sample));
  }
  double const dt = options.dt;
  ExpectedFields const fields_before(before, start, epsilon, true);
  ExpectedFields const fields_after(after, start, epsilon, true);
  for (Index i = 0; i < before.size(); i += 4 * sample_stride(before.size(), options.forces) - 3) {
    auto const early = fields_before.at(i);
    auto const late =
        options.integrator == particles::Integrator::leapfrog ? fields_after.at(i) : early;
    for (int axis = 0; axis < 3; ++axis) {
      double const x = before.positions[3 * i + axis];
      double const v = before.velocities[3 * i + axis];
      double const a = early.acceleration[axis];
      double const side = start.info.box.at(axis);
      double const got = after.positions[3 * i + axis];
      double const moved = x + v * dt + a * dt * dt / 2;
      check(i, "a coordinate of", got, nearest_image(moved, got, side),
            std::abs(x) + side + std::abs(v * dt) + early.total_pull * dt * dt,
            early.pull_slack * dt * dt);
      check(i, "a velocity of", after.velocities[3 * i + axis],
            v + (a + late.acceleration[axis]) * dt / 2,
            std::abs(v) + (early.total_pull + late.total_pull) * std::abs(dt),
            (early.pull_slack + late.pull_slack) * std::abs(dt));
    }
  }
}

}  // namespace korral::driver
