#include <korral/particles/detail/solve.hpp>

namespace korral::particles::detail {

KORRAL_IMPL_SOLVE(, float);
KORRAL_IMPL_SOLVE(, double);

}  // namespace korral::particles::detail
