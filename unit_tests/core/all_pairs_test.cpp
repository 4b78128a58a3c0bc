#include <korral/core/all_pairs.hpp>
#include <korral/core/lanes.hpp>

#include "support/device.hpp"

namespace korral::test {
namespace {

/// Counts the sources below a target, and sums their gaps. With small whole numbers, both are
/// exact.
struct Below {
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 2> operator()(Kokkos::Array<Real, 1> const& target,
                                                    Kokkos::Array<Real, 1> const& source) const {
    auto const below = source[0] <= target[0];
    return {select(below, Real(1), Real(0)), select(below, target[0] - source[0], Real(0))};
  }
};

struct BelowBothWays : Below {
  template <class Item>
  KOKKOS_FUNCTION auto mutual(Item const& target_a, Item const& source_a, Item const& target_b,
                              Item const& source_b) const {
    return Kokkos::Array<decltype((*this)(target_a, source_b)), 2>{(*this)(target_a, source_b),
                                                                   (*this)(target_b, source_a)};
  }
};

template <class T>
struct BelowForNumbersOnly {
  KOKKOS_FUNCTION Kokkos::Array<T, 2> operator()(Kokkos::Array<T, 1> const& target,
                                                 Kokkos::Array<T, 1> const& source) const {
    if (source[0] > target[0]) return {0, 0};
    return {1, target[0] - source[0]};
  }
};

template <class T>
struct Load {
  Array<int> values;

  KOKKOS_FUNCTION Kokkos::Array<T, 1> operator()(Index i) const {
    return {static_cast<T>(values(i))};
  }
};

template <class T, class Pair>
void check_below(Index targets, Index sources, bool skip_diagonal) {
  auto const t = random_values<int>(targets, 0, 99, 1);
  auto const s = random_values<int>(sources, 0, 99, 2);
  auto const out = poisoned<T>(2 * targets);
  all_pairs("below", Exec{}, targets, sources, Load<T>{device(t)}, Load<T>{device(s)}, Pair{},
            KOKKOS_LAMBDA(Index i, Kokkos::Array<T, 2> const& sum) {
              out(2 * i) = sum[0];
              out(2 * i + 1) = sum[1];
            },
            {.skip_diagonal = skip_diagonal});
  std::vector<T> expected(2 * targets);
  for (Index i = 0; i < targets; ++i) {
    for (Index j = 0; j < sources; ++j) {
      if (s[j] > t[i] || (skip_diagonal && i == j)) continue;
      expected[2 * i] += 1;
      expected[2 * i + 1] += static_cast<T>(t[i] - s[j]);
    }
  }
  EXPECT_TRUE(same(host(out), expected))
      << targets << " x " << sources << ", skip " << skip_diagonal;
}

TEST(AllPairs, VisitsEachPairOnce) {
  for (Index const targets : {0, 1, 15, 32, 33, 511, 1024, 1025, 2100}) {
    for (Index const sources : {0, 1, 31, 256, 257, 1300}) {
      for (bool const skip_diagonal : {false, true}) {
        check_below<float, Below>(targets, sources, skip_diagonal);
        check_below<double, Below>(targets, sources, skip_diagonal);
      }
    }
  }
}

TEST(AllPairs, AMutualFunctionGivesTheSameSums) {
  for (Index const count : {100, 2048, 4096, 4700, 10'241}) {
    check_below<float, BelowBothWays>(count, count, true);
  }
  check_below<double, BelowBothWays>(4700, 4700, true);
  check_below<double, BelowBothWays>(4700, 4700, false);
  check_below<double, BelowBothWays>(4700, 4100, true);
}

TEST(AllPairs, TakesAFunctionOfPlainNumbers) {
  check_below<float, BelowForNumbersOnly<float>>(301, 301, true);
}

struct InverseRoot {
  template <class Real>
  KOKKOS_FUNCTION Kokkos::Array<Real, 1> operator()(
      Kokkos::Array<Real, 1> const& target, Kokkos::Array<Real, 1> const& /*source*/) const {
    return {fast_rsqrt(target[0])};
  }
};

template <class T>
void check_rsqrt() {
  auto values = random_values<T>(20'000, -120, 120);
  for (T& value : values) value = std::exp2(value);
  auto const in = device(values);
  auto const out = poisoned<T>(std::ssize(values));
  auto const load = KOKKOS_LAMBDA(Index i) { return Kokkos::Array<T, 1>{in(i)}; };
  all_pairs(
      "rsqrt", Exec{}, std::ssize(values), 1, load, load, InverseRoot{},
      KOKKOS_LAMBDA(Index i, Kokkos::Array<T, 1> const& sum) { out(i) = sum[0]; });
  auto const roots = host(out);
  long double worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    long double const error =
        std::abs(roots[i] * std::sqrt(static_cast<long double>(values[i])) - 1);
    if (!(error <= worst)) worst = error;
  }
  EXPECT_LE(worst, 4 * std::numeric_limits<T>::epsilon());
}

TEST(FastRsqrt, IsWithinFourEpsilons) {
  check_rsqrt<float>();
  check_rsqrt<double>();
}

}  // namespace
}  // namespace korral::test
