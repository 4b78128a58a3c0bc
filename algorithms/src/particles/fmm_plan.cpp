#include <korral/particles/detail/fmm/accuracy.hpp>

namespace korral::particles::detail {

FmmPlan plan_for(double tolerance, bool is_softened) {
  constexpr std::uint32_t leaf_bodies = 64;
  // A tighter tolerance brings more pairs of cells near their limit, so each is allowed less.
  if (tolerance >= 5e-5)
    return {is_softened ? 6 : 7, leaf_bodies, (is_softened ? 1 : 2) * tolerance};
  if (tolerance >= 5e-6) return {9, leaf_bodies, 2 * tolerance};
  if (tolerance >= 5e-7) return {is_softened ? 10 : 11, leaf_bodies, tolerance};
  return {12, leaf_bodies, tolerance / 5};
}

}  // namespace korral::particles::detail
