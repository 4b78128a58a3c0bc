#include <korral/mpi/graph.hpp>

namespace korral::mpi::detail {

KORRAL_IMPL_COMPONENTS;
KORRAL_IMPL_BFS;
KORRAL_IMPL_SUM_DEGREES_OF_PART;

}  // namespace korral::mpi::detail
