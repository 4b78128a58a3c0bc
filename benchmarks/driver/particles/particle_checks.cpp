#include "particles/particle_checks.hpp"
#include "common/text.hpp"

#include <cmath>
#include <iomanip>
#include <limits>

#include <korral/particles/reference.hpp>

namespace korral::driver {
namespace {

using particles::HostBodies;
using particles::Integrator;
using particles::reference::field_at;

/// Every body of a small system, and evenly spread ones of a large one.
Index sample_stride(Index bodies) {
  constexpr Index pairs_to_check = 20'000'000;
  constexpr Index fewest_samples = 32;
  Index const samples = std::max(fewest_samples, pairs_to_check / std::max<Index>(bodies, 1));
  return std::max<Index>(1, bodies / samples);
}

/// The share of a sum of forces by which a method may be off. The tree's first missing term is of
/// third order, and the FMM's tolerance is a mean that single bodies exceed.
double expansion_error(particles::ForceOptions const& options) {
  if (options.method == particles::Method::fmm) return 30 * options.tolerance;
  return options.method == particles::Method::tree ? 0.1 * std::pow(options.theta, 3) : 0;
}

/// The reference's field, and how far beyond rounding a right result may lie from it.
struct Expected : particles::reference::Field {
  double potential_scale;
  double pull_slack;
  double potential_slack;
};

Expected expected_at(HostBodies const& bodies, Index body, io::Checkpoint const& start,
                     double epsilon) {
  if (!start.info.pair) {
    auto const field = field_at(bodies, body, start.run.forces);
    double const share = expansion_error(start.run.forces);
    return {field, std::abs(field.potential), share * field.total_pull,
            share * std::abs(field.potential)};
  }
  // A pair that lies at the cutoff, to rounding, may be counted or not.
  particles::LennardJonesOptions const pair = *start.info.pair;
  double const blur = 4 * epsilon * (pair.cutoff + std::ranges::max(start.info.box));
  auto const within = [&](double cutoff) {
    return particles::reference::lennard_jones_at(bodies, body, {cutoff, pair.sigma, pair.epsilon},
                                                  start.info.box);
  };
  auto const field = within(pair.cutoff + blur);
  double const doubt = field.total_pull - within(pair.cutoff - blur).total_pull;
  return {field, field.total_pull * pair.cutoff, doubt, doubt * pair.cutoff};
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

/// A step of several stages can't be followed for one body alone, so the reference takes it for
/// all. How far a right result may lie from it is found by nudging the reference's input and
/// accuracy.
void check_whole_step(Checker const& check, Index stride, HostBodies const& before,
                      HostBodies const& after, particles::StepOptions options) {
  options.steps = 1;
  HostBodies expected = before;
  particles::reference::advance(expected, options);
  HostBodies nudged = before;
  for (std::size_t k = 0; k < nudged.positions.size(); ++k) {
    nudged.positions[k] *= 1 + check.epsilon * static_cast<double>(k * k % 7);
  }
  particles::StepOptions coarser = options;
  coarser.eta = std::min(16 * options.eta, 1.0);
  particles::reference::advance(nudged, coarser);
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
    double const kick = 4 * dt *
                        (field_at(before, i, options.forces).total_pull +
                         field_at(expected, i, options.forces).total_pull);
    double const kick_slack = kick * expansion_error(options.forces);
    for (Index k = 3 * i; k < 3 * i + 3; ++k) {
      double const speed = std::abs(before.velocities[k]) + kick;
      check(i * stride, "a coordinate of", after.positions[k], expected.positions[k],
            std::abs(before.positions[k]) + speed * dt, position_slack + kick_slack * dt);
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
  for (Index i = 0; i < bodies.size(); i += sample_stride(bodies.size())) {
    Expected const field = expected_at(bodies, i, start, epsilon);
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
                particles::StepOptions const& options, Advance const& advanced, double epsilon,
                Share const& share) {
  Checker const check{input, epsilon};
  if (options.integrator == Integrator::yoshida4 || options.integrator == Integrator::hermite4) {
    // Of a large system, the library and the reference both move a sample of the bodies.
    constexpr Index most_bodies = 200;
    Index const stride = (share.sum(before.size()) + most_bodies - 1) / most_bodies;
    if (stride <= 1) return check_whole_step(check, 1, before, after, options);
    HostBodies const sample = every(stride, before);
    return check_whole_step(check, stride, sample, advanced(sample, 1), options);
  }
  double const dt = options.dt;
  for (Index i = 0; i < before.size(); i += 4 * sample_stride(before.size()) - 3) {
    auto const early = expected_at(before, i, start, epsilon);
    auto const late = options.integrator == particles::Integrator::leapfrog
                          ? expected_at(after, i, start, epsilon)
                          : early;
    for (int axis = 0; axis < 3; ++axis) {
      double const x = before.positions[3 * i + axis];
      double const v = before.velocities[3 * i + axis];
      double const a = early.acceleration[axis];
      double const side = start.info.box.at(axis);
      double const got = after.positions[3 * i + axis];
      double const moved = x + v * dt + a * dt * dt / 2;
      check(i, "a coordinate of", got, side > 0 ? got + std::remainder(moved - got, side) : moved,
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
