#include <korral/points/detail/held_cloud.hpp>

namespace korral::points::detail {

KORRAL_IMPL_DECIMATION(float);
KORRAL_IMPL_DECIMATE_BY_SORT(float);
template class HeldCloud<DefaultExecutionSpace, float>;

}  // namespace korral::points::detail
