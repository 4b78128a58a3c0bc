// The CPU's vector types, and each instruction set's fast reciprocal square root.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <Kokkos_SIMD.hpp>

#include <korral/core/backend/traits.hpp>

// A GPU compiler refuses vector types in a function that is also compiled for the device.
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
#define KORRAL_IMPL_VECTOR_BYTES 0
#elif defined(KOKKOS_ARCH_AVX512XEON)
#define KORRAL_IMPL_VECTOR_BYTES 64
#elif defined(KOKKOS_ARCH_AVX2)
#define KORRAL_IMPL_VECTOR_BYTES 32
#elif defined(KOKKOS_ARCH_ARM_NEON) && !defined(KOKKOS_ARCH_ARM_SVE)
#define KORRAL_IMPL_VECTOR_BYTES 16
#else
#define KORRAL_IMPL_VECTOR_BYTES 0
#endif

namespace korral::backend {

/// The widest vector of T, or T itself where there is none.
#if KORRAL_IMPL_VECTOR_BYTES > 0
template <class T>
using Lanes = Kokkos::Experimental::simd<T, KORRAL_IMPL_VECTOR_BYTES / sizeof(T)>;
#else
template <class T>
using Lanes = T;
#endif

template <class Real>
constexpr int lane_count() {
  if constexpr (std::is_arithmetic_v<Real>) {
    return 1;
  } else {
    return static_cast<int>(Real::size());
  }
}

/// Builds a vector from value_of(lane). Unlike Kokkos' loads, this is spelled alike in 4.6 and 5.
template <class Real, class ValueOf>
Real make_lanes(ValueOf const& value_of) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return value_of(0);
  } else {
    return Real([&](auto lane) { return value_of(static_cast<int>(lane)); });
  }
}

/// The vector of the numbers from `first` on, which need not be aligned.
template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION Real load_lanes(T const* first) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return *first;
  } else {
#if KOKKOS_VERSION >= 50000
    return Real(first, Kokkos::Experimental::simd_flag_default);
#else
    Real lanes;
    lanes.copy_from(first, Kokkos::Experimental::simd_flag_default);
    return lanes;
#endif
  }
}

template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION void store_lanes(Real const& lanes, T* first) {
  if constexpr (std::is_arithmetic_v<Real>) {
    *first = lanes;
  } else {
#if KOKKOS_VERSION >= 50000
    Kokkos::Experimental::simd_unchecked_store(lanes, first,
                                               Kokkos::Experimental::simd_flag_default);
#else
    lanes.copy_to(first, Kokkos::Experimental::simd_flag_default);
#endif
  }
}

template <class Real>
auto lane_of(Real const& lanes, [[maybe_unused]] int lane) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return lanes;
  } else {
    // Kokkos' operator[] makes GCC 12 warn, wrongly, of an uninitialised vector.
    typename Real::value_type values[Real::size()];
    static_assert(sizeof(values) == sizeof(lanes));
    std::memcpy(values, &lanes, sizeof(values));
    return values[lane];
  }
}

template <class Real>
auto lane_sum(Real const& lanes) {
  constexpr int count = lane_count<Real>();
  decltype(lane_of(lanes, 0)) values[count];
  std::memcpy(values, &lanes, sizeof(values));
  for (int half = count / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) values[k] += values[k + half];
  }
  return values[0];
}

template <class Mask>
bool any_lane(Mask const& mask) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return mask;
  } else {
    return Kokkos::Experimental::any_of(mask);
  }
}

/// Bit k says whether lane k of a comparison of vectors of T holds.
template <class T, class Mask>
[[gnu::always_inline]] inline std::uint32_t lane_bits(Mask const& mask) {
  if constexpr (std::is_same_v<Mask, bool>) {
    return mask ? 1U : 0U;
  } else {
#if KORRAL_IMPL_VECTOR_BYTES == 64 && !defined(KORRAL_PURE_KOKKOS)
    return static_cast<std::conditional_t<sizeof(T) == 4, __mmask16, __mmask8>>(mask);
#elif KORRAL_IMPL_VECTOR_BYTES == 32 && !defined(KORRAL_PURE_KOKKOS)
    if constexpr (sizeof(T) == 4) {
      return static_cast<std::uint32_t>(_mm256_movemask_ps(static_cast<__m256>(mask)));
    } else {
      return static_cast<std::uint32_t>(_mm256_movemask_pd(static_cast<__m256d>(mask)));
    }
#else
    std::uint32_t bits = 0;
    for (std::size_t k = 0; k < Mask::size(); ++k) bits |= mask[k] ? 1U << k : 0U;
    return bits;
#endif
  }
}

