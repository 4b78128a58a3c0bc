#include <numeric>

#include <korral/core/reduce.hpp>
#include <korral/core/scan.hpp>
#include <korral/core/search.hpp>
#include <korral/core/transform.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

using Ints = std::vector<int>;

struct Generic {
  template <class Element>
  KOKKOS_FUNCTION void operator()(Element element) const {
    auto [a, b] = element;
    a += b;
  }
};

DEVICE_TEST(Zip, AFunctionWritesThroughAnElementHoweverItTakesIt) {
  using Element = Tuple<int&, int const&>;
  auto const sums = device<int>({1, 2});
  auto const pairs = zip(sums, Array<int>::const_type(device<int>({10, 20})));
  for_each(Exec{}, pairs, KOKKOS_LAMBDA(Element element) { get<0>(element) += get<1>(element); });
  for_each(
      Exec{}, pairs, KOKKOS_LAMBDA(Element const& element) { get<0>(element) += get<1>(element); });
  for_each(Exec{}, pairs, KOKKOS_LAMBDA(int& sum, int step) { sum += step; });
  for_each(Exec{}, pairs, Generic{});
  EXPECT_EQ(host(sums), (Ints{41, 82}));
}

DEVICE_TEST(Zip, IsReadAsValuesAndWrittenAsAWhole) {
  auto const a = device<int>({1, 2});
  auto const b = device<double>({3, 4});
  korral::transform(
      Exec{}, zip(a, b), zip(b, a, discard), KOKKOS_LAMBDA(Tuple<int, double> const& pair) {
        return Tuple(get<0>(pair), get<1>(pair), 'x');
      });
  for_each(
      Exec{}, zip(a, b),
      KOKKOS_LAMBDA(Tuple<int&, double&> pair) { pair = Tuple(-get<0>(pair), get<1>(pair)); });
  EXPECT_EQ(host(a), (Ints{-3, -4}));
  EXPECT_EQ(korral::reduce(Exec{}, zip(a, b)), Tuple(-7, 3.0));
}

DEVICE_TEST(Sequences, Compose) {
  auto const out = poisoned<int>(4);
  auto const squares = transformed(counting(0), KOKKOS_LAMBDA(int i) { return i * i; });
  korral::transform(Exec{}, zip(permuted(squares, device<int>({3, 0, 5})), constant(100)), out,
                    Plus{});
  EXPECT_EQ(host(out), (Ints{109, 100, 125, 77}));
  korral::copy(Exec{}, slice(zip(squares, counting(-1, 9)), 2, 4), zip(slice(out, 1, 3), discard));
  korral::fill(Exec{}, permuted(out, counting(3, 4)), -1);
  EXPECT_EQ(host(out), (Ints{109, 4, 9, -1}));
}

TEST(Sequences, BadLengthsAndOverlapsAreErrors) {
  auto const two = poisoned<int>(2);
  auto const three = poisoned<int>(3);
  EXPECT_TRUE(fails_with("the lengths differ: 2 and 3", [&] { zip(two, three); }));
  EXPECT_TRUE(
      fails_with("room for 2 items, but needs 3", [&] { korral::copy(Exec{}, three, two); }));
  EXPECT_TRUE(fails_with("the input has no end", [&] { korral::copy(Exec{}, counting(0), two); }));
  EXPECT_TRUE(fails_with("[1, 3) is not within 2", [&] { slice(two, 1, 3); }));
  EXPECT_TRUE(fails_with("can't work in place", [&] { gather(Exec{}, two, three, three); }));
}

