// Loads, stores and hints that tell the memory system how data will be used.
#pragma once

#include <limits>
#include <memory>

#include <korral/core/backend/traits.hpp>

#if defined(__linux__)
#include <sys/mman.h>
#endif
#include <unistd.h>

namespace korral::backend {

/// Reads a number that won't be read again, so that it doesn't evict what will.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_streaming(T const* address) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  return __ldcs(address);
#else
  return *address;
#endif
}

/// Writes a number that won't be read soon, likewise.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_streaming(T* address, T value) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  __stcs(address, value);
#else
  *address = value;
#endif
}

/// Reads a number that other threads may be changing, as it was at some recent time.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_relaxed(T const* address) {
  // Kokkos 4's atomic_load is a compare-and-swap.
  KOKKOS_IF_ON_DEVICE((return *static_cast<T const volatile*>(address);))
  KOKKOS_IF_ON_HOST((T value; __atomic_load(address, &value, __ATOMIC_RELAXED); return value;))
}

/// The same, but as it was at any time in this kernel, so that a GPU's nearest cache may answer.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T load_cached(T const* address) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  return __ldca(address);
#else
  // A volatile load would pass that cache by.
  KOKKOS_IF_ON_DEVICE((return *address;))
  KOKKOS_IF_ON_HOST((return load_relaxed(address);))
#endif
}

/// Writes a number that other threads may be reading or writing.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store_relaxed(T* address, T value) {
  KOKKOS_IF_ON_DEVICE((*static_cast<T volatile*>(address) = value;))
  KOKKOS_IF_ON_HOST((__atomic_store(address, &value, __ATOMIC_RELAXED);))
}

/// An atomic minimum of floating-point numbers without a sign bit. Those order as their bits do,
/// and a GPU has an instruction for integers only.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T fetch_min_nonnegative(T* address, T value) {
  KOKKOS_IF_ON_DEVICE(
      (using Bits = std::conditional_t < sizeof(T) == 4, unsigned, unsigned long long > ;
       return Kokkos::bit_cast<T>(Kokkos::atomic_fetch_min(reinterpret_cast<Bits*>(address),
                                                           Kokkos::bit_cast<Bits>(value)));))
  KOKKOS_IF_ON_HOST((T held = load_relaxed(address);
                     while (value < held && !__atomic_compare_exchange(
                                                address, &held, &value, true, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED)) {} return held;))
}

/// Starts fetching what a CPU thread will read soon. A GPU hides the wait with other threads.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] void const* address) {
  // Without the asm, g++ finds that a function which only prefetches has no effect, and drops it.
  KOKKOS_IF_ON_HOST((__builtin_prefetch(address); asm volatile("");))
}

/// The same for a GPU kernel that has too few threads to hide it.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_device([[maybe_unused]] void const* address) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  asm volatile("prefetch.L1 [%0];" : : "l"(address));
#endif
}

/// All the memory that `exec` has, in bytes, or infinity if the backend doesn't say. A host may
/// grant more than that, and then kill the process that uses it.
template <class Exec>
double installed_memory([[maybe_unused]] Exec const& exec) {
  if constexpr (!Traits<Exec>::is_gpu) {
    return static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
           static_cast<double>(sysconf(_SC_PAGE_SIZE));
  } else {
#if defined(KOKKOS_ENABLE_CUDA)
    return static_cast<double>(exec.cuda_device_prop().totalGlobalMem);
#elif defined(KOKKOS_ENABLE_HIP)
    return static_cast<double>(exec.hip_device_prop().totalGlobalMem);
#else
    return std::numeric_limits<double>::infinity();
#endif
  }
}

/// Whether `bytes` are at most half of the memory that is free, as far as the backend says.
template <class Exec>
bool can_spare([[maybe_unused]] Exec const& exec, double bytes) {
  if (bytes < 0x1p25) return true;  // Asking takes longer than so small a job.
  std::size_t free = 0;
  [[maybe_unused]] std::size_t total = 0;
#if defined(KOKKOS_ENABLE_CUDA)
  if (cudaSetDevice(exec.cuda_device()) != cudaSuccess ||
      cudaMemGetInfo(&free, &total) != cudaSuccess)
    return false;
#elif defined(KOKKOS_ENABLE_HIP)
  if (hipSetDevice(exec.hip_device()) != hipSuccess || hipMemGetInfo(&free, &total) != hipSuccess)
    return false;
#endif
  return 2 * bytes <= static_cast<double>(free);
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
