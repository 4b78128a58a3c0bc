#include "particles/expected_fields.hpp"

#include <cmath>

#include "particles/force_settings.hpp"

namespace korral::driver {

/// The tree's first missing term is of third order, and the FMM's tolerance is a mean that single
/// bodies exceed. A box's far images are a polynomial under any method.
double expansion_error(particles::ForceOptions const& options) {
  if (options.method == particles::Method::fmm) return 30 * options.tolerance;
  double const least = options.box[0] > 0 ? 1e-9 : 0;
  return least + (options.method == particles::Method::tree ? 0.1 * std::pow(options.theta, 3) : 0);
}

ExpectedFields::ExpectedFields(particles::HostBodies const& bodies, io::Checkpoint const& settings,
                               double epsilon, bool as_accelerations)
    : bodies_(bodies),
      info_(settings.info),
      options_(settings.run.forces),
      epsilon_(epsilon),
      as_accelerations_(as_accelerations),
      softenings_(info_.softenings.value_or(std::vector<double>{})) {
  if (info_.charges) {
    charged_ = {bodies.positions, {}, *info_.charges};
    options_.G = -options_.G;
  }
  bool const is_periodic = options_.box[0] > 0;
  if (bodies.size() == 0 || !(info_.charges || is_periodic)) return;
  particles::HostBodies sizes = info_.charges ? charged_ : bodies;
  double total = 0;
  for (double& mass : sizes.masses) total += mass = std::abs(mass);
  unsigned_depth_ = std::abs(
      particles::reference::field_at(sizes, 0, {options_.softening, options_.G}, softenings_)
          .potential);
  if (is_periodic)
    unsigned_depth_ += 30 * std::abs(options_.G) * total / std::ranges::min(options_.box);
  for (Index const body : {bodies.size() / 3, 2 * bodies.size() / 3}) {
    auto const [x, y, z] = long_range_field(body).acceleration;
    usual_pull_ += std::hypot(x, y, z);
  }
}

Expected ExpectedFields::at(Index body) const {
  Expected sum = info_.pair ? pairs_at(body, *info_.pair) : Expected{};
  if (!has_long_range(info_)) return sum;
  Expected const far = long_range_at(body);
  double const factor =
      info_.charges && as_accelerations_ ? charged_.masses[body] / bodies_.masses[body] : 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    sum.acceleration.at(axis) += factor * far.acceleration.at(axis);
  sum.potential += factor * far.potential;
  sum.total_pull += std::abs(factor) * far.total_pull;
  for (auto const bound :
       {&Expected::potential_scale, &Expected::pull_slack, &Expected::potential_slack})
    sum.*bound += std::abs(factor) * far.*bound;
  return sum;
}

particles::reference::Field ExpectedFields::long_range_field(Index body) const {
  return particles::reference::field_at(info_.charges ? charged_ : bodies_, body, options_,
                                        softenings_);
}

Expected ExpectedFields::long_range_at(Index body) const {
  auto const field = long_range_field(body);
  double const share = expansion_error(options_);
  double const depth = std::abs(field.potential);
  if (unsigned_depth_ == 0) return {field, depth, share * field.total_pull, share * depth};
  // A share of the sum of the terms' sizes would let anything pass.
  auto const [x, y, z] = field.acceleration;
  return {field, depth + unsigned_depth_,
          share * (std::hypot(x, y, z) + usual_pull_ + field.total_pull / 100),
          share * (depth + unsigned_depth_ / 100)};
}

/// A pair that lies at the cutoff, to rounding, may be counted or not.
Expected ExpectedFields::pairs_at(Index body, particles::LennardJonesOptions const& pair) const {
  double const blur = 4 * epsilon_ * (pair.cutoff + std::ranges::max(info_.box));
  auto const within = [&](double cutoff) {
    return particles::reference::lennard_jones_at(bodies_, body, {cutoff, pair.sigma, pair.epsilon},
                                                  info_.box);
  };
  auto const field = within(pair.cutoff + blur);
  double const doubt = field.total_pull - within(pair.cutoff - blur).total_pull;
  return {field, field.total_pull * pair.cutoff, doubt, doubt * pair.cutoff};
}

}  // namespace korral::driver
