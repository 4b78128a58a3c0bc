// The description of a pair problem, which all_pairs gives to its two schedules.
#pragma once

#include <korral/core/backend/traits.hpp>
#include <korral/core/detail/support/rules.hpp>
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

template <class T>
struct IsRealArray {
  static constexpr bool value = is_real_array<T>;
  static_assert(value,
                "korral::all_pairs: target, source and pair must each return a Kokkos::Array of "
                "float or double");
};

template <class Target, class Source, class Pair, class Store>
struct IsPairFunction
    : All<Callable<Pair, Target const&, Source const&>,
          IsRealArray<ReturnedBy<Pair, Target const&, Source const&>>,
          Callable<Store, Index, ReturnedBy<Pair, Target const&, Source const&>>> {};

template <class LoadTarget, class LoadSource, class Pair, class Store>
using IsPairProblem =
    All<Callable<LoadTarget, Index>, IsRealArray<ReturnedBy<LoadTarget, Index>>,
        Callable<LoadSource, Index>, IsRealArray<ReturnedBy<LoadSource, Index>>,
        IsPairFunction<ReturnedBy<LoadTarget, Index>, ReturnedBy<LoadSource, Index>, Pair, Store>>;

template <class LoadTarget, class LoadSource, class Pair>
struct PairProblem {
  using Target = ResultOf<LoadTarget, Index>;
  using Source = ResultOf<LoadSource, Index>;
  using Sum = ResultOf<Pair, Target const&, Source const&>;
  using Real = typename Target::value_type;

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
