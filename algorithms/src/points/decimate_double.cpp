#include <korral/points/detail/held_cloud.hpp>

namespace korral::points::detail {

KORRAL_IMPL_DECIMATION(double);
KORRAL_IMPL_DECIMATE_BY_SORT(double);
template class HeldCloud<DefaultExecutionSpace, double>;

}  // namespace korral::points::detail
