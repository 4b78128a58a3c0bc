// Compiles outlier removal.
#include <korral/spatial/outliers.hpp>

namespace korral::spatial::detail {

KORRAL_IMPL_FIND_INLIERS(float, find_statistical_inliers, int, double);
KORRAL_IMPL_FIND_INLIERS(double, find_statistical_inliers, int, double);
KORRAL_IMPL_FIND_INLIERS(float, find_radius_inliers, Radii<float> const&, std::int32_t);
KORRAL_IMPL_FIND_INLIERS(double, find_radius_inliers, Radii<double> const&, std::int32_t);

}  // namespace korral::spatial::detail
