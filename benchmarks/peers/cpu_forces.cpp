#include <Kokkos_Core.hpp>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "cpu.hpp"

namespace korral::peers {
namespace {

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

using Floats [[gnu::vector_size(vector_bytes)]] = float;
using Doubles [[gnu::vector_size(vector_bytes)]] = double;

/// A Newton step doubles the good bits of y, an estimate of 1/sqrt(x).
template <class Vector>
Vector refined(Vector x, Vector y) {
  return (0.5F * y) * (3 - x * y * y);
}

#if defined(__AVX512F__)
Floats inverse_root(Floats x) { return refined<Floats>(x, _mm512_maskz_rsqrt14_ps(0xffff, x)); }
Doubles inverse_root(Doubles x) {
  return refined(x, refined<Doubles>(x, _mm512_maskz_rsqrt14_pd(0xff, x)));
}
#elif defined(__AVX2__)
Floats inverse_root(Floats x) { return refined<Floats>(x, _mm256_rsqrt_ps(x)); }
Doubles inverse_root(Doubles x) {
  // One fifth-order step from the 12 bits of the estimate in float.
  Doubles const y = _mm256_cvtps_pd(_mm_rsqrt_ps(_mm256_cvtpd_ps(x)));
  Doubles const e = 1 - x * y * y;
  return y + (y * e) * (0.5 + e * (0.375 + e * (0.3125 + e * 0.2734375)));
}
#else
template <class Vector>
Vector inverse_root(Vector x) {
  for (unsigned k = 0; k < sizeof(x) / sizeof(x[0]); ++k) x[k] = 1 / std::sqrt(x[k]);
  return x;
}
#endif

template <class T>
struct ForcesOnBlock {
  using Vector = std::conditional_t<std::is_same_v<T, float>, Floats, Doubles>;
  static constexpr int lanes = sizeof(Vector) / sizeof(T);
  static constexpr int vectors = 2;  // Two chains of instructions hide each other's latency.
  static constexpr int targets = vectors * lanes;

  std::int64_t count;
  T const* positions;
  T const* masses;
  T* accelerations;
  T softening;

  void operator()(std::int64_t block) const {
    Vector at[vectors][3] = {};
    Vector sum[vectors][3] = {};
    for (int k = 0; k < targets; ++k) {
      std::int64_t const i = std::min(block * targets + k, count - 1);
      for (int axis = 0; axis < 3; ++axis) at[k / lanes][axis][k % lanes] = positions[3 * i + axis];
    }
    T const softening_squared = softening * softening;
    for (std::int64_t j = 0; j < count; ++j) {
      for (int v = 0; v < vectors; ++v) {
        Vector const dx = positions[3 * j] - at[v][0];
        Vector const dy = positions[3 * j + 1] - at[v][1];
        Vector const dz = positions[3 * j + 2] - at[v][2];
        Vector const inverse = inverse_root(softening_squared + dx * dx + dy * dy + dz * dz);
        Vector const factor = (masses[j] * inverse) * (inverse * inverse);
        sum[v][0] += factor * dx;
        sum[v][1] += factor * dy;
        sum[v][2] += factor * dz;
      }
    }
    T result[vectors][3][lanes];
    std::memcpy(result, sum, sizeof(sum));
    for (int k = 0; k < targets && block * targets + k < count; ++k) {
      for (int axis = 0; axis < 3; ++axis)
        accelerations[3 * (block * targets + k) + axis] = result[k / lanes][axis][k % lanes];
    }
  }
};

}  // namespace

template <class T>
std::function<void()> simd_forces(std::int64_t count, T const* positions, T const* masses,
                                  T* accelerations, T softening) {
  using Kernel = ForcesOnBlock<T>;
  return [=] {
    using Policy =
        Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
    Kokkos::parallel_for("simd::forces", Policy(0, (count + Kernel::targets - 1) / Kernel::targets),
                         Kernel{count, positions, masses, accelerations, softening});
  };
}

template std::function<void()> simd_forces(std::int64_t, float const*, float const*, float*, float);
template std::function<void()> simd_forces(std::int64_t, double const*, double const*, double*,
                                           double);

}  // namespace korral::peers
