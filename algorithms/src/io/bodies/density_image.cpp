#include <korral/io/images.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/picture.hpp"

namespace korral::io {

using namespace detail;

namespace {

constexpr int side = 800;
using Pixels = std::vector<double>;

/// Where all bodies are massless, each counts alike.
Pixels project(particles::HostBodies const& bodies) {
  Pixels pixels(side * side);
  if (bodies.size() == 0) return pixels;
  std::array<std::vector<double>, 2> offsets;
  std::vector<double> distances(bodies.size());
  for (int axis = 0; axis < 2; ++axis) {
    auto& along = offsets.at(axis);
    for (Index i = 0; i < bodies.size(); ++i) along.push_back(bodies.positions.at(3 * i + axis));
    double const middle = quantile(along, 0.5);
    for (Index i = 0; i < bodies.size(); ++i)
      distances[i] = std::max(distances[i], std::abs(along[i] -= middle));
  }
  double const reach =
      std::max(1.1 * quantile(distances, 0.96), std::numeric_limits<double>::min());
  bool const has_mass = std::ranges::max(bodies.masses) > 0;
  for (Index i = 0; i < bodies.size(); ++i) {
    double const column = (1 + offsets[0][i] / reach) * side / 2;
    double const row = (1 - offsets[1][i] / reach) * side / 2;
    if (!(column >= 0 && column < side && row >= 0 && row < side)) continue;
    pixels[static_cast<int>(row) * side + static_cast<int>(column)] +=
        has_mass ? bodies.masses[i] : 1;
  }
  return pixels;
}

/// Blurs the rows and returns them as columns, so that two calls blur both ways.
Pixels blur_and_transpose(Pixels const& pixels, double width) {
  Pixels blurred(pixels.size());
  int const reach = static_cast<int>(std::ceil(4 * width));
  for (int shift = -reach; shift <= reach; ++shift) {
    double const weight = std::exp(-shift * shift / (2 * width * width));
    for (int column = std::max(0, -shift); column < std::min(side, side - shift); ++column) {
      for (int row = 0; row < side; ++row)
        blurred[column * side + row] += weight * pixels[row * side + column + shift];
    }
  }
  return blurred;
}

}  // namespace

void write_density_image(std::filesystem::path const& path, particles::HostBodies const& bodies) {
  constexpr double decades = 4;
  // Few bodies are drawn larger.
  double const width =
      std::clamp(300 / std::sqrt(static_cast<double>(bodies.size() + 1)), 0.7, 3.0);
  Pixels const density = blur_and_transpose(blur_and_transpose(project(bodies), width), width);
  double const peak = std::ranges::max(density);
  Colors colors;
  for (double const value : density) {
    append_color(colors, value > 0 ? std::fmax(1 + std::log10(value / peak) / decades, 0) : 0);
  }

  write_png(path, side, side, colors);
}

}  // namespace korral::io
