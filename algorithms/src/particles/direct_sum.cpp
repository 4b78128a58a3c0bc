#include <korral/particles/detail/direct_sum.hpp>

namespace korral::detail {

template void sum_directly(DefaultExecutionSpace const&, Sources<float> const&,
                           Fields<float> const&, particles::ForceOptions const&,
                           Scratch<DefaultExecutionSpace>);
template void sum_directly(DefaultExecutionSpace const&, Sources<double> const&,
                           Fields<double> const&, particles::ForceOptions const&,
                           Scratch<DefaultExecutionSpace>);

}  // namespace korral::detail
