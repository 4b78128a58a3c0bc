// Loads scattered records into SIMD vectors. Loading each whole and transposing them is several
// times as fast as a gather instruction for each number.
#pragma once

#include <korral/core/backend/simd.hpp>
#include <korral/core/index.hpp>

namespace korral::backend {

#if KORRAL_IMPL_VECTOR_BYTES >= 32 && !defined(KORRAL_PURE_KOKKOS)
__m256 vector_of_32_bytes(float);
__m256d vector_of_32_bytes(double);

[[gnu::always_inline]] inline void transpose_records(float const* first, Index stride,
                                                     std::int32_t const* places,
                                                     __m256 (&columns)[4]) {
  __m256 rows[4];
  for (int k = 0; k < 4; ++k)
    rows[k] = _mm256_loadu2_m128(first + places[k + 4] * stride, first + places[k] * stride);
  __m256 const front[] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                          _mm256_unpacklo_ps(rows[2], rows[3])};
  __m256 const back[] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                         _mm256_unpackhi_ps(rows[2], rows[3])};
  columns[0] = _mm256_shuffle_ps(front[0], front[1], 0x44);
  columns[1] = _mm256_shuffle_ps(front[0], front[1], 0xee);
  columns[2] = _mm256_shuffle_ps(back[0], back[1], 0x44);
  columns[3] = _mm256_shuffle_ps(back[0], back[1], 0xee);
}

[[gnu::always_inline]] inline void transpose_records(double const* first, Index stride,
                                                     std::int32_t const* places,
                                                     __m256d (&columns)[4]) {
  for (int c = 0; c < 4; c += 2) {
    __m256d rows[2];
    for (int k = 0; k < 2; ++k)
      rows[k] =
          _mm256_loadu2_m128d(first + places[k + 2] * stride + c, first + places[k] * stride + c);
    columns[c] = _mm256_unpacklo_pd(rows[0], rows[1]);
    columns[c + 1] = _mm256_unpackhi_pd(rows[0], rows[1]);
  }
}
#endif

/// Lane k of vector c is first[places[k] * stride + c].
template <class Real, class T>
[[gnu::always_inline]] inline Kokkos::Array<Real, 4> gather_fours(T const* first, Index stride,
                                                                  std::int32_t const* places) {
#if KORRAL_IMPL_VECTOR_BYTES >= 32 && !defined(KORRAL_PURE_KOKKOS)
  decltype(vector_of_32_bytes(T{})) low[4];
  transpose_records(first, stride, places, low);
#if KORRAL_IMPL_VECTOR_BYTES == 32
  auto const column = [&](int c) { return Real(low[c]); };
#else
  decltype(vector_of_32_bytes(T{})) high[4];
  transpose_records(first, stride, places + Real::size() / 2, high);
  auto const column = [&](int c) {
    if constexpr (sizeof(T) == 4) {
      return Real(_mm512_maskz_insertf32x8(0xffff, _mm512_castps256_ps512(low[c]), high[c], 1));
    } else {
      return Real(_mm512_maskz_insertf64x4(0xff, _mm512_castpd256_pd512(low[c]), high[c], 1));
    }
  };
#endif
#else
  auto const column = [&](int c) {
    return make_lanes<Real>([&](int k) { return first[places[k] * stride + c]; });
  };
#endif
  return {column(0), column(1), column(2), column(3)};
}

}  // namespace korral::backend
