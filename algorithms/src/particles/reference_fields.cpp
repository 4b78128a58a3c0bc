#include <korral/particles/reference.hpp>

#include <cmath>
#include <numbers>
#include <optional>

#include <korral/particles/detail/periodic/images.hpp>

namespace korral::particles::reference {
namespace {

using std::numbers::pi;
using Wide = long double;
using WideVector = std::array<Wide, 3>;

/// What a unit mass at distance r gives: -φ, and the acceleration over r.
struct PairLaw {
  Wide depth = 0;
  Wide pull = 0;
};

/// ∫ 4π u^power W(u) du, for the cubic spline W. Gauss' three points are exact on each of its
/// pieces.
Wide spline_integral(int power, Wide from, Wide to) {
  if (from < 0.5 && to > 0.5)
    return spline_integral(power, from, 0.5) + spline_integral(power, 0.5, to);
  Wide sum = 0;
  for (int const node : {-1, 0, 1}) {
    Wide const u = (from + to + (to - from) * node * std::sqrt(0.6L)) / 2;
    Wide const density = u < 0.5 ? 1 - 6 * u * u * (1 - u) : 2 * std::pow(1 - u, 3);
    sum += 32 * density * std::pow(u, power) * (node == 0 ? 8 : 5) / 18 * (to - from);
  }
  return sum;
}

PairLaw softened_law(Wide r, Wide plummer, Wide support) {
  if (r < support) {
    Wide const outside = spline_integral(1, r / support, 1) / support;
    Wide const within = spline_integral(2, 0, r / support);
    return r == 0 ? PairLaw{outside, 0} : PairLaw{within / r + outside, within / (r * r * r)};
  }
  Wide const softened = plummer == 0 ? r : std::sqrt(r * r + plummer * plummer);
  return softened == 0 ? PairLaw{} : PairLaw{1 / softened, 1 / (softened * softened * softened)};
}

struct FieldTotal {
  WideVector acceleration{};
  Wide depth = 0;
  Wide total_pull = 0;

  void add(Wide mass, WideVector const& d, PairLaw const& law) {
    for (std::size_t a = 0; a < 3; ++a) acceleration[a] += mass * law.pull * d[a];
    depth += mass * law.depth;
  }
};

/// Ewald's sum over all of a unit mass' images and its background, less the near images' 1/r.
class EwaldRemainder {
 public:
  explicit EwaldRemainder(detail::BoxSides const& box)
      : box_(box), volume_(box[0] * box[1] * box[2]), alpha_(2.4 / std::cbrt(volume_)) {
    for (std::size_t a = 0; a < 3; ++a) {
      near_[a] = detail::near_image_reach(box, a);
      images_[a] = std::max(near_[a], static_cast<int>(cutoff / alpha_ / box[a]) + 1);
      waves_[a] = static_cast<int>(cutoff * alpha_ * box[a] / pi);
    }
    for_each_cell({}, waves_, [&](std::array<int, 3> const& n) {
      double const k = 2 * pi * std::hypot(n[0] / box[0], n[1] / box[1], n[2] / box[2]);
      double const mirrors = std::exp2(3 - std::ranges::count(n, 0));
      weights_.push_back(k == 0 ? -pi / (alpha_ * alpha_ * volume_)
                                : mirrors * 4 * pi / volume_ *
                                      std::exp(-std::pow(k / alpha_, 2) / 4) / (k * k));
    });
  }

  void add(Wide mass, WideVector const& d, FieldTotal& total) const {
    add_images(mass, d, total);
    add_waves(mass, d, total);
  }

 private:
  /// Where erfc has fallen to rounding.
  static constexpr double cutoff = 5.8;

  template <class Visit>
  static void for_each_cell(std::array<int, 3> const& below, std::array<int, 3> const& above,
                            Visit const& visit) {
    for (int x = -below[0]; x <= above[0]; ++x) {
      for (int y = -below[1]; y <= above[1]; ++y) {
        for (int z = -below[2]; z <= above[2]; ++z) visit(std::array{x, y, z});
      }
    }
  }

