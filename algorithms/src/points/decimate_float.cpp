#include <korral/points/detail/accumulator_state.hpp>

namespace korral::points::detail {

KORRAL_IMPL_DECIMATION(float);
KORRAL_IMPL_DECIMATE_BY_SORT(float);
template class AccumulatorState<DefaultExecutionSpace, float>;

}  // namespace korral::points::detail
