#include <korral/particles/advance.hpp>

namespace korral::particles::detail {

template void sum_jerks(DefaultExecutionSpace const&, JerkProblem const&,
                        particles::ForceOptions const&, Scratch<DefaultExecutionSpace>);
KORRAL_IMPL_TAKE_STEPS(float);
KORRAL_IMPL_TAKE_STEPS(double);

}  // namespace korral::particles::detail
