#include <korral/particles/advance.hpp>
#include <korral/particles/diagnostics.hpp>

namespace korral::particles::detail {

template void sum_jerks(DefaultExecutionSpace const&, JerkProblem const&,
                        particles::ForceOptions const&, Scratch<DefaultExecutionSpace>);
KORRAL_IMPL_TAKE_STEPS(float);
KORRAL_IMPL_TAKE_STEPS(double);
KORRAL_IMPL_DIAGNOSE(float);
KORRAL_IMPL_DIAGNOSE(double);

}  // namespace korral::particles::detail
