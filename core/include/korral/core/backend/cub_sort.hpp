// Defines vendor_radix_sort for CUDA. Only korral::core's own sources include this.
#pragma once

#include <korral/core/backend/cub_call.hpp>
#include <korral/core/backend/vendor_sort.hpp>

#if defined(KORRAL_IMPL_CUDA)
#include <cub/device/device_radix_sort.cuh>

namespace korral::backend {

template <class Exec, class Key, class Value>
bool vendor_radix_sort(std::string const& label, Exec const& exec,
                       VendorSortJob<Key, Value> const& job, OptionalWorkspace<Exec> scratch) {
  constexpr bool has_values = !std::is_void_v<Value>;
  using Stored = std::conditional_t<has_values, Value, char>;
  cub::DoubleBuffer<Key> cub_keys(job.keys, job.spare_keys);
  cub::DoubleBuffer<Stored> cub_values(static_cast<Stored*>(job.values),
                                       static_cast<Stored*>(job.spare_values));
  auto const sort = [&](auto items) {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      using Sort = cub::DeviceRadixSort;
      int const begin = job.begin_bit;
      int const end = job.end_bit;
      if constexpr (!has_values) {
        return job.descending
                   ? Sort::SortKeysDescending(storage, bytes, cub_keys, items, begin, end, stream)
                   : Sort::SortKeys(storage, bytes, cub_keys, items, begin, end, stream);
      } else {
        if constexpr (sizeof(Key) > 2) {
          if (job.descending)
            return Sort::SortPairsDescending(storage, bytes, cub_keys, cub_values, items, begin,
                                             end, stream);
        }
        return Sort::SortPairs(storage, bytes, cub_keys, cub_values, items, begin, end, stream);
      }
    });
  };
  // Small pairs sort an eighth faster with a 32-bit count. Each form is slow to compile.
  using Narrow = std::conditional_t<(sizeof(Key) == 4 && sizeof(Stored) == 4) || sizeof(Key) == 2,
                                    std::uint32_t, Index>;
  if (job.count <= std::numeric_limits<std::int32_t>::max()) {
    sort(static_cast<Narrow>(job.count));
  } else {
    sort(job.count);
  }
  return cub_keys.selector != 0;
}

}  // namespace korral::backend

#define KORRAL_IMPL_VENDOR_SORT(Key, Value)                                                       \
  template bool korral::backend::vendor_radix_sort(                                               \
      std::string const&, Kokkos::Cuda const&, korral::backend::VendorSortJob<Key, Value> const&, \
      korral::OptionalWorkspace<Kokkos::Cuda>);
#else
#define KORRAL_IMPL_VENDOR_SORT(Key, Value)
#endif

#define KORRAL_IMPL_VENDOR_SORTS(Key)         \
  KORRAL_IMPL_VENDOR_SORT(Key, void)          \
  KORRAL_IMPL_VENDOR_SORT(Key, std::uint32_t) \
  KORRAL_IMPL_VENDOR_SORT(Key, std::uint64_t)
