#include <korral/mpi/points.hpp>

namespace korral::mpi::detail {

template class DistributedAccumulator<DefaultExecutionSpace, float>;
template class DistributedAccumulator<DefaultExecutionSpace, double>;
KORRAL_IMPL_MIGRATE_POINTS(float);
KORRAL_IMPL_MIGRATE_POINTS(double);

}  // namespace korral::mpi::detail
