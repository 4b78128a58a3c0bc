#include <korral/particles/generators.hpp>

#include <cmath>
#include <numbers>

#include <korral/core/detail/random.hpp>
#include <korral/core/error.hpp>

namespace korral::particles {
namespace {

void append_isotropic(std::vector<double>& triples, double length, detail::RandomStream& random) {
  double const z = 2 * random.uniform() - 1;
  double const angle = 2 * std::numbers::pi * random.uniform();
  double const across = length * std::sqrt(1 - z * z);
  triples.insert(triples.end(), {across * std::cos(angle), across * std::sin(angle), length * z});
}

/// A speed as a share q of the escape speed has density q² (1 - q²)^(7/2), which stays under 0.1.
double draw_share_of_escape_speed(detail::RandomStream& random) {
  while (true) {
    double const q = random.uniform();
    if (0.1 * random.uniform() < q * q * std::pow(1 - q * q, 3.5)) return q;
  }
}

void subtract_mean(std::vector<double>& triples, Index count) {
  for (int axis = 0; axis < 3; ++axis) {
    double sum = 0;
    for (Index i = 0; i < count; ++i) sum += triples[3 * i + axis];
    for (Index i = 0; i < count; ++i) triples[3 * i + axis] -= sum / static_cast<double>(count);
  }
}

}  // namespace

// Aarseth, Hénon and Wielen, "A comparison of numerical methods for the study of star cluster
// dynamics", 1974.
HostBodies plummer_sphere(Index count, std::uint64_t seed) {
  if (count < 0) {
    detail::fail("korral::particles::plummer_sphere", "the count is ", count,
                 ", which is negative");
  }
  constexpr double scale_radius = 3 * std::numbers::pi / 16;
  constexpr double mass_drawn = 0.999;  // The rest lies so far out that it would shift the centre.
  HostBodies bodies;
  bodies.masses.assign(count, 1 / static_cast<double>(std::max<Index>(count, 1)));
  bodies.positions.reserve(3 * count);
  bodies.velocities.reserve(3 * count);
  for (Index i = 0; i < count; ++i) {
    detail::RandomStream random(seed, i);
    double const enclosed_mass = mass_drawn * (1 - random.uniform());
    double const radius = scale_radius / std::sqrt(std::pow(enclosed_mass, -2.0 / 3) - 1);
    double const escape_speed = std::sqrt(2 / std::hypot(radius, scale_radius));
    append_isotropic(bodies.positions, radius, random);
    append_isotropic(bodies.velocities, escape_speed * draw_share_of_escape_speed(random), random);
  }
  subtract_mean(bodies.positions, count);
  subtract_mean(bodies.velocities, count);
  return bodies;
}

}  // namespace korral::particles
