#include "cloud/las_grid.hpp"

#include <cmath>
#include <iomanip>

#include "cloud/cloud_columns.hpp"

namespace korral::io::detail {
namespace {

constexpr double most_steps = std::numeric_limits<std::int32_t>::max();

class GridFitter {
 public:
  GridFitter(points::HostCloud const& cloud, LasHeader& header, Share const& share)
      : cloud_(cloud), header_(header), share_(share) {
    low_.fill(std::numeric_limits<double>::infinity());
    high_.fill(-std::numeric_limits<double>::infinity());
    for_each_coordinate([&](std::size_t a, double x) {
      low_[a] = std::min(low_[a], x);
      high_[a] = std::max(high_[a], x);
    });
    for (std::size_t a = 0; a < 3; ++a) {
      low_[a] = -greatest(share, -low_[a]);
      high_[a] = greatest(share, high_[a]);
    }
  }

  bool fits() const {
    for (std::size_t a = 0; a < 3 && low_[a] <= high_[a]; ++a) {
      for (double const x : {low_[a], high_[a]}) {
        double const steps = std::nearbyint((x - header_.offset[a]) / header_.scale[a]);
        if (!(steps >= -most_steps - 1 && steps <= most_steps)) return false;
      }
    }
    return true;
  }

  /// Moves the offset to the points' middle, by whole multiples of `unit`.
  void center(std::array<double, 3> const& unit) {
    for (std::size_t a = 0; a < 3 && low_[a] <= high_[a]; ++a)
      header_.offset[a] +=
          unit[a] * std::round((low_[a] / 2 + high_[a] / 2 - header_.offset[a]) / unit[a]);
  }

  /// How far the grid is from a coordinate, where that is more than the coordinate's own rounding.
  double error() const {
    double const epsilon = cloud_.xyz.index() == 0 ? 0x1p-23 : 0x1p-50;
    double largest = 0;
    for_each_coordinate([&](std::size_t a, double x) {
      double const from_offset = x - header_.offset[a];
      double const gap =
          std::abs(std::nearbyint(from_offset / header_.scale[a]) * header_.scale[a] - from_offset);
      if (gap > epsilon * std::abs(x) + 0x1p-50 * std::abs(from_offset))
        largest = std::max(largest, gap);
    });
    return greatest(share_, largest);
  }

  /// Millimetres if they hold the points exactly, and otherwise the finest power of ten that fits.
  void choose() {
    auto const try_digits = [&](int digits) {
      header_.scale.fill(1 / std::pow(10.0, digits));
      header_.offset = {};
      double const unit = std::max(1.0, header_.scale[0]);
      if (!fits()) center({unit, unit, unit});
      return fits();
    };
    constexpr int most_digits = 9;
    int digits = 3;
    while (digits > -most_digits && !try_digits(digits)) --digits;
    while (digits < most_digits && error() > 0 && try_digits(digits + 1)) ++digits;
    try_digits(digits);
  }

 private:
  template <class Use>
  void for_each_coordinate(Use const& use) const {
    std::visit(
        [&](auto const& xyz) {
          for (std::size_t k = 0; k < xyz.size(); k += 3) {
            if (!std::isfinite(xyz[k]) || !std::isfinite(xyz[k + 1]) || !std::isfinite(xyz[k + 2]))
              continue;
            for (std::size_t a = 0; a < 3; ++a) use(a, xyz[k + a]);
          }
        },
        cloud_.xyz);
  }

  points::HostCloud const& cloud_;
  LasHeader& header_;
  Share const& share_;
  std::array<double, 3> low_{};
  std::array<double, 3> high_{};
};

}  // namespace

std::vector<std::string> fit_grid(std::string const& name, points::HostCloud const& cloud,
                                  LasHeader& header, Share const& share) {
  GridFitter grid(cloud, header, share);
  std::vector<std::string> notes;
  if (!cloud.las) {
    grid.choose();
    notes.push_back(concat("chose the scale ", header.scale[0], "; no coordinate system is known"));
  } else if (!grid.fits()) {
    grid.center(header.scale);
    notes.push_back(concat("moved the offset to ", std::setprecision(15), header.offset[0], ", ",
                           header.offset[1], ", ", header.offset[2],
                           ", so that the points fit in 32 bits"));
  }
  if (!grid.fits())
    fail(name, "the points span more than 2^32 steps of the scale, ", header.scale[0]);
  if (double const error = grid.error(); error > 0)
    notes.push_back(concat("rounding to the scale moved a coordinate by up to ", error));
  return notes;
}

}  // namespace korral::io::detail
