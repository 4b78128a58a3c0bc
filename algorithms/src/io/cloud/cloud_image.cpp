#include <algorithm>
#include <cmath>

#include <korral/io/images.hpp>

#include "common/picture.hpp"

namespace korral::io {

using namespace detail;

namespace {

constexpr int side = 800;
using Axes = std::array<std::vector<double>, 3>;

Axes finite_points(points::HostCloud const& cloud) {
  Axes axes;
  std::visit(
      [&](auto const& xyz) {
        for (std::size_t k = 0; k < xyz.size(); k += 3) {
          if (!std::isfinite(xyz[k]) || !std::isfinite(xyz[k + 1]) || !std::isfinite(xyz[k + 2]))
            continue;
          for (std::size_t a = 0; a < 3; ++a) axes.at(a).push_back(xyz[k + a]);
        }
      },
      cloud.xyz);
  return axes;
}

/// A view of most of a cloud, so that a few strays don't shrink it.
class Camera {
 public:
  explicit Camera(Axes const& points) {
    for (std::size_t a = 0; a < 3 && !points[0].empty(); ++a) {
      double const low = quantile(points.at(a), 0.005) / 2;
      double const high = quantile(points.at(a), 0.995) / 2;
      middle_.at(a) = low + high;
      reach_.at(a) = high - low;
    }
    for (int a = 1; a >= 0; --a) {
      if (reach_.at(a) < reach_.at(depth_)) depth_ = a;
    }
  }

  /// Each pixel's level from 0 to 1: that of the nearest point on it, or 0.
  std::vector<double> draw(Axes const& points) const {
    constexpr double tiny = std::numeric_limits<double>::min();
    int const right = depth_ == 0 ? 1 : 0;
    int const up = depth_ == 2 ? 1 : 2;
    double const reach = std::max(1.15 * std::ranges::max(reach_), tiny);
    int const dot = points[0].size() < 2'000 ? 3 : 1 + static_cast<int>(points[0].size() < 50'000);
    std::vector<double> levels(side * side);
    for (std::size_t i = 0; i < points[0].size(); ++i) {
      auto const offset = [&](int a) { return points.at(a)[i] - middle_.at(a); };
      double const column = (1 + offset(right) / reach) * side / 2;
      double const row = (1 - offset(up) / reach) * side / 2;
      if (!(column >= 0 && column < side - dot && row >= 0 && row < side - dot)) continue;
      double const level =
          0.65 + 0.35 * std::clamp(offset(depth_) / std::max(reach_.at(depth_), tiny), -1.0, 1.0);
      for (int k = 0; k < dot * dot; ++k) {
        double& pixel =
            levels[(static_cast<int>(row) + k / dot) * side + static_cast<int>(column) + k % dot];
        pixel = std::max(pixel, level);
      }
    }
    return levels;
  }

 private:
  std::array<double, 3> middle_{};
  std::array<double, 3> reach_{};
  int depth_ = 2;
};

}  // namespace

void write_cloud_image(std::filesystem::path const& path, points::HostCloud const& before,
                       points::HostCloud const& after) {
  constexpr double divider = 0.25;
  Axes const input = finite_points(before);
  Camera const camera(input);
  auto const left = camera.draw(input);
  auto const right = camera.draw(finite_points(after));
  Colors colors;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) append_color(colors, left[row * side + column]);
    for (int column = 0; column < side; ++column)
      append_color(colors, column == 0 ? divider : right[row * side + column]);
  }
  write_png(path, 2 * side, side, colors);
}

}  // namespace korral::io
