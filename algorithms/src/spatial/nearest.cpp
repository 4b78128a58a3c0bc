// Compiles the search for the k nearest.
#include <korral/spatial/detail/folds.hpp>

namespace korral::detail {

KORRAL_IMPL_FIND_NEAREST(float);
KORRAL_IMPL_FIND_NEAREST(double);

}  // namespace korral::detail
