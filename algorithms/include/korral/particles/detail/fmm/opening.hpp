// Decides which cells are far enough apart: those whose estimated error is small beside the weakest
// acceleration in the target cell, which a rough pass finds first. Every body then has much the
// same relative error. Dehnen, "A fast multipole method for stellar dynamics", 2014.
#pragma once

#include <korral/particles/detail/fmm/tree_pair.hpp>

namespace korral::particles::detail {

template <class T>
struct OpeningRule : TreePair<T> {
  int degree;
  T allowed;  ///< The estimated error of one pair of cells, over the weakest field.

  /// For some of `target`'s bodies, within `radius` of a point at this square of a distance.
  KOKKOS_FORCEINLINE_FUNCTION bool is_far(T square, T radius, TargetCell<T> const& target,
                                          SourceCell<T> const& source) const {
    T const inverse = fast_rsqrt(square + this->softening_squared);
    T const gap = 1 - (radius + source.radius) * inverse;
    T const pull = source.strength * inverse * inverse;
    T const error = small_power((radius + source.reach) * inverse, degree) * pull;
    // Where forces cancel, the field may be nothing, but the work must stay bounded.
    T const field = Max{}(target.weakest_field, pull / 1024);
    // An expansion of a greater pull might overflow. Pairs of bodies have guards.
    constexpr T greatest_pull =
        sizeof(T) == 4 ? 0x1p100 : Kokkos::Experimental::finite_max_v<T> / 0x1p64;
    // The terms after the first that is left out matter more as the gap closes.
    // Expansions are of Newton's force, so no pair may be within its spline.
    return gap > Max{}(target.support, source.support) * inverse &&
           error <= allowed * field * (T(0.2) + T(0.8) * gap) && pull < greatest_pull;
  }

  KOKKOS_FORCEINLINE_FUNCTION Verdict judge(TargetCell<T> const& target,
                                            SourceCell<T> const& source, int image) const {
    if (source.strength == 0) return Verdict::ignore;
    // With softening even a cell's own bodies might pass, but no body may feel itself.
    bool const overlap = this->holds_targets_in(image) && source.links.begin < target.links.end &&
                         target.links.begin < source.links.end;
    Vector3<T> const shift = this->images.shift(image);
    Vector3<T> const d = target.center - shift - source.center;
    if (!overlap && is_far(dot(d, d), target.radius, target, source)) return Verdict::far;
    if (target.links.child != 0) {
      return source.links.child != 0 && source.radius > target.radius ? Verdict::open
                                                                      : Verdict::pass_down;
    }
    if (source.links.child == 0)
      return source.is_closed() ? Verdict::far_from_bodies : Verdict::near;
    // A few scattered targets may surround a crowd, which no expansion about their centre can hold.
    if (!overlap && 2 * source.radius < target.radius &&
        source.links.end - source.links.begin > 8 * fmm_leaf_bodies) {
      T nearest = Kokkos::Experimental::infinity_v<T>;
      for (auto i = target.links.begin; i < target.links.end; ++i) {
        Vector3<T> const from_body = position_of(this->target_bodies[i]) - shift - source.center;
        nearest = Min{}(nearest, dot(from_body, from_body));
      }
      if (is_far(nearest, 0, target, source)) return Verdict::far_from_bodies;
    }
    return Verdict::open;
  }
};

}  // namespace korral::particles::detail
