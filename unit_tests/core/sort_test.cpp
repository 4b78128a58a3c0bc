#include <array>
#include <bit>
#include <numeric>

#include <korral/core/segmented_sort.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

/// No radix sort can know this order.
struct Backwards {
  template <class T>
  KOKKOS_FUNCTION bool operator()(T const& a, T const& b) const {
    return b < a;
  }
};

std::vector<int> indices(Index count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Where a stable sort by less(i, j) takes each item from.
template <class Less>
std::vector<int> stable_order(Index count, Less const& less) {
  auto order = indices(count);
  std::ranges::stable_sort(order, less);
  return order;
}

template <class Key, class Less, class... How>
void check_sort_by_key(std::vector<Key> const& keys, Less const& less, How const&... how) {
  auto const key_view = device(keys);
  auto const values = device(indices(std::ssize(keys)));
  sort_by_key(Exec{}, key_view, values, how...);
  auto const order =
      stable_order(std::ssize(keys), [&](int i, int j) { return less(keys[i], keys[j]); });
  EXPECT_TRUE(same(host(values), order));
  auto const sorted = host(key_view);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    using Bytes = std::array<char, sizeof(Key)>;  // The bits of NaNs and zeros must survive.
    ASSERT_TRUE(std::bit_cast<Bytes>(sorted[i]) == std::bit_cast<Bytes>(keys[order[i]])) << i;
  }
}

TEST(Sort, MatchesTheStandardLibraryAtEachSize) {
  for (Index const count : boundary_sizes()) {
    auto keys = random_values<std::uint32_t>(count, 0, ~0U);
    auto const view = device(keys);
    korral::sort(Exec{}, view);
    std::ranges::sort(keys);
    EXPECT_TRUE(same(host(view), keys));
    check_sort_by_key(random_values<std::int8_t>(count, -128, 127), std::less{});
    check_sort_by_key(random_values<int>(count, -50, 50), std::greater{}, Greater{});
    check_sort_by_key(random_values<int>(count, -50, 50), std::greater{}, Backwards{});
  }
}

TEST(Sort, TakesSkewedKeys) {
  constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
  check_sort_by_key<std::int64_t>({lowest, 0, 3, 2, 1}, std::less{});
  Index const count = KORRAL_IMPL_HOST_TEAM_SIZE > 0 ? 20'000 : 400'000;
  check_sort_by_key(std::vector<std::int64_t>(count, -5), std::less{});
  auto keys = random_values<std::int64_t>(count, lowest, -(lowest + 1));
  for (Index i = 0; i < count; ++i) keys[i] >>= i % 64;
  check_sort_by_key(keys, std::less{});
}

template <class T>
void check_special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> const special{0,
                               -T{0},
                               Limits::infinity(),
                               -Limits::infinity(),
                               Limits::quiet_NaN(),
                               -Limits::quiet_NaN(),
                               Limits::denorm_min(),
                               Limits::lowest()};
  auto const nans_last = [](T a, T b) {
    if (!std::isnan(a)) return std::isnan(b) || a < b;
    return std::isnan(b) && !std::signbit(a) && std::signbit(b);
  };
  for (Index const count : {30, 20'000}) {
    auto keys = random_values<T>(count, -1e6, 1e6);
    check_sort_by_key(keys, nans_last);
    for (Index i = 0; i < count; i += 2) keys[i] = special[i / 2 % special.size()];
    check_sort_by_key(keys, nans_last);
    check_sort_by_key(keys, [&](T a, T b) { return nans_last(b, a); }, Greater{});
    // The comparator that stands in for the radix sort, on short segments and long Tuples.
    auto const order =
        stable_order(count, [&](int i, int j) { return nans_last(keys[i], keys[j]); });
    auto const values = device(indices(count));
    sort_by_key(Exec{}, zip(device(keys), device(keys)), values);
    EXPECT_TRUE(same(host(values), order));
  }
}

TEST(Sort, PutsNansLastAndTreatsTheZerosAsEqual) {
  check_special_values<float>();
  check_special_values<double>();
}