  void add_images(Wide mass, WideVector const& d, FieldTotal& total) const {
    std::array<double, 3> const own{static_cast<double>(d[0]), static_cast<double>(d[1]),
                                    static_cast<double>(d[2])};
    for_each_cell(images_, images_, [&](std::array<int, 3> const& n) {
      std::array const at{own[0] + n[0] * box_[0], own[1] + n[1] * box_[1],
                          own[2] + n[2] * box_[2]};
      bool const is_near =
          std::abs(n[0]) <= near_[0] && std::abs(n[1]) <= near_[1] && std::abs(n[2]) <= near_[2];
      double const square = at[0] * at[0] + at[1] * at[1] + at[2] * at[2];
      if (!is_near && alpha_ * alpha_ * square > cutoff * cutoff) return;
      double const r = std::sqrt(square);
      double const gaussian = 2 * alpha_ / std::sqrt(pi) * std::exp(-alpha_ * alpha_ * square);
      double const depth =
          r == 0 ? -gaussian : (is_near ? -std::erf(alpha_ * r) : std::erfc(alpha_ * r)) / r;
      double const pull =
          alpha_ * r < 1e-4 ? -2 * alpha_ * alpha_ * gaussian / 3 : (depth + gaussian) / square;
      total.add(mass, {at[0], at[1], at[2]}, {depth, pull});
    });
  }

  void add_waves(Wide mass, WideVector const& d, FieldTotal& total) const {
    std::array<std::vector<double>, 3> cosines;
    std::array<std::vector<double>, 3> slopes;
    for (std::size_t a = 0; a < 3; ++a) {
      for (int n = 0; n <= waves_[a]; ++n) {
        double const k = 2 * pi * n / box_[a];
        cosines[a].push_back(std::cos(k * static_cast<double>(d[a])));
        slopes[a].push_back(k * std::sin(k * static_cast<double>(d[a])));
      }
    }
    auto weight = weights_.begin();
    for_each_cell({}, waves_, [&](std::array<int, 3> const& n) {
      double const x = cosines[0][n[0]];
      double const y = cosines[1][n[1]];
      double const z = cosines[2][n[2]];
      total.add(mass * *weight++,
                {slopes[0][n[0]] * y * z, x * slopes[1][n[1]] * z, x * y * slopes[2][n[2]]},
                {x * y * z, 1});
    });
  }

  detail::BoxSides box_;
  double volume_;
  double alpha_;
  std::array<int, 3> near_{};
  std::array<int, 3> images_{};
  std::array<int, 3> waves_{};
  std::vector<double> weights_;
};

}  // namespace

Field field_at(HostBodies const& bodies, Index body, ForceOptions const& options) {
  return field_at(bodies, body, options, {});
}

Field field_at(HostBodies const& bodies, Index body, ForceOptions const& options,
               std::vector<double> const& softenings) {
  detail::BoxSides const box{options.box[0], options.box[1], options.box[2]};
  auto const shifts = detail::near_image_shifts(box);
  auto const ewald = box[0] > 0 ? std::optional(EwaldRemainder(box)) : std::nullopt;
  auto const coordinate = [&](Index i, Index a) {
    Wide const x = bodies.positions[3 * i + a];
    return ewald ? x - std::floor(x / box[a]) * box[a] : x;
  };
  FieldTotal total;
  for (Index j = 0; j < bodies.size(); ++j) {
    Wide const mass = Wide{options.G} * bodies.masses[j];
    Wide const support = softenings.empty() ? 0 : 2.8L * std::max(softenings[body], softenings[j]);
    WideVector const d{coordinate(j, 0) - coordinate(body, 0),
                       coordinate(j, 1) - coordinate(body, 1),
                       coordinate(j, 2) - coordinate(body, 2)};
    for (std::size_t image = j == body ? 1 : 0; image < shifts.size(); ++image) {
      WideVector const at{d[0] + shifts[image][0], d[1] + shifts[image][1],
                          d[2] + shifts[image][2]};
      Wide const r = std::sqrt(at[0] * at[0] + at[1] * at[1] + at[2] * at[2]);
      PairLaw const law = softened_law(r, options.softening, support);
      total.add(mass, at, law);
      total.total_pull += std::abs(mass) * law.pull * r;
    }
    if (ewald) ewald->add(mass, d, total);
  }
  auto const& [x, y, z] = total.acceleration;
  return {{static_cast<double>(x), static_cast<double>(y), static_cast<double>(z)},
          static_cast<double>(0 - total.depth),
          static_cast<double>(total.total_pull)};
}

Field lennard_jones_at(HostBodies const& bodies, Index body, LennardJonesOptions const& options,
                       std::array<double, 3> const& box) {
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

}  // namespace korral::particles::reference
