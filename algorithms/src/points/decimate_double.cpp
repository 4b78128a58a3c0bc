#include <korral/points/detail/accumulator_state.hpp>

namespace korral::points::detail {

KORRAL_IMPL_DECIMATION(double);
KORRAL_IMPL_DECIMATE_BY_SORT(double);
template class AccumulatorState<DefaultExecutionSpace, double>;

}  // namespace korral::points::detail
