// Decides which cells are far enough apart: those whose estimated error is small beside the weakest
// acceleration in the target cell, which a rough pass finds first. Every body then has much the
// same relative error. Dehnen, "A fast multipole method for stellar dynamics", 2014.
#pragma once

#include <korral/core/detail/dual_trees/dual_walk.hpp>
#include <korral/particles/detail/fmm/trees.hpp>

namespace korral::particles::detail {

/// Walks the source tree from a leaf's centre, with monopoles that are softened by the cells'
/// sizes.
template <class T>
struct EstimateField {
  TargetCell<T>* targets;
  SourceCell<T> const* sources;
  double softening_squared;
  bool at_sources;

  KOKKOS_FUNCTION void operator()(Index c) const {
    TargetCell<T> const leaf = targets[c];
    if (leaf.links.child != 0) return;
    double const own_square = double{leaf.radius} * leaf.radius;
    Vector3<double> smooth;
    double fluctuation = 0;
    std::uint32_t at = 0;
    do {
      SourceCell<T> const cell = sources[at];
      auto const d = static_cast<Vector3<double>>(cell.center - leaf.center);
      double square = dot(d, d) + own_square;
      double const size = double{cell.radius} * cell.radius;
      bool const is_near = size > square + softening_squared;
      at = is_near && cell.links.child != 0 ? cell.links.child : cell.links.next;
      // A leaf's own pull may be that of one heavy body, which doesn't feel it.
      if (cell.links.child != 0 ? is_near : at_sources && cell.links.begin == leaf.links.begin)
        continue;
      if (is_near) square += size;
      if (square < Kokkos::Experimental::norm_min_v<T>) continue;
      double const inverse = Kokkos::rsqrt(square + softening_squared);
      double const cube = inverse * inverse * inverse;
      smooth = smooth + d * (cell.mass * cube);
      fluctuation += (cell.graininess * cube) * (cell.graininess * cube * square);
    } while (at != 0);
    // This also turns a NaN, from a sum that overflowed, into the greatest number.
    targets[c].weakest_field =
        static_cast<T>(Kokkos::fmin(Kokkos::sqrt(dot(smooth, smooth) + fluctuation),
                                    double{Kokkos::Experimental::finite_max_v<T>}));
  }
};

template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void estimate_fields(Exec const& exec, SortedBodies<T> const& targets,
                                          TreePair<T> const& trees) {
  std::string const name = "korral::particles::fmm::estimate";
  TargetCell<T>* const cells = targets.cells;
  korral::parallel_for(
      name, exec, 0, targets.levels.back(),
      EstimateField<T>{cells, trees.sources, trees.softening_squared, trees.at_sources});
  for (auto level = std::ssize(targets.levels) - 3; level >= 0; --level) {
    korral::parallel_for(
        name, exec, targets.levels[level], targets.levels[level + 1], KOKKOS_LAMBDA(Index c) {
          if (cells[c].links.child == 0) return;
          T weakest = Kokkos::Experimental::infinity_v<T>;
          for_each_child(cells, cells[c].links, [&](std::uint32_t k) {
            weakest = Min{}(weakest, cells[k].weakest_field);
          });
          cells[c].weakest_field = weakest;
        });
  }
}

template <class T>
struct OpeningRule : TreePair<T> {
  int degree;
  T allowed;  ///< The estimated error of one pair of cells, over the weakest field.

  KOKKOS_FORCEINLINE_FUNCTION bool is_far(T square, T radius, T weakest_field,
                                          SourceCell<T> const& source) const {
    T const inverse = fast_rsqrt(square + this->softening_squared);
    T const gap = 1 - (radius + source.radius) * inverse;
    T const pull = source.strength * inverse * inverse;
    T const error = small_power((radius + source.reach) * inverse, degree) * pull;
    // Where forces cancel, the field may be nothing, but the work must stay bounded.
    T const field = Max{}(weakest_field, pull / 1024);
    // An expansion of a greater pull might overflow. Pairs of bodies have guards.
    constexpr T greatest_pull =
        sizeof(T) == 4 ? 0x1p100 : Kokkos::Experimental::finite_max_v<T> / 0x1p64;
    // The terms after the first that is left out matter more as the gap closes.
    return gap > 0 && error <= allowed * field * (T(0.2) + T(0.8) * gap) && pull < greatest_pull;
  }

  KOKKOS_FORCEINLINE_FUNCTION Verdict judge(TargetCell<T> const& target,
                                            SourceCell<T> const& source) const {
    if (source.strength == 0) return Verdict::ignore;
    // With softening even a cell's own bodies might pass, but no body may feel itself.
    bool const overlap = this->at_sources && source.links.begin < target.links.end &&
                         target.links.begin < source.links.end;
    Vector3<T> const d = target.center - source.center;
    if (!overlap && is_far(dot(d, d), target.radius, target.weakest_field, source))
      return Verdict::far;
    if (target.links.child != 0) {
      return source.links.child != 0 && source.radius > target.radius ? Verdict::open
                                                                      : Verdict::pass_down;
    }
    if (source.links.child == 0) return Verdict::near;
    // A few scattered targets may surround a crowd, which no expansion about their centre can hold.
    if (!overlap && 2 * source.radius < target.radius &&
        source.links.end - source.links.begin > 8 * this->leaf_bodies) {
      T nearest = Kokkos::Experimental::infinity_v<T>;
      for (auto i = target.links.begin; i < target.links.end; ++i) {
        Vector3<T> const from_body = position_of(this->target_bodies[i]) - source.center;
        nearest = Min{}(nearest, dot(from_body, from_body));
      }
      if (is_far(nearest, 0, target.weakest_field, source)) return Verdict::far_from_bodies;
    }
    return Verdict::open;
  }
};

}  // namespace korral::particles::detail
