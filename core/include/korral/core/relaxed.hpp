// Reads and writes of a number that other threads of a kernel may be writing. They order nothing,
// and so cost no more than plain ones, where Kokkos' atomic load may be a compare-and-swap.
#pragma once

#include <korral/core/backend/memory.hpp>

namespace korral {

/// The number as it was at any time in this kernel: a cheap test before an atomic.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_cached(T const* address) {
  return backend::load_cached(address);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_relaxed(T* address, T value) {
  backend::store_relaxed(address, value);
}

/// Starts fetching what a CPU thread will use soon. It does nothing on a GPU.
KOKKOS_FORCEINLINE_FUNCTION void prefetch(void const* address) { backend::prefetch(address); }

}  // namespace korral
