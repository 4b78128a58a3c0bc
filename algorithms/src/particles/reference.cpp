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

void advance(HostBodies& bodies, StepOptions const& options) {
  double const dt = options.dt;
  for (Index step = 0; step < options.steps; ++step) {
    auto const a = all_accelerations(bodies, options.forces);
    if (options.integrator == Integrator::taylor) {
      add_scaled(bodies.positions, bodies.velocities, dt);
      add_scaled(bodies.positions, a, dt * dt / 2);
      add_scaled(bodies.velocities, a, dt);
    } else {
      add_scaled(bodies.velocities, a, dt / 2);
      add_scaled(bodies.positions, bodies.velocities, dt);
      add_scaled(bodies.velocities, all_accelerations(bodies, options.forces), dt / 2);
    }
  }
}

}  // namespace korral::particles::reference
