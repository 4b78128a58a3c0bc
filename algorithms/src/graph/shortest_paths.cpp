#include <korral/graph/shortest_paths.hpp>

namespace korral::graph::detail {

KORRAL_IMPL_FIND_DISTANCES(float);
KORRAL_IMPL_FIND_DISTANCES(double);

}  // namespace korral::graph::detail
