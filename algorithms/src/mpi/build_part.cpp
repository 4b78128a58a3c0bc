#include <korral/mpi/detail/graph/build_part.hpp>

namespace korral::mpi::detail {

KORRAL_IMPL_BUILD_PART(std::int32_t);
KORRAL_IMPL_BUILD_PART(std::int64_t);

}  // namespace korral::mpi::detail
