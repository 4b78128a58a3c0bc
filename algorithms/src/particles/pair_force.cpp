#include <korral/particles/lennard_jones.hpp>

namespace korral::particles {
namespace detail {

KORRAL_IMPL_SUM_PAIRS(float);
KORRAL_IMPL_SUM_PAIRS(double);

}  // namespace detail

template Force<float> pair_force<float>(LennardJones<float> const&, PairOptions const&);
template Force<double> pair_force<double>(LennardJones<double> const&, PairOptions const&);

}  // namespace korral::particles
