// Hints to the memory system. None changes a result.
#pragma once

#include <korral/core/backend/space.hpp>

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

}  // namespace korral::backend
