#include <korral/graph/from_edges.hpp>

namespace korral::graph::detail {

KORRAL_IMPL_BUILD_CSR(float);
KORRAL_IMPL_BUILD_CSR(double);

}  // namespace korral::graph::detail