/// Lane k of `lanes` where bit k is set, and 0 elsewhere.
template <class Real>
[[gnu::always_inline]] inline Real only_lanes(std::uint32_t bits, Real const& lanes) {
  using T = typename Real::value_type;
#if KORRAL_IMPL_VECTOR_BYTES == 64 && !defined(KORRAL_PURE_KOKKOS)
  if constexpr (sizeof(T) == 4) {
    return Real(_mm512_maskz_mov_ps(static_cast<__mmask16>(bits), static_cast<__m512>(lanes)));
  } else {
    return Real(_mm512_maskz_mov_pd(static_cast<__mmask8>(bits), static_cast<__m512d>(lanes)));
  }
#else
  T set[Real::size()];
  for (std::size_t k = 0; k < Real::size(); ++k) set[k] = static_cast<T>(bits & 1U << k);
  return Kokkos::Experimental::condition(Real(T(0)) < load_lanes<Real>(set), lanes, Real(T(0)));
#endif
}

/// The lesser of two numbers or vectors. With a NaN it may be either.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real lesser(Real const& a, Real const& b) {
  if constexpr (std::is_arithmetic_v<Real>) {
    KOKKOS_IF_ON_DEVICE((return Kokkos::fmin(a, b);))
    KOKKOS_IF_ON_HOST((return b < a ? b : a;))
  } else {
    return Kokkos::Experimental::condition(b < a, b, a);
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real greater(Real const& a, Real const& b) {
  if constexpr (std::is_arithmetic_v<Real>) {
    KOKKOS_IF_ON_DEVICE((return Kokkos::fmax(a, b);))
    KOKKOS_IF_ON_HOST((return a < b ? b : a;))
  } else {
    return Kokkos::Experimental::condition(a < b, b, a);
  }
}

/// One Newton step towards 1/sqrt(x), which doubles the good bits of `estimate`.
template <class Real, class T>
KOKKOS_FORCEINLINE_FUNCTION Real refine_rsqrt(Real const& x, Real const& estimate, T half) {
  return (Real(half) * estimate) * (Real(T(3)) - (x * estimate) * estimate);
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real rsqrt(Real const& x) {
  if constexpr (std::is_arithmetic_v<Real>) {
    return Kokkos::rsqrt(x);
  } else {
    return Real(typename Real::value_type(1)) / Kokkos::sqrt(x);
  }
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real reciprocal(Real const& x) {
  if constexpr (std::is_arithmetic_v<Real>) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
    Real y;
    if constexpr (sizeof(Real) == 4) {
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
      return y;
    } else {
      asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
      double const residual = fma(-x, y, 1.0);  // One third-order step triples the 20 good bits.
      return fma(y, fma(residual, residual, residual), y);
    }
#else
    return 1 / x;
#endif
  } else {
    return Real(typename Real::value_type(1)) / x;
  }
}

#if defined(KORRAL_IMPL_CUDA)
// These flush subnormal arguments to zero, which saves the instructions that would rescale them.
KOKKOS_FORCEINLINE_FUNCTION float rsqrt(float x) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  float y;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
#else
  return Kokkos::rsqrt(x);
#endif
}

KOKKOS_FORCEINLINE_FUNCTION double rsqrt(double x) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  double y;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  double const residual = fma(-x * y, y, 1.0);  // One third-order step triples the 20 good bits.
  return fma(y * residual, fma(residual, 0.375, 0.5), y);
#else
  return Kokkos::rsqrt(x);
#endif
}
#elif KORRAL_IMPL_VECTOR_BYTES == 64 && !defined(KORRAL_PURE_KOKKOS)
KOKKOS_FORCEINLINE_FUNCTION Lanes<float> rsqrt(Lanes<float> const& x) {
  return refine_rsqrt(x, Lanes<float>(_mm512_maskz_rsqrt14_ps(0xffff, static_cast<__m512>(x))),
                      0.5F);
}

KOKKOS_FORCEINLINE_FUNCTION Lanes<double> rsqrt(Lanes<double> const& x) {
  Lanes<double> const estimate(_mm512_maskz_rsqrt14_pd(0xff, static_cast<__m512d>(x)));
  return refine_rsqrt(x, refine_rsqrt(x, estimate, 0.5), 0.5);
}
#elif KORRAL_IMPL_VECTOR_BYTES == 32 && !defined(KORRAL_PURE_KOKKOS)
KOKKOS_FORCEINLINE_FUNCTION Lanes<float> rsqrt(Lanes<float> const& x) {
  return refine_rsqrt(x, Lanes<float>(_mm256_rsqrt_ps(static_cast<__m256>(x))), 0.5F);
}
#endif

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real times_rsqrt_cubed(Real const& factor, Real const& x) {
  Real const inverse = backend::rsqrt(x);
  return (factor * inverse) * (inverse * inverse);
}

#if KORRAL_IMPL_VECTOR_BYTES == 64 && !defined(KORRAL_PURE_KOKKOS)
/// Correcting the cube, not the root, takes two instructions fewer and a shorter chain of them.
KOKKOS_FORCEINLINE_FUNCTION Lanes<float> times_rsqrt_cubed(Lanes<float> const& factor,
                                                           Lanes<float> const& x) {
  Lanes<float> const estimate(_mm512_maskz_rsqrt14_ps(0xffff, static_cast<__m512>(x)));
  Lanes<float> const square = estimate * estimate;
  return ((factor * 1.5F) * estimate * square) * (Lanes<float>(5.0F / 3) - x * square);
}
#endif

}  // namespace korral::backend
