// Compiles the estimation of normals.
#include <korral/spatial/normals.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_ESTIMATE_NORMALS(float);
KORRAL_IMPL_ESTIMATE_NORMALS(double);

}  // namespace korral::spatial::detail
