// Compiles the lists of neighbours.
#include <korral/spatial/neighbor_lists.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_LIST(float, list_within, Radii<float> const&);
KORRAL_IMPL_LIST(double, list_within, Radii<double> const&);
KORRAL_IMPL_LIST(float, list_nearest, int);
KORRAL_IMPL_LIST(double, list_nearest, int);

}  // namespace korral::spatial::detail
