#include <korral/core/backend/cub_sort.hpp>

KORRAL_IMPL_VENDOR_SORTS(std::uint32_t)
KORRAL_IMPL_VENDOR_SORTS(std::uint64_t)
