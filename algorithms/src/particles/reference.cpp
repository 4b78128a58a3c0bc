#include <korral/particles/reference.hpp>

#include <cmath>

namespace korral::particles::reference {
namespace {

std::vector<double> all_accelerations(HostBodies const& bodies, ForceOptions const& options) {
  std::vector<double> all;
  for (Index i = 0; i < bodies.size(); ++i) {
    auto const acceleration = field_at(bodies, i, options).acceleration;
    all.insert(all.end(), acceleration.begin(), acceleration.end());
  }
  return all;
}

void add_scaled(std::vector<double>& to, std::vector<double> const& rate, double time) {
  for (std::size_t k = 0; k < to.size(); ++k) to[k] += rate[k] * time;
}

void take_leapfrog_step(HostBodies& bodies, double dt, ForceOptions const& options) {
  add_scaled(bodies.velocities, all_accelerations(bodies, options), dt / 2);
  add_scaled(bodies.positions, bodies.velocities, dt);
  add_scaled(bodies.velocities, all_accelerations(bodies, options), dt / 2);
}

std::vector<double> all_jerks(HostBodies const& bodies, ForceOptions const& options) {
  std::vector<double> jerks(bodies.positions.size());
  for (Index i = 0; i < bodies.size(); ++i) {
    for (Index j = 0; j < bodies.size(); ++j) {
      auto const d = [&](int a) {
        return bodies.positions[3 * j + a] - bodies.positions[3 * i + a];
      };
      auto const v = [&](int a) {
        return bodies.velocities[3 * j + a] - bodies.velocities[3 * i + a];
      };
      double const square =
          d(0) * d(0) + d(1) * d(1) + d(2) * d(2) + options.softening * options.softening;
      if (square == 0) continue;
      double const parting = (d(0) * v(0) + d(1) * v(1) + d(2) * v(2)) / square;
      double const pull = options.G * bodies.masses[j] / (square * std::sqrt(square));
      for (int a = 0; a < 3; ++a) jerks[3 * i + a] += pull * (v(a) - 3 * parting * d(a));
    }
  }
  return jerks;
}

/// Returns the largest change of an acceleration that the jerks didn't foresee, as a share of that
/// body's total pull.
double take_hermite_step(HostBodies& bodies, double dt, ForceOptions const& options) {
  HostBodies const start = bodies;
  auto const a0 = all_accelerations(start, options);
  auto const j0 = all_jerks(start, options);
  add_scaled(bodies.positions, start.velocities, dt);
  add_scaled(bodies.positions, a0, dt * dt / 2);
  add_scaled(bodies.positions, j0, dt * dt * dt / 6);
  add_scaled(bodies.velocities, a0, dt);
  add_scaled(bodies.velocities, j0, dt * dt / 2);
  auto const a1 = all_accelerations(bodies, options);
  auto const j1 = all_jerks(bodies, options);
  double surprise = 0;
  for (Index i = 0; i < bodies.size(); ++i) {
    double const pull = field_at(start, i, options).total_pull;
    for (Index k = 3 * i; k < 3 * i + 3; ++k) {
      bodies.velocities[k] =
          start.velocities[k] + (a0[k] + a1[k]) * dt / 2 + (j0[k] - j1[k]) * dt * dt / 12;
      bodies.positions[k] = start.positions[k] +
                            (start.velocities[k] + bodies.velocities[k]) * dt / 2 +
                            (a0[k] - a1[k]) * dt * dt / 12;
      if (pull > 0) surprise = std::max(surprise, std::abs(a1[k] - a0[k] - j0[k] * dt) / pull);
    }
  }
  return surprise;
}

/// Halves a step until it holds no surprise above η, which is as Aarseth's criterion scales.
void take_hermite_steps(HostBodies& bodies, double dt, StepOptions const& options,
                        int halvings = 0) {
  HostBodies tried = bodies;
  if (take_hermite_step(tried, dt, options.forces) <= options.eta || options.eta == 0 ||
      halvings == 50) {
    bodies = tried;
    return;
  }
  for (int half = 0; half < 2; ++half) take_hermite_steps(bodies, dt / 2, options, halvings + 1);
}

}  // namespace

Field field_at(HostBodies const& bodies, Index body, ForceOptions const& options) {
  using Wide = long double;
  std::array<Wide, 3> acceleration{};
  Wide potential = 0;
  Wide total_pull = 0;
  for (Index j = 0; j < bodies.size(); ++j) {
    std::array<Wide, 3> d{};
    Wide distance_squared = 0;
    for (int a = 0; a < 3; ++a) {
      d[a] = Wide{bodies.positions[3 * j + a]} - bodies.positions[3 * body + a];
      distance_squared += d[a] * d[a];
    }
    Wide const softened = std::sqrt(distance_squared + Wide{options.softening} * options.softening);
    if (j == body || softened == 0) continue;
    Wide const depth = Wide{options.G} * bodies.masses[j] / softened;
    Wide const pull = depth / (softened * softened);
    for (int a = 0; a < 3; ++a) acceleration[a] += pull * d[a];
    potential -= depth;
    total_pull += std::abs(pull) * std::sqrt(distance_squared);
  }
  return {{static_cast<double>(acceleration[0]), static_cast<double>(acceleration[1]),
           static_cast<double>(acceleration[2])},
          static_cast<double>(potential),
          static_cast<double>(total_pull)};
}

Field lennard_jones_at(HostBodies const& bodies, Index body, LennardJonesOptions const& options,
                       std::array<double, 3> const& box) {
  using Wide = long double;
  Field field;
  for (Index j = 0; j < bodies.size(); ++j) {
    std::array<Wide, 3> d{};
    Wide unwrapped = 0;
    for (int a = 0; a < 3; ++a) {
      d[a] = Wide{bodies.positions[3 * j + a]} - bodies.positions[3 * body + a];
      unwrapped += std::abs(d[a]);
      if (box[a] > 0 && std::abs(d[a]) > box[a] / 2) d[a] = std::remainder(d[a], Wide{box[a]});
    }
    Wide const r = std::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
    if (j == body || r >= options.cutoff) continue;
    Wide const attraction = std::pow(options.sigma / r, 6);
    Wide const repulsion = attraction * attraction;
    Wide const scale = Wide{options.epsilon} / bodies.masses[body];
    for (int a = 0; a < 3; ++a)
      field.acceleration[a] +=
          static_cast<double>(scale * (24 * attraction - 48 * repulsion) * d[a] / (r * r));
    field.potential += static_cast<double>(4 * scale * (repulsion - attraction));
    // A distance across the box is rounded as the box's side is.
    field.total_pull += static_cast<double>(std::abs(scale) * (24 * attraction + 48 * repulsion) *
                                            unwrapped / (r * r));
  }
  return field;
}

void advance(HostBodies& bodies, StepOptions const& options) {
  double const dt = options.dt;
  for (Index step = 0; step < options.steps; ++step) {
    if (options.integrator == Integrator::taylor) {
      auto const a = all_accelerations(bodies, options.forces);
      add_scaled(bodies.positions, bodies.velocities, dt);
      add_scaled(bodies.positions, a, dt * dt / 2);
      add_scaled(bodies.velocities, a, dt);
    } else if (options.integrator == Integrator::yoshida4) {
      double const outer = 1 / (2 - std::cbrt(2.0));
      for (double const share : {outer, 1 - 2 * outer, outer})
        take_leapfrog_step(bodies, share * dt, options.forces);
    } else if (options.integrator == Integrator::hermite4) {
      take_hermite_steps(bodies, dt, options);
    } else {
      take_leapfrog_step(bodies, dt, options.forces);
    }
  }
}

}  // namespace korral::particles::reference
