// Compiles the building of an index.
#include <korral/spatial/detail/index_state.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_BUILD_INDEX(float, build_index);
KORRAL_IMPL_BUILD_INDEX(double, build_index);
KORRAL_IMPL_BUILD_INDEX(float, refit_index);
KORRAL_IMPL_BUILD_INDEX(double, refit_index);
KORRAL_IMPL_SET_QUERIES(float);
KORRAL_IMPL_SET_QUERIES(double);

}  // namespace korral::spatial::detail
