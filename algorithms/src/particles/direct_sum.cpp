#include <korral/particles/detail/direct_sum.hpp>

namespace korral::particles::detail {

template void sum_directly(DefaultExecutionSpace const&, ForceProblem<float> const&,
                           Scratch<DefaultExecutionSpace>);
template void sum_directly(DefaultExecutionSpace const&, ForceProblem<double> const&,
                           Scratch<DefaultExecutionSpace>);

}  // namespace korral::particles::detail