TEST(GatherAndScatter, UndoEachOtherOnStridedViews) {
  for (Index const count : boundary_sizes()) {
    auto const values = random_values<int>(count, -999, 999);
    Ints map(count);
    Ints expected(count);
    for (Index i = 0; i < count; ++i)
      expected[i] = values[map[i] = static_cast<int>((i * 999'983 + 7) % count)];
    auto const column = Kokkos::subview(Rows<int>("table", count), Kokkos::ALL, count > 0 ? 1 : 0);
    auto const out = poisoned<int>(count);
    gather(Exec{}, device(map), device(values), column);
    korral::copy(Exec{}, column, out);
    EXPECT_TRUE(same(host(out), expected));
    scatter(Exec{}, column, device(map), out);
    EXPECT_TRUE(same(host(out), values));
  }
}

TEST(Bounds, MatchTheStandardLibrary) {
  for (Index const count : {0, 1, 2, 1000}) {
    auto sorted = random_values<int>(count, 0, 300);
    std::ranges::sort(sorted, std::greater{});
    auto const lower = poisoned<int>(320);
    auto const upper = poisoned<int>(320);
    korral::lower_bound(Exec{}, device(sorted), counting(-10, 310), lower, Greater{});
    korral::upper_bound(Exec{}, device(sorted), counting(-10, 310), upper, Greater{});
    Ints expected_lower;
    Ints expected_upper;
    for (int query = -10; query < 310; ++query) {
      auto const [first, last] =
          std::equal_range(sorted.begin(), sorted.end(), query, std::greater{});
      expected_lower.push_back(static_cast<int>(first - sorted.begin()));
      expected_upper.push_back(static_cast<int>(last - sorted.begin()));
    }
    EXPECT_TRUE(same(host(lower), expected_lower));
    EXPECT_TRUE(same(host(upper), expected_upper));
  }
}

DEVICE_TEST(Reduce, MatchesTheStandardLibrary) {
  auto const odd = KOKKOS_LAMBDA(int x) { return x % 2 != 0; };
  for (Index const count : boundary_sizes()) {
    auto const values = random_values<int>(count, -100, 120);
    auto const view = device(values);
    int const sum = std::accumulate(values.begin(), values.end(), 0);
    EXPECT_EQ(korral::reduce(Exec{}, view), sum);
    EXPECT_EQ(
        korral::reduce(Exec{}, device(std::vector<std::int8_t>(values.begin(), values.end()))),
        sum);
    EXPECT_EQ(korral::reduce(Exec{}, view, -50, Max{}),
              std::accumulate(values.begin(), values.end(), -50, Max{}));
    EXPECT_EQ(korral::transform_reduce(Exec{}, zip(view, view), 0.5, Plus{}, Multiplies{}),
              std::inner_product(values.begin(), values.end(), values.begin(), 0.5));
    EXPECT_EQ(korral::count_if(Exec{}, view, odd),
              std::ranges::count_if(values, [](int x) { return x % 2 != 0; }));
  }
}

TEST(Elementwise, BehaveAndLeaveAResultOnTheDevice) {
  auto const in = device(Ints(50'000, 2));
  auto const out = poisoned<int>(50'000);
  Kokkos::View<int, Memory> const sum("sum");
  EXPECT_TRUE(behaves(Fences::never, [&](Exec const& exec, auto& workspace) {
    korral::transform(exec, zip(in, in), out, Plus{});
    korral::lower_bound(exec, in, out, out);
    gather(exec, in, in, out);
    korral::reduce(exec, out, sum, workspace);
  }));
  EXPECT_EQ(host(sum)[0], 100'000);
}

TEST(Transfer, ToHostTakesPartOfATableUnlessItHasGaps) {
  auto const table = to_device<3>(Exec{}, Ints{1, 2, 3, 4, 5, 6});
  auto const part = [&](int first_row, int last_row, auto columns) {
    return to_host(Exec{}, Kokkos::subview(table, Kokkos::pair(first_row, last_row), columns));
  };
  EXPECT_EQ(part(1, 2, 1), Ints{5});
  EXPECT_EQ(part(1, 1, 1), Ints{});
  EXPECT_EQ(part(1, 2, Kokkos::ALL), (Ints{4, 5, 6}));
  EXPECT_TRUE(fails_with("dimension 0 has stride 3, not 1", [&] { part(0, 2, 1); }));
}

TEST(NarrowIntegers, ArePromotedAsByTheBuiltInOperators) {
  auto const a = device<std::uint8_t>({200, 100});
  auto const b = device<std::uint8_t>({100, 200});
  auto const out = poisoned<std::int64_t>(2);
  auto const results = [&](auto const& input, auto const& op) {
    korral::transform(Exec{}, input, out, op);
    return host(out);
  };
  using Wide = std::vector<std::int64_t>;
  EXPECT_EQ(results(zip(a, b), Plus{}), (Wide{300, 300}));
  EXPECT_EQ(results(zip(a, b), Minus{}), (Wide{100, -100}));
  EXPECT_EQ(results(zip(a, b), Multiplies{}), (Wide{20'000, 20'000}));
  auto const large = device<std::uint16_t>({65'535, 2});
  EXPECT_EQ(results(zip(large, large), Multiplies{}), (Wide{4'294'836'225, 4}));
  korral::transform(Exec{}, zip(a, b), b, Plus{});
  EXPECT_EQ(host(b), (std::vector<std::uint8_t>{44, 44}));
}

TEST(NarrowIntegers, WidenWithinATupleToo) {
  auto const a = device<std::uint8_t>({200, 100});
  EXPECT_EQ(korral::get<1>(korral::reduce(Exec{}, zip(a, a))), 300);
  auto const sums = poisoned<int>(2);
  korral::inclusive_scan(Exec{}, zip(a, a), zip(sums, poisoned<int>(2)));
  EXPECT_EQ(host(sums), (std::vector{200, 300}));
}

}  // namespace
}  // namespace korral::test
