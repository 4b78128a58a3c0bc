#include <korral/mpi/graph.hpp>

namespace korral::mpi::detail {

KORRAL_IMPL_JOIN_PARTS;
KORRAL_IMPL_SEARCH_PARTS;
KORRAL_IMPL_SUM_DEGREES_OF_PART;

}  // namespace korral::mpi::detail
