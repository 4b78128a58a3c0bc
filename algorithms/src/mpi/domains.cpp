#include <korral/mpi/clusters.hpp>

namespace korral::mpi::detail {

KORRAL_IMPL_DOMAIN_PLANS(, float);
KORRAL_IMPL_DOMAIN_PLANS(, double);
KORRAL_IMPL_LINK_FRIENDS(float);
KORRAL_IMPL_LINK_FRIENDS(double);

}  // namespace korral::mpi::detail