TEST(Sort, ByABitRange) {
  check_sort_by_key(
      random_values<int>(30'000, 0, 1 << 30),
      [](int a, int b) { return (a >> 3 & 0x7ff) < (b >> 3 & 0x7ff); }, BitRange{3, 14});
  EXPECT_TRUE(fails_with("bits [0, 33) are not within keys of 32 bits", [] {
    korral::sort(Exec{}, poisoned<std::uint32_t>(2), BitRange{0, 33});
  }));
  EXPECT_TRUE(fails_with("values has 3 entries, but needs 2",
                         [] { sort_by_key(Exec{}, poisoned<int>(2), poisoned<int>(3)); }));
}

TEST(Sort, ZippedStridedKeysByRadixBitRangeAndComparator) {
  constexpr Index count = 9000;
  auto const rows = random_values<int>(3 * count, -9, 9);
  auto const check = [&](auto const& key_of, auto const&... how) {
    auto const table = to_device<3>(Exec{}, rows);
    auto const column = [&](int c) { return Kokkos::subview(table, Kokkos::ALL, c); };
    auto const values = device(indices(count));
    sort_by_key(Exec{}, zip(column(0), column(1)), zip(column(2), values), how...);
    auto const order = stable_order(
        count, [&](int i, int j) { return key_of(&rows[3 * i]) < key_of(&rows[3 * j]); });
    std::vector<int> expected;
    for (int const i : order) expected.insert(expected.end(), &rows[3 * i], &rows[3 * i] + 3);
    EXPECT_TRUE(same(host(values), order));
    EXPECT_TRUE(same(host(table), expected));
  };
  check([](int const* row) { return std::pair(row[0], row[1]); });
  check([](int const* row) { return std::pair(row[0] & 3, row[1] >= 0); }, BitRange{31, 34});
  check([](int const* row) { return std::pair(-row[0], -row[1]); }, Greater{});
  check([](int const* row) { return std::pair(-row[0], -row[1]); }, Backwards{});
}

TEST(Sort, MovesValuesWiderThanAWord) {
  constexpr Index count = 9000;
  auto const keys = random_values<std::uint16_t>(count, 0, 999);
  std::vector<Tuple<double, double, int>> values;
  values.reserve(count);
  for (int i = 0; i < count; ++i) values.emplace_back(i, -i, i);
  auto const view = device(values);
  sort_by_key(Exec{}, device(keys), view);
  auto const sorted = host(view);
  auto const order = stable_order(count, [&](int i, int j) { return keys[i] < keys[j]; });
  for (Index i = 0; i < count; ++i) ASSERT_TRUE(sorted[i] == values[order[i]]) << i;
}

TEST(SegmentedSort, MatchesAStableSortOfEachSegment) {
  Index const huge = KORRAL_IMPL_HOST_TEAM_SIZE > 0 ? 3000 : 150'000;
  for (Index const longest : {Index{1}, Index{5}, Index{64}, Index{65}, Index{700}, huge}) {
    std::vector<Index> offsets{3, 3 + longest};
    for (Index const length : random_values<Index>(40, 0, std::min<Index>(longest, 300)))
      offsets.push_back(offsets.back() + length);
    offsets.insert(offsets.end(), 2, offsets.back() + longest);
    Index const count = offsets.back() + 2;
    auto keys = random_values<float>(count, -20, 20);
    for (float& key : keys) key = std::round(key);
    auto const check = [&](auto const& less, auto const&... how) {
      auto order = indices(count);
      for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
        std::stable_sort(order.begin() + offsets[s], order.begin() + offsets[s + 1],
                         [&](int i, int j) { return less(keys[i], keys[j]); });
      }
      auto const view = device(keys);
      auto const values = device(indices(count));
      segmented_sort_by_key(Exec{}, view, values, device(offsets), how...);
      EXPECT_TRUE(same(host(values), order)) << longest;
      auto const sorted = host(view);
      for (Index i = 0; i < count; ++i) ASSERT_EQ(sorted[i], keys[order[i]]);
    };
    check(std::greater{}, Greater{});
    check(std::greater{}, Backwards{});
  }
}

TEST(SegmentedSort, ChecksItsOffsetsAndBehaves) {
  auto const keys = device<int>({4, 3, 2, 1, 0});
  auto const sort_by = [&](std::vector<int> const& offsets) {
    segmented_sort(Exec{}, keys, device(offsets));
  };
  char const* const message = "the offsets of segment 1 must ascend and lie within [0, 5]";
  EXPECT_TRUE(fails_with(message, [&] { sort_by({0, 3, 2}); }));
  EXPECT_TRUE(fails_with(message, [&] { sort_by({0, 3, 6}); }));
  sort_by({});
  sort_by({2});
  EXPECT_TRUE(same(host(keys), {4, 3, 2, 1, 0}));
  auto const offsets = device<int>({0, 2, 5});
  EXPECT_TRUE(behaves(
      [&](Exec const& exec, auto& workspace) { segmented_sort(exec, keys, offsets, workspace); }));
  EXPECT_TRUE(same(host(keys), {3, 4, 0, 1, 2}));
}

TEST(Sort, BehavesAndNeedsOneCopyOfScratch) {
  Index const count = KORRAL_IMPL_HOST_TEAM_SIZE > 0 ? 20'000 : 2'000'000;
  auto const keys = device(random_values<int>(count, 0, 1 << 30));
  auto const values = poisoned<int>(count);
  auto const check = [&](auto const& less) {
    EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
      sort_by_key(exec, keys, values, less, workspace);
      EXPECT_LT(workspace.bytes(), 8 * count * 105 / 100 + (1 << 20));
    }));
  };
  check(Less{});
  check(Backwards{});
}

}  // namespace
}  // namespace korral::test
