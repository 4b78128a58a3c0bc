// What the two schedules of all_pairs share.
#pragma once

#include <korral/core/backend/traits.hpp>
#include <korral/core/detail/support/callable.hpp>
#include <korral/core/index.hpp>

namespace korral::detail {

template <class T>
inline constexpr bool is_real_array = false;
template <class T, std::size_t N>
inline constexpr bool is_real_array<Kokkos::Array<T, N>> = std::is_floating_point_v<T>;

/// Aligned, so that a GPU loads it whole.
template <class T, std::size_t N>
struct alignas(16) Packed {
  Kokkos::Array<T, N> values;
};

template <class Pair, class Target, class Source>
concept Mutual = requires(Pair const pair, Target a, Source b) { pair.mutual(a, b, a, b); };

template <class LoadTarget, class LoadSource, class Pair>
struct PairProblem {
  using Target = ResultOf<LoadTarget, Index>;
  using Source = ResultOf<LoadSource, Index>;
  using Sum = ResultOf<Pair, Target const&, Source const&>;
  using Real = typename Target::value_type;
  static_assert(is_real_array<Target> && is_real_array<Source> && is_real_array<Sum>,
                "korral::all_pairs: target, source and pair must each return a Kokkos::Array of "
                "float or double");

  static constexpr bool is_mutual = Mutual<Pair, Target, Source>;

  Index targets;
  Index sources;
  LoadTarget target;
  LoadSource source;
  Pair pair;
  bool skip_diagonal;
};

template <class T, std::size_t N>
KOKKOS_FORCEINLINE_FUNCTION void add_to(Kokkos::Array<T, N>& sum, Kokkos::Array<T, N> const& term) {
  KORRAL_UNROLL(16)
  for (std::size_t c = 0; c < N; ++c) sum[c] = sum[c] + term[c];
}

}  // namespace korral::detail
