#include <korral/particles/detail/tree_sum.hpp>

namespace korral::particles::detail {

KORRAL_IMPL_TREE_SUM(, float);
KORRAL_IMPL_TREE_SUM(, double);

}  // namespace korral::particles::detail
