// The default execution space, and the macros that differ between compilers.
#pragma once

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA) && !defined(KORRAL_PURE_KOKKOS)
#define KORRAL_IMPL_CUDA
#if defined(__CUDA_ARCH__)
#define KORRAL_IMPL_CUDA_DEVICE
#endif
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define KORRAL_IMPL_PRAGMA(text) _Pragma(#text)
#define KORRAL_UNROLL(times) KORRAL_IMPL_PRAGMA(unroll times)
#else
#define KORRAL_UNROLL(times)
#endif

// These hold on the host too. A whole loop must have a constant count, of at most 128.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define KORRAL_UNROLL_WHOLE _Pragma("unroll")
#define KORRAL_UNROLL_NEVER _Pragma("unroll 1")
#elif defined(__NVCC__)
#define KORRAL_UNROLL_WHOLE
#define KORRAL_UNROLL_NEVER
#else
#define KORRAL_UNROLL_WHOLE _Pragma("GCC unroll 128")
#define KORRAL_UNROLL_NEVER _Pragma("GCC unroll 1")
#endif

// Marks each function in a header that holds a KOKKOS_LAMBDA. nvcc keeps a lambda's host side in
// variables of each source file, which that file's copy of the function sets. If the function is
// inlined in one file and the linker takes its callees from another, they call a null pointer.
#if defined(__NVCC__)
#define KORRAL_HOLDS_LAMBDAS __attribute__((noinline, noclone))
#else
#define KORRAL_HOLDS_LAMBDAS
#endif

namespace korral {

/// The execution space that KORRAL_BACKEND chose. Korral's algorithms come compiled for it.
#if defined(KORRAL_BACKEND_OPENMP)
using DefaultExecutionSpace = Kokkos::OpenMP;
#elif defined(KORRAL_BACKEND_SERIAL)
using DefaultExecutionSpace = Kokkos::Serial;
#else
using DefaultExecutionSpace = Kokkos::DefaultExecutionSpace;
#endif

}  // namespace korral
