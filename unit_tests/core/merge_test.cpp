#include <algorithm>
#include <numeric>

#include <korral/core/merge.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

/// The low bits tell equal keys apart, and show which input one came from.
constexpr int tag_bits = 20;

struct ByHighBits {
  KOKKOS_FUNCTION bool operator()(Index a, Index b) const { return a >> tag_bits < b >> tag_bits; }
};

std::vector<Index> tagged_keys(Index count, Index distinct, int side) {
  auto keys = random_values<Index>(count, 0, distinct - 1, 7 * side);
  std::ranges::sort(keys);
  for (Index i = 0; i < count; ++i) keys[i] = keys[i] << tag_bits | (2 * i + side);
  return keys;
}

void check_operations(std::vector<Index> const& a, std::vector<Index> const& b) {
  auto const first = device(a);
  auto const second = device(b);
  auto const out = poisoned<Index>(std::ssize(a) + std::ssize(b));
  ByHighBits const less;
  auto const check = [&](Index count, auto const& standard) {
    std::vector<Index> expected;
    standard(a, b, std::back_inserter(expected),
             [](Index x, Index y) { return ByHighBits{}(x, y); });
    EXPECT_TRUE(same(host(slice(out, 0, count)), expected)) << a.size() << " and " << b.size();
  };
  korral::merge(Exec{}, first, second, out, less);
  check(std::ssize(a) + std::ssize(b), std::ranges::merge);
  check(korral::set_union(Exec{}, first, second, out, less), std::ranges::set_union);
  check(korral::set_intersection(Exec{}, first, second, out, less), std::ranges::set_intersection);
  check(korral::set_difference(Exec{}, first, second, out, less), std::ranges::set_difference);
  check(korral::set_symmetric_difference(Exec{}, first, second, out, less),
        std::ranges::set_symmetric_difference);
}

TEST(Merge, AndSetOperationsMatchTheStandardLibrary) {
  Index const large = KORRAL_IMPL_HOST_TEAM_SIZE > 0 ? 1001 : 150'001;
  for (Index const first : {Index{0}, Index{1}, Index{30}, Index{2815}, large}) {
    for (Index const second : {Index{0}, Index{2}, first / 3, first + 1}) {
      for (Index const distinct : {Index{1}, Index{7}, first / 4 + 1, 2 * first + 1})
        check_operations(tagged_keys(first, distinct, 0), tagged_keys(second, distinct, 1));
    }
  }
}

TEST(Merge, MovesZippedValuesWithDescendingKeys) {
  auto const keys = poisoned<int>(5);
  auto const places = poisoned<int>(5);
  auto const sides = poisoned<float>(5);
  auto const first = device<int>({9, 5, 1});
  auto const second = device<int>({5, 3});
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    merge_by_key(exec, first, second, zip(counting(0), constant(1.F)),
                 zip(counting(10), constant(2.F)), keys, zip(places, sides), Greater{}, workspace);
  }));
  EXPECT_TRUE(same(host(keys), {9, 5, 5, 3, 1}));
  EXPECT_TRUE(same(host(places), {0, 1, 10, 11, 2}));
  EXPECT_TRUE(same(host(sides), {1, 1, 2, 2, 1}));
}

TEST(Merge, RefusesOutputsThatAreShortOrInputs) {
  auto const first = device<Index>({1 << tag_bits, 3 << tag_bits});
  auto const second = device<Index>({2 << tag_bits});
  auto const room = poisoned<Index>(3);
  auto const short_out = Array<Index>(room.data(), 2);
  char const* const message = "the output has room for 2 items, but needs 3";
  EXPECT_TRUE(
      fails_with(message, [&] { korral::merge(Exec{}, first, second, short_out, ByHighBits{}); }));
  EXPECT_TRUE(fails_with(
      message, [&] { korral::set_union(Exec{}, first, second, short_out, ByHighBits{}); }));
  EXPECT_EQ(host(room)[2], 77);
  EXPECT_TRUE(fails_with("an output is also an input", [&] {
    korral::set_difference(Exec{}, first, second, first, ByHighBits{});
  }));
}

}  // namespace
}  // namespace korral::test
