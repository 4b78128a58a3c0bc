#include <korral/spatial/verlet_list.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_BUILD_LIST(float);
KORRAL_IMPL_BUILD_LIST(double);

}  // namespace korral::spatial::detail
