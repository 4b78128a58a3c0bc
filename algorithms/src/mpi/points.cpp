#include <korral/mpi/points.hpp>

namespace korral::mpi::detail {

template class MergedCloud<DefaultExecutionSpace, float>;
template class MergedCloud<DefaultExecutionSpace, double>;
KORRAL_IMPL_LEND_POINTS(float);
KORRAL_IMPL_LEND_POINTS(double);

}  // namespace korral::mpi::detail
