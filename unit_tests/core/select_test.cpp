#include <numeric>

#include <korral/core/extrema.hpp>
#include <korral/core/select.hpp>

#include "core/runs.hpp"

namespace korral::test {
namespace {

using Ints = std::vector<int>;

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int x) const { return x % 2 != 0; }
};

struct SameHalf {
  KOKKOS_FUNCTION bool operator()(int a, int b) const { return a / 2 == b / 2; }
};

TEST(CopyIfAndPartition, MatchTheStandardLibrary) {
  for (Index const count : boundary_sizes()) {
    auto expected = random_values<int>(count, 0, 999);
    Ints indices;
    for (int i = 0; i < count; ++i) {
      if (IsOdd{}(expected[i])) indices.push_back(i);
    }
    auto const data = device(expected);
    Index const odd =
        std::stable_partition(expected.begin(), expected.end(), IsOdd{}) - expected.begin();
    auto const out = poisoned<int>(odd);
    EXPECT_EQ(korral::copy_if(Exec{}, data, out, IsOdd{}), odd);
    EXPECT_TRUE(same(host(out), first(odd, expected)));
    EXPECT_EQ(korral::copy_if(Exec{}, counting(0, count), data, out, IsOdd{}), odd);
    EXPECT_TRUE(same(host(out), indices));
    EXPECT_EQ(korral::partition(Exec{}, data, IsOdd{}), odd);
    EXPECT_TRUE(same(host(data), expected));
  }
}

struct HasOddKey {
  KOKKOS_FUNCTION bool operator()(int key, int /*value*/) const { return key % 2 != 0; }
};

TEST(RemoveIf, MatchesTheStandardLibrary) {
  for (Index const count : boundary_sizes()) {
    auto expected = random_values<int>(count, 0, 999);
    auto const data = device(expected);
    auto const keys = device(expected);
    auto const values = device(expected);
    std::erase_if(expected, IsOdd{});
    Index const kept = std::ssize(expected);
    EXPECT_EQ(korral::remove_if(Exec{}, data, IsOdd{}), kept);
    EXPECT_EQ(korral::remove_if(Exec{}, zip(keys, values), HasOddKey{}), kept);
    for (auto const& view : {data, keys, values})
      EXPECT_TRUE(same(first(kept, host(view)), expected));
  }
}

TEST(Extrema, AreTheFirstOfTheirKind) {
  for (Index const count : boundary_sizes()) {
    auto const values = random_values<int>(count, 0, 999);
    Index const least = std::ranges::min_element(values) - values.begin();
    Index const greatest = std::ranges::max_element(values) - values.begin();
    EXPECT_EQ(korral::min_element(Exec{}, device(values)), least);
    EXPECT_EQ(korral::max_element(Exec{}, device(values)), greatest);
    EXPECT_EQ(korral::min_element(Exec{}, device(values), Greater{}), greatest);
  }
}

TEST(Extrema, PassOverNansAndCanStayOnTheDevice) {
  float const nan = std::numeric_limits<float>::quiet_NaN();
  auto const values = device<float>({nan, 2, nan, 1, 3, nan});
  EXPECT_EQ(korral::min_element(Exec{}, values), 3);
  EXPECT_EQ(korral::min_element(Exec{}, device<float>({nan, nan})), 0);
  Kokkos::View<Index, Memory> const place("place");
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    korral::max_element(exec, values, place, workspace);
  }));
  EXPECT_EQ(host(place)[0], 4);
}

TEST(Unique, MatchesTheStandardLibrary) {
  for (Index const count : boundary_sizes()) {
    auto const keys = keys_in_runs(count, 3);
    Ints expected;
    std::ranges::unique_copy(keys, std::back_inserter(expected));
    auto const out = poisoned<int>(std::ssize(expected));
    EXPECT_EQ(korral::unique_copy(Exec{}, device(keys), out), std::ssize(expected));
    EXPECT_TRUE(same(host(out), expected));

    Ints indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    auto const values = device(indices);
    Index const runs = std::unique(indices.begin(), indices.end(),
                                   [&](int a, int b) { return SameHalf{}(keys[a], keys[b]); }) -
                       indices.begin();
    EXPECT_EQ(unique_by_key(Exec{}, device(keys), values, SameHalf{}), runs);
    EXPECT_TRUE(same(first(runs, host(values)), first(runs, indices)));
  }
}

TEST(Unique, DropsOnlyNeighbours) {
  auto const data = device<int>({1, 1, 2, 1});
  auto const starts = poisoned<int>(3);
  EXPECT_EQ(unique_by_key_copy(Exec{}, data, counting(0), discard, starts), 3);
  EXPECT_EQ(host(starts), (Ints{0, 2, 3}));
  EXPECT_EQ(korral::unique(Exec{}, data), 3);
  EXPECT_EQ(first(3, host(data)), (Ints{1, 2, 1}));
}

TEST(Select, RefusesAShortOrOverlappingOutput) {
  auto const data = device<int>({1, 3, 5});
  auto const room = poisoned<int>(3);
  EXPECT_TRUE(fails_with("room for 1 items, but needs 3", [&] {
    korral::copy_if(Exec{}, data, Array<int>(room.data(), 1), IsOdd{});
  }));
  EXPECT_EQ(host(room), (Ints{1, 77, 77}));
  EXPECT_TRUE(fails_with("can't work in place", [&] { korral::unique_copy(Exec{}, data, data); }));
}

TEST(Select, BehavesAndLeavesACountOnTheDevice) {
  auto const in = device(Ints(50'000, 1));
  auto const out = poisoned<int>(50'000);
  Kokkos::View<Index, Memory> const count("count");
  EXPECT_TRUE(behaves(Fences::never, [&](Exec const& exec, auto& workspace) {
    korral::copy_if(exec, in, out, IsOdd{}, count, workspace);
    korral::partition(exec, out, IsOdd{}, count, workspace);
    korral::unique(exec, out, count, workspace);
  }));
  EXPECT_EQ(host(count)[0], 1);
}

}  // namespace
}  // namespace korral::test
