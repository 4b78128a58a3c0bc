#include <korral/particles/reference.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace korral::particles::reference {
namespace {

std::vector<double> all_accelerations(HostBodies const& bodies, ForceOptions const& options,
                                      std::vector<double> const& softenings = {}) {
  std::vector<double> all;
  for (Index i = 0; i < bodies.size(); ++i) {
    auto const acceleration = field_at(bodies, i, options, softenings).acceleration;
    all.insert(all.end(), acceleration.begin(), acceleration.end());
  }
  return all;
}

void add_scaled(std::vector<double>& to, std::vector<double> const& rate, double time) {
  for (std::size_t k = 0; k < to.size(); ++k) to[k] += rate[k] * time;
}

void take_leapfrog_step(HostBodies& bodies, double dt, ForceOptions const& options,
                        std::vector<double> const& softenings) {
  add_scaled(bodies.velocities, all_accelerations(bodies, options, softenings), dt / 2);
  add_scaled(bodies.positions, bodies.velocities, dt);
  add_scaled(bodies.velocities, all_accelerations(bodies, options, softenings), dt / 2);
}

/// Times are shares of the step.
void take_leapfrog_block_steps(HostBodies& bodies, StepOptions const& options,
                               std::vector<double> const& softenings) {
  auto const count = static_cast<std::size_t>(bodies.size());
  double const mean_mass =
      std::reduce(bodies.masses.begin(), bodies.masses.end()) / static_cast<double>(count);
  std::vector<double> starts(count);
  std::vector<double> ends(count);
  std::vector<double> pulls(3 * count);
  while (count > 0 && std::ranges::min(ends) <= 1) {
    double const now = std::ranges::min(ends);
    HostBodies predicted = bodies;
    for (std::size_t k = 0; k < 3 * count; ++k) {
      double const h = (now - starts[k / 3]) * options.dt;
      predicted.positions[k] += (bodies.velocities[k] + pulls[k] * h / 2) * h;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (ends[i] != now) continue;
      auto const a =
          field_at(predicted, static_cast<Index>(i), options.forces, softenings).acceleration;
      for (std::size_t k = 3 * i; k < 3 * i + 3; ++k) {
        bodies.positions[k] = predicted.positions[k];
        bodies.velocities[k] += (pulls[k] + a.at(k % 3)) * (now - starts[i]) * options.dt / 2;
        pulls[k] = a.at(k % 3);
      }
      double const pull = std::hypot(a[0], a[1], a[2]);
      double const length = std::max(softenings.empty() ? options.forces.softening : softenings[i],
                                     std::sqrt(std::abs(options.forces.G) * mean_mass / pull));
      double const longest = std::sqrt(2 * options.eta * length / pull) / std::abs(options.dt);
      double share = 1;
      while (std::fmod(now, share) != 0 || (longest > 0 && share > std::max(longest, 0x1p-50)))
        share /= 2;
      starts[i] = now;
      ends[i] = now + share;
    }
  }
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

void advance(HostBodies& bodies, StepOptions const& options) { advance(bodies, options, {}); }

void advance(HostBodies& bodies, StepOptions const& options,
             std::vector<double> const& softenings) {
  double const dt = options.dt;
  for (Index step = 0; step < options.steps; ++step) {
    if (options.integrator == Integrator::taylor) {
      auto const a = all_accelerations(bodies, options.forces, softenings);
      add_scaled(bodies.positions, bodies.velocities, dt);
      add_scaled(bodies.positions, a, dt * dt / 2);
      add_scaled(bodies.velocities, a, dt);
    } else if (options.integrator == Integrator::yoshida4) {
      double const outer = 1 / (2 - std::cbrt(2.0));
      for (double const share : {outer, 1 - 2 * outer, outer})
        take_leapfrog_step(bodies, share * dt, options.forces, softenings);
    } else if (options.integrator == Integrator::hermite4) {
      take_hermite_steps(bodies, dt, options);
    } else if (options.block_steps) {
      take_leapfrog_block_steps(bodies, options, softenings);
    } else {
      take_leapfrog_step(bodies, dt, options.forces, softenings);
    }
  }
}

}  // namespace korral::particles::reference
