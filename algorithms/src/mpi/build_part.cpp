#include <korral/mpi/detail/graph/build_part.hpp>

namespace korral::detail {

KORRAL_IMPL_BUILD_PART(std::int32_t);
KORRAL_IMPL_BUILD_PART(std::int64_t);

}  // namespace korral::detail
