// The tests' execution space and arrays.
#pragma once

#include <random>
#include <vector>

#include <korral/core/transfer.hpp>

#include "support/errors.hpp"

// A GPU compiler allows no kernel in a TEST's body, which is a private function.
#define DEVICE_TEST(suite, name)          \
  void suite##_##name();                  \
  TEST(suite, name) { suite##_##name(); } \
  void suite##_##name()

namespace korral::test {

using Exec = DefaultExecutionSpace;
using Memory = Exec::memory_space;
template <class T>
using Array = Kokkos::View<T*, Kokkos::LayoutRight, Memory>;
template <class T>
using Rows = Kokkos::View<T* [3], Kokkos::LayoutRight, Memory>;

template <class T>
Array<T> device(std::vector<T> const& values) {
  return to_device(Exec{}, values);
}

template <class View>
auto host(View const& view) {
  return to_host(Exec{}, view);
}

/// An output that shows which entries were never written.
template <class T>
Array<T> poisoned(Index size) {
  return device(std::vector<T>(size, static_cast<T>(77)));
}

/// Uniform in [low, high].
template <class T>
std::vector<T> random_values(Index count, T low, T high, std::uint64_t seed = 1) {
  std::mt19937_64 engine(seed + count);
  using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<Wide>,
                     std::uniform_real_distribution<double>>
      draw(low, high);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(draw(engine));
  return values;
}

/// Sizes at and beside the boundaries of warps, of tiles of 256 threads, and of CPU chunks.
inline std::vector<Index> boundary_sizes() {
  std::vector<Index> sizes{0, 1, 2, 3, 100'003};
  for (Index const edge : {32, 256, 768, 1024, 1280, 1792, 2048, 3840, 4096, 8192, 32768}) {
    sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
  }
  return sizes;
}

/// Like EXPECT_EQ, but names the first difference and doesn't print the rest.
template <class T>
testing::AssertionResult same(std::vector<T> const& got, std::vector<T> const& expected) {
  if (got.size() != expected.size()) {
    return testing::AssertionFailure() << got.size() << " values, not " << expected.size();
  }
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] == expected[i]) continue;
    return testing::AssertionFailure()
           << "value " << i << " of " << got.size() << " is " << testing::PrintToString(got[i])
           << ", not " << testing::PrintToString(expected[i]);
  }
  return testing::AssertionSuccess();
}

}  // namespace korral::test
