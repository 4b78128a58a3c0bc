// Divides a periodic box's images into the near ones, which each method sums as it sums the box
// itself, and the far ones, whose pull is smooth throughout the box.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <korral/particles/detail/namespace.hpp>

namespace korral::particles::detail {

using BoxSides = std::array<double, 3>;

/// No far image is nearer than this share of the longest side.
inline constexpr double far_image_gap = 0.9;
/// The longest side over the shortest. There are then 867 near images.
inline constexpr double most_aspect = 8;

inline void check_box(std::string_view function, double const (&box)[3]) {
  if (std::ranges::count(box, 0.0) == 3) return;
  auto const sides = concat(box[0], " by ", box[1], " by ", box[2]);
  if (!std::ranges::all_of(box, [](double side) { return side > 0 && std::isfinite(side); })) {
    fail(function, "the box is ", sides,
         ", but a long-range force needs three finite sides above 0, or none");
  }
  if (std::ranges::max(box) > most_aspect * std::ranges::min(box)) {
    fail(function, "the box is ", sides, ", but its longest side may be at most ", most_aspect,
         " times its shortest");
  }
}

/// How many images are near on either side, along an axis.
inline int near_image_reach(BoxSides const& box, std::size_t axis) {
  return static_cast<int>(std::ceil(far_image_gap * std::ranges::max(box) / box.at(axis)));
}

/// Where each near image begins, starting with the box itself. That is all there is in open space.
inline std::vector<BoxSides> near_image_shifts(BoxSides const& box) {
  std::vector<BoxSides> shifts(1);
  for (std::size_t axis = 0; axis < 3 && box[0] > 0; ++axis) {
    std::vector<BoxSides> const unmoved = shifts;
    for (int step = 1; step <= near_image_reach(box, axis); ++step) {
      for (int const sign : {-1, 1}) {
        for (BoxSides shift : unmoved) {
          shift.at(axis) = sign * step * box.at(axis);
          shifts.push_back(shift);
        }
      }
    }
  }
  return shifts;
}

/// Turns the moments Σ m T_a(x) T_b(y) T_c(z) of a box's bodies into the coefficients, in the same
/// Chebyshev polynomials across the box, of Σ m / r over the far images and a neutralising
/// background. Both have (degree + 1)³ numbers, with c running fastest.
std::vector<double> sum_far_images(BoxSides const& box, int degree,
                                   std::vector<double> const& moments);

}  // namespace korral::particles::detail
