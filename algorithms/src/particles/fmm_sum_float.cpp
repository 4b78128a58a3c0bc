#include <korral/particles/detail/fmm/fmm_sum.hpp>

template class korral::particles::detail::FmmStages<korral::DefaultExecutionSpace, float>;
