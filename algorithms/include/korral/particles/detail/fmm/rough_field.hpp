// A rough size of the acceleration in each target cell, against which the opening rule weighs
// errors.
#pragma once

#include <korral/particles/detail/fmm/tree_pair.hpp>

namespace korral::particles::detail {

/// Walks the sources from a leaf's centre, with monopoles that are softened by the cells' sizes.
template <class T>
struct EstimateField {
  TreePair<T> trees;
  TargetCell<T>* targets;
  std::uint32_t const* order;
  std::uint8_t const* is_active;     ///< Null if all are.
  SourceCell<T> const* other_ranks;  ///< The tops of their trees, linked as one, or null.
  double background;                 ///< The density that a periodic box subtracts.

  struct Sum {
    Vector3<double> smooth;
    double fluctuation = 0;
  };

  KOKKOS_FUNCTION void operator()(Index c) const {
    TargetCell<T> const leaf = targets[c];
    if (leaf.links.child != 0) return;
    bool is_wanted = is_active == nullptr;
    for (auto i = leaf.links.begin; !is_wanted && i < leaf.links.end; ++i)
      is_wanted = is_active[order[i]] != 0;
    targets[c].weakest_field = Kokkos::Experimental::infinity_v<T>;
    if (!is_wanted) return;
    // The cells of an evenly filled box err far less than their masses say, which this makes up
    // for.
    double const allowance = 3 * background * leaf.radius;
    Sum sum{{}, allowance * allowance};
    if (trees.sources != nullptr) add_tree(trees.sources, trees.at_sources, leaf, sum);
    if (other_ranks != nullptr) add_tree(other_ranks, false, leaf, sum);
    // This also turns a NaN, from a sum that overflowed, into the greatest number.
    targets[c].weakest_field =
        static_cast<T>(Kokkos::fmin(Kokkos::sqrt(dot(sum.smooth, sum.smooth) + sum.fluctuation),
                                    double{Kokkos::Experimental::finite_max_v<T>}));
  }

  KOKKOS_FUNCTION void add_tree(SourceCell<T> const* cells, bool holds_leaf,
                                TargetCell<T> const& leaf, Sum& sum) const {
    double const own_square = double{leaf.radius} * leaf.radius;
    double const own_softening = leaf.support / spline_support;
    double const softening_squared = trees.softening_squared + own_softening * own_softening;
    std::uint32_t at = 0;
    do {
      SourceCell<T> const cell = cells[at];
      auto const d = static_cast<Vector3<double>>(trees.images.nearest(cell.center - leaf.center));
      double square = dot(d, d) + own_square;
      double const size = double{cell.radius} * cell.radius;
      bool const is_near = size > square + softening_squared;
      at = is_near && cell.links.child != 0 ? cell.links.child : cell.links.next;
      // A leaf's own pull may be that of one heavy body, which doesn't feel it.
      if (cell.links.child != 0 ? is_near : holds_leaf && cell.links.begin == leaf.links.begin)
        continue;
      if (is_near) square += size;
      if (square < Kokkos::Experimental::norm_min_v<T>) continue;
      double const inverse = Kokkos::rsqrt(square + softening_squared);
      double const cube = inverse * inverse * inverse;
      // In a box only a cell that is denser than the background pulls.
      constexpr double sphere = 4 * Kokkos::numbers::pi / 3;
      double const excess =
          Max{}(Kokkos::abs(double{cell.mass}) - background * sphere * size * cell.radius, 0.0);
      sum.smooth = sum.smooth + d * (Kokkos::copysign(excess, double{cell.mass}) * cube);
      sum.fluctuation += (cell.graininess * cube) * (cell.graininess * cube * square);
    } while (at != 0);
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void estimate_fields(Exec const& exec, std::vector<Index> const& levels,
                                          EstimateField<T> const& estimate) {
  std::string const name = "korral::particles::fmm::estimate";
  TargetCell<T>* const cells = estimate.targets;
  korral::parallel_for(name, exec, 0, levels.back(), estimate);
  for (auto level = std::ssize(levels) - 3; level >= 0; --level) {
    korral::parallel_for(
        name, exec, levels[level], levels[level + 1], KOKKOS_LAMBDA(Index c) {
          if (cells[c].links.child == 0) return;
          T weakest = Kokkos::Experimental::infinity_v<T>;
          for_each_child(cells, cells[c].links, [&](std::uint32_t k) {
            weakest = Min{}(weakest, cells[k].weakest_field);
          });
          cells[c].weakest_field = weakest;
        });
  }
}

}  // namespace korral::particles::detail
