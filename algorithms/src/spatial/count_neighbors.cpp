// Compiles the count of neighbours.
#include <korral/spatial/count_neighbors.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_COUNT_WITHIN(float);
KORRAL_IMPL_COUNT_WITHIN(double);

}  // namespace korral::spatial::detail
