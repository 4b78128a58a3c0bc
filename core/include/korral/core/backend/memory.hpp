// Hints to the memory system. None changes a result.
#pragma once

#include <memory>

#include <korral/core/backend/space.hpp>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace korral::backend {

/// Reads an integer that won't be read again, so that it doesn't evict what will.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_once(T const* address) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  return __ldcs(address);
#else
  return *address;
#endif
}

/// Starts fetching what a CPU thread will read soon. A GPU hides the wait with other threads.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] void const* address) {
  KOKKOS_IF_ON_HOST((__builtin_prefetch(address);))
}

/// Asks for huge pages under a new host array, so that scattered accesses miss the TLB less.
template <class View>
void prefer_huge_pages([[maybe_unused]] View const& view) {
#if defined(MADV_HUGEPAGE)
  if constexpr (std::is_same_v<typename View::memory_space, Kokkos::HostSpace>) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    void* first = view.data();
    std::size_t bytes = view.span() * sizeof(typename View::value_type);
    if (std::align(huge_page, huge_page, first, bytes) != nullptr) {
      madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
  }
#endif
}

}  // namespace korral::backend
