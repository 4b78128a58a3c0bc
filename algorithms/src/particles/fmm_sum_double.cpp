#include <korral/particles/detail/fmm/fmm_sum.hpp>

namespace korral::particles::detail {

KORRAL_IMPL_FMM_SUM(, double);

}  // namespace korral::particles::detail
