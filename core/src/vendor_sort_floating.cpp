#include <korral/core/backend/cub_sort.hpp>

KORRAL_IMPL_VENDOR_SORTS(float)
KORRAL_IMPL_VENDOR_SORTS(double)
