#include <korral/particles/generators.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <korral/core/detail/support/random.hpp>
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

/// The sum of every `stride`-th term(k) from `first` on, over all shares. It is in fixed point, so
/// that it doesn't depend on them. Terms are below 128.
template <class Term>
double exact_sum(std::size_t first, std::size_t end, std::size_t stride, Share const& share,
                 Term const& term) {
  constexpr int limb_bits = 40;
  __int128 own = 0;
  for (std::size_t k = first; k < end; k += stride) own += static_cast<Index>(term(k) * 0x1p56);
  __int128 sum = share.sum(static_cast<Index>(own >> 2 * limb_bits));
  for (int const shift : {limb_bits, 0})
    sum = (sum << limb_bits) +
          share.sum(static_cast<Index>(own >> shift & detail::low_bits(limb_bits)));
  return static_cast<double>(sum) * 0x1p-56;
}

void subtract_mean(std::vector<double>& triples, Index count, Share const& share) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    double const sum =
        exact_sum(axis, triples.size(), 3, share, [&](std::size_t k) { return triples[k]; });
    for (std::size_t k = axis; k < triples.size(); k += 3)
      triples[k] -= sum / static_cast<double>(count);
  }
}

HostBodies equal_masses(char const* function, Index count, Share const& share) {
  if (count < 0) detail::fail(function, "the count is ", count, ", which is negative");
  HostBodies bodies;
  bodies.masses.assign(share.size(count), 1 / static_cast<double>(std::max<Index>(count, 1)));
  bodies.positions.reserve(3 * bodies.size());
  bodies.velocities.reserve(3 * bodies.size());
  return bodies;
}

/// Adds the positions and velocities of bodies `begin` to `end` of a sphere of `count`. Aarseth,
/// Hénon and Wielen, "A comparison of numerical methods for the study of star cluster dynamics",
/// 1974.
void draw_plummer(HostBodies& bodies, Index begin, Index end, Index count, std::uint64_t seed,
                  Share const& share) {
  constexpr double scale_radius = 3 * std::numbers::pi / 16;
  constexpr double mass_drawn = 0.999;  // The rest lies so far out that it would shift the centre.
  for (Index i = begin; i < end; ++i) {
    detail::RandomStream random(seed, i);
    double const enclosed_mass = mass_drawn * (1 - random.uniform());
    double const radius = scale_radius / std::sqrt(std::pow(enclosed_mass, -2.0 / 3) - 1);
    double const escape_speed = std::sqrt(2 / std::hypot(radius, scale_radius));
    append_isotropic(bodies.positions, radius, random);
    append_isotropic(bodies.velocities, escape_speed * draw_share_of_escape_speed(random), random);
  }
  subtract_mean(bodies.positions, count, share);
  subtract_mean(bodies.velocities, count, share);
}

/// Draws from v² f(E), by a table that is finest at the low speeds of the cusp. Hernquist, "An
/// analytical model for spherical galaxies and bulges", 1990, equation 17.
double draw_hernquist_speed(double radius, detail::RandomStream& random) {
  constexpr int steps = 64;
  double const depth = 1 / (1 + radius);
  auto const speed_at = [&](double step) {
    return std::sqrt(2 * depth) * std::pow(step / steps, 2);
  };
  std::array<double, steps + 1> below{};
  for (int k = 0; k < steps; ++k) {
    double const speed = speed_at(k + 0.5);
    double const square = depth - speed * speed / 2;
    double const rest = 1 - square;
    double const density = 3 * std::asin(std::sqrt(square)) -
                           std::sqrt(square * rest) * (1 - 2 * square) * (8 * square * rest + 3);
    below.at(k + 1) = below.at(k) + (k + 0.5) * speed * speed * std::max(density, 0.0) /
                                        (rest * rest * std::sqrt(rest));
  }
  double const drawn = random.uniform() * below.back();
  auto const k = std::ranges::upper_bound(below, drawn) - below.begin() - 1;
  return speed_at(static_cast<double>(k) + (drawn - below.at(k)) / (below.at(k + 1) - below.at(k)));
}

}  // namespace

HostBodies plummer_sphere(Index count, std::uint64_t seed, Share const& share) {
  HostBodies bodies = equal_masses("korral::particles::plummer_sphere", count, share);
  draw_plummer(bodies, share.begin(count), share.begin(count) + bodies.size(), count, seed, share);
  return bodies;
}

