// Loads a pair problem's targets into SIMD vectors, for the CPU schedules.
#pragma once

#include <utility>

#include <korral/core/detail/pairs/all_pairs_common.hpp>
#include <korral/core/lanes.hpp>

namespace korral::detail {

/// The array {value_of(0), ..., value_of(N - 1)}.
template <std::size_t N, class ValueOf>
auto make_array(ValueOf const& value_of) {
  return [&]<std::size_t... C>(std::index_sequence<C...>) {
    return Kokkos::Array<decltype(value_of(0)), N>{value_of(C)...};
  }(std::make_index_sequence<N>{});
}

template <class Problem>
struct SimdArrays {
  using Real = typename Problem::Real;
  using Pair = decltype(Problem::pair);
  template <class Element, class Array>
  using Like = Kokkos::Array<Element, Array::size()>;

  // A pair function that takes only plain numbers still works, one lane at a time.
  using Wide = backend::Lanes<Real>;
  using Lanes = std::conditional_t<
      std::is_invocable_v<Pair const&, Like<Wide, typename Problem::Target> const&,
                          Like<Wide, typename Problem::Source> const&>,
      Wide, Real>;
  using Targets = Like<Lanes, typename Problem::Target>;
  using Sources = Like<Lanes, typename Problem::Source>;
  using Sums = Like<Lanes, typename Problem::Sum>;

  static constexpr int width = backend::lane_count<Lanes>();
  /// Several vectors of targets give the processor independent chains of instructions.
  static constexpr int per_thread = 2;
  static constexpr bool is_mutual = Mutual<Pair, Targets, Sources>;

  /// Lane k holds load(k).
  template <class Load>
  static auto gather(Load const& load) {
    auto const loaded = make_array<width>(load);
    return make_array<decltype(load(0))::size()>([&](std::size_t c) {
      return backend::make_lanes<Lanes>([&](int k) { return loaded[k][c]; });
    });
  }

  template <std::size_t N>
  static Kokkos::Array<Lanes, N> broadcast(Kokkos::Array<Real, N> const& numbers) {
    return make_array<N>([&](std::size_t c) { return Lanes(numbers[c]); });
  }

  template <std::size_t N>
  static Kokkos::Array<Sums, N> zeros() {
    return make_array<N>([](Index) { return broadcast(typename Problem::Sum{}); });
  }

  static Sums without_lane(Sums const& terms, Index lane) {
    // Not `>`, which Kokkos 5.0.2 has the wrong way round for doubles on AVX-512.
    auto const keep =
        Lanes(Real(0)) < backend::make_lanes<Lanes>([&](int k) { return Real(k == lane ? 0 : 1); });
    return make_array<Sums::size()>(
        [&](std::size_t c) { return korral::select(keep, terms[c], Lanes(Real(0))); });
  }

  static typename Problem::Sum lane(Sums const& sums, int k) {
    return make_array<Sums::size()>([&](std::size_t c) { return backend::lane_of(sums[c], k); });
  }
};

}  // namespace korral::detail
