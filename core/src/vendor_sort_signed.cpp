#include <korral/core/backend/cub_sort.hpp>

KORRAL_IMPL_VENDOR_SORTS(std::int32_t)
KORRAL_IMPL_VENDOR_SORTS(std::int64_t)
