#include <korral/mpi/detail/spatial/bisection.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace korral::mpi::detail {
namespace {

using Samples = std::span<std::array<double, 3>>;

double quantile(Samples samples, int axis, std::size_t place) {
  std::ranges::nth_element(samples, samples.begin() + static_cast<std::ptrdiff_t>(place), {},
                           [=](auto const& p) { return p.at(axis); });
  return samples[place].at(axis);
}

/// An earlier axis wins a near tie, so that other samples of a cube give the same cuts.
int longest_axis(Samples samples) {
  int longest = 0;
  double length = 0;
  std::size_t const outliers = samples.size() / 50;
  for (int axis = 0; axis < 3 && !samples.empty(); ++axis) {
    double const high = quantile(samples, axis, samples.size() - 1 - outliers);
    double const spread = high - quantile(samples, axis, outliers);
    if (spread <= 1.2 * length) continue;
    longest = axis;
    length = spread;
  }
  return longest;
}

void bisect(Samples samples, DomainNode node, std::vector<DomainNode>& nodes) {
  int const axis = node.axis = node.ranks == 1 ? 0 : longest_axis(samples);
  nodes.push_back(node);
  if (node.ranks == 1) return;
  DomainNode lower = node;
  DomainNode upper = node;
  lower.ranks = node.ranks / 2;
  upper.ranks -= lower.ranks;
  upper.first_rank += lower.ranks;
  std::size_t const below = samples.size() * lower.ranks / node.ranks;
  lower.high[axis] = upper.low[axis] = std::clamp(
      samples.empty() ? 0 : quantile(samples, axis, below), node.low[axis], node.high[axis]);
  bisect(samples.first(below), lower, nodes);
  bisect(samples.subspan(below), upper, nodes);
}

}  // namespace

std::vector<DomainNode> bisect_space(std::vector<std::array<double, 3>> samples,
                                     std::array<double, 3> const& box, int ranks) {
  std::erase_if(samples, [](auto const& p) { return std::isnan(p[0]); });
  DomainNode whole{{}, {}, 0, ranks};
  for (int axis = 0; axis < 3; ++axis) {
    constexpr double far = std::numeric_limits<double>::infinity();
    whole.low[axis] = box.at(axis) > 0 ? 0 : -far;
    whole.high[axis] = box.at(axis) > 0 ? box.at(axis) : far;
  }
  std::vector<DomainNode> nodes;
  bisect(samples, whole, nodes);
  return nodes;
}

}  // namespace korral::mpi::detail
