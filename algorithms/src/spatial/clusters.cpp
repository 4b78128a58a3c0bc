// Compiles DBSCAN.
#include <korral/spatial/clusters.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_FIND_CLUSTERS(float);
KORRAL_IMPL_FIND_CLUSTERS(double);

}  // namespace korral::spatial::detail