HostBodies hernquist_sphere(Index count, std::uint64_t seed, Share const& share) {
  constexpr double mass_drawn = 0.98;  // Out to 99 scale radii.
  HostBodies bodies = equal_masses("korral::particles::hernquist_sphere", count, share);
  for (Index i = 0; i < bodies.size(); ++i) {
    detail::RandomStream random(seed, share.begin(count) + i);
    double const root = std::sqrt(mass_drawn * (1 - random.uniform()));
    double const radius = root / (1 - root);
    append_isotropic(bodies.positions, radius, random);
    append_isotropic(bodies.velocities,
                     draw_hernquist_speed(radius, random) / std::sqrt(mass_drawn), random);
  }
  subtract_mean(bodies.velocities, count, share);
  return bodies;
}

HostBodies cold_sphere(Index count, std::uint64_t seed, Share const& share) {
  HostBodies bodies = equal_masses("korral::particles::cold_sphere", count, share);
  for (Index i = 0; i < bodies.size(); ++i) {
    detail::RandomStream random(seed, share.begin(count) + i);
    append_isotropic(bodies.positions, std::cbrt(random.uniform()), random);
  }
  subtract_mean(bodies.positions, count, share);
  bodies.velocities.assign(3 * bodies.size(), 0);
  return bodies;
}

HostBodies uniform_cube(Index count, std::uint64_t seed, Share const& share) {
  HostBodies bodies = equal_masses("korral::particles::uniform_cube", count, share);
  for (Index i = 0; i < bodies.size(); ++i) {
    detail::RandomStream random(seed, share.begin(count) + i);
    for (int axis = 0; axis < 3; ++axis) bodies.positions.push_back(random.uniform());
  }
  bodies.velocities.assign(3 * bodies.size(), 0);
  return bodies;
}

double fcc_side(Index cells) {
  constexpr double spacing = 1.6795961913825073;  // The cube root of 4 / 0.8442.
  return spacing * static_cast<double>(cells);
}

HostBodies fcc_lattice(Index cells, std::uint64_t seed, Share const& share) {
  constexpr double temperature = 1.44;
  constexpr Index most_cells = 100'000;
  char const* const name = "korral::particles::fcc_lattice";
  if (cells < 1 || cells > most_cells)
    detail::fail(name, "there are ", cells, " cells along a side, outside [1, ", most_cells, "]");
  Index const count = 4 * cells * cells * cells;
  HostBodies bodies = equal_masses(name, count, share);
  std::ranges::fill(bodies.masses, 1);
  for (Index i = share.begin(count); i < share.begin(count) + bodies.size(); ++i) {
    constexpr int halves[4][3] = {{0, 0, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}};
    detail::RandomStream random(seed, i);
    Index cell = i / 4;
    for (int const half : halves[i % 4]) {
      bodies.positions.push_back(fcc_side(2 * (cell % cells) + half) / 2);
      bodies.velocities.push_back(random.uniform() - 0.5);
      cell /= cells;
    }
  }
  std::vector<double>& v = bodies.velocities;
  subtract_mean(v, count, share);
  double const squares =
      exact_sum(0, v.size(), 1, share, [&](std::size_t k) { return v[k] * v[k]; });
  double const scale = std::sqrt(temperature * static_cast<double>(3 * count - 3) / squares);
  for (double& component : v) component *= scale;
  return bodies;
}

HostBodies colliding_spheres(Index count, std::uint64_t seed, Share const& share) {
  HostBodies bodies = equal_masses("korral::particles::colliding_spheres", count, share);
  for (double const side : {-1, 1}) {
    Index const size = side < 0 ? count / 2 : count - count / 2;
    Index const begin = share.begin(count) - (side < 0 ? 0 : count / 2);
    HostBodies sphere;
    draw_plummer(sphere, std::max<Index>(begin, 0), std::min(begin + bodies.size(), size), size,
                 side < 0 ? seed : ~seed, share);
    std::array<double, 3> const place{3 * side, 0.75 * side, 0};
    std::array<double, 3> const drift{-0.2 * side, 0, 0};
    for (std::size_t k = 0; k < sphere.positions.size(); ++k) {
      bodies.positions.push_back(sphere.positions[k] + place.at(k % 3));
      // With half the mass at the same size, speeds in equilibrium are smaller by √2.
      bodies.velocities.push_back(sphere.velocities[k] / std::numbers::sqrt2 + drift.at(k % 3));
    }
  }
  subtract_mean(bodies.positions, count, share);
  subtract_mean(bodies.velocities, count, share);
  return bodies;
}

}  // namespace korral::particles
