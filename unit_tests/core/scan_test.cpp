#include <numeric>

#include <korral/core/histogram.hpp>
#include <korral/core/reduce_by_key.hpp>
#include <korral/core/scan.hpp>
#include <korral/core/transform.hpp>
#include <korral/core/vector3.hpp>

#include "core/runs.hpp"

namespace korral::test {
namespace {

using Ints = std::vector<int>;

/// Associative, but the order of its arguments matters.
struct LastNonZero {
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return b != 0 ? b : a;
  }
};

template <class T, class Op>
void check_scans(Op const& op) {
  for (Index const count : boundary_sizes()) {
    auto const small = random_values<int>(count, -2, 2);
    std::vector<T> const values(small.begin(), small.end());
    std::vector<T> expected(count);
    auto const in = device(values);
    auto const out = poisoned<T>(count);
    korral::inclusive_scan(Exec{}, in, out, op);
    std::inclusive_scan(values.begin(), values.end(), expected.begin(), op);
    EXPECT_TRUE(same(host(out), expected));
    korral::exclusive_scan(Exec{}, in, in, T{7}, op);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{7}, op);
    EXPECT_TRUE(same(host(in), expected));
  }
}

TEST(Scan, MatchesTheStandardLibrary) {
  check_scans<int>(Plus{});
  check_scans<float>(Plus{});
  check_scans<double>(LastNonZero{});
}

TEST(Scan, AccumulatesInTheWidestType) {
  auto const wide = poisoned<std::int64_t>(2);
  korral::exclusive_scan(Exec{}, device<std::int64_t>({std::int64_t{1} << 32, 1}), wide, 0);
  EXPECT_EQ(host(wide), (std::vector<std::int64_t>{0, std::int64_t{1} << 32}));
  auto const out = poisoned<int>(3);
  korral::exclusive_scan(Exec{}, device<std::int8_t>({100, 28, 1}), out, std::int8_t{0});
  EXPECT_EQ(host(out), (Ints{0, 100, 128}));
  auto const twos = device<int>({2, 2, 2});
  korral::exclusive_scan(Exec{}, twos, twos, 0);
  EXPECT_EQ(host(twos), (Ints{0, 2, 4}));
}

/// What a serial walk over the runs gives.
struct Runs {
  Ints keys, totals, lengths, inclusive, exclusive, offsets;

  Runs(Ints const& all_keys, Ints const& values) {
    for (std::size_t i = 0; i < all_keys.size(); ++i) {
      if (i == 0 || all_keys[i] != all_keys[i - 1]) {
        keys.push_back(all_keys[i]);
        totals.push_back(0);
        lengths.push_back(0);
        offsets.push_back(static_cast<int>(i));
      }
      exclusive.push_back(totals.back() + 7);
      inclusive.push_back(totals.back() += values[i]);
      ++lengths.back();
    }
    offsets.push_back(static_cast<int>(all_keys.size()));
  }
};

TEST(ByKey, MatchesASerialWalk) {
  for (Index const count : boundary_sizes()) {
    for (int const length : {3, 5000}) {
      auto const host_keys = keys_in_runs(count, length);
      auto const host_values = random_values<int>(count, -9, 9);
      Runs const expected(host_keys, host_values);
      Index const runs = std::ssize(expected.keys);
      auto const keys = device(host_keys);
      auto const values = device(host_values);
      auto const out = poisoned<int>(count);
      inclusive_scan_by_key(Exec{}, keys, values, out);
      EXPECT_TRUE(same(host(out), expected.inclusive));
      exclusive_scan_by_key(Exec{}, keys, values, out, 7);
      EXPECT_TRUE(same(host(out), expected.exclusive));

      auto const keys_out = poisoned<int>(runs);
      auto const totals = poisoned<int>(runs);
      EXPECT_EQ(reduce_by_key(Exec{}, keys, values, keys_out, totals), runs);
      EXPECT_TRUE(same(host(keys_out), expected.keys));
      EXPECT_TRUE(same(host(totals), expected.totals));
      EXPECT_EQ(run_length_encode(Exec{}, zip(keys, constant(1)), discard, totals), runs);
      EXPECT_TRUE(same(host(totals), expected.lengths));
      segmented_reduce(Exec{}, values, device(expected.offsets), totals, 0);
      EXPECT_TRUE(same(host(totals), expected.totals));
    }
  }
}

struct Later {
  KOKKOS_FUNCTION float operator()(float /*earlier*/, float later) const { return later; }
};

TEST(ByKey, FoldsInOrder) {
  constexpr Index count = 100'003;
  for (int const length : {1, 3, 5000}) {
    auto const keys = keys_in_runs(count, length);
    auto const starts = Runs(keys, keys).offsets;
    std::vector<float> lasts;
    for (std::size_t run = 1; run < starts.size(); ++run)
      lasts.push_back(static_cast<float>(starts[run] - 1));
    auto const values = poisoned<float>(count);
    korral::copy(Exec{}, counting(0, count), values);
    auto const by_key = poisoned<float>(std::ssize(lasts));
    reduce_by_key(Exec{}, device(keys), values, discard, by_key, Later{});
    EXPECT_TRUE(same(host(by_key), lasts)) << length;
    auto const by_segment = poisoned<float>(std::ssize(lasts));
    segmented_reduce(Exec{}, values, device(starts), by_segment, -1.F, Later{});
    EXPECT_TRUE(same(host(by_segment), lasts)) << length;
  }
}

/// Shared memory bounds a GPU's tile of these, and the host must come to the same size.
template <class T>
void check_wide_totals(T const& term) {
  constexpr int runs = 700;
  std::vector<int> keys;
  std::vector<T> expected(runs);
  for (int run = 0; run < runs; ++run) {
    keys.insert(keys.end(), run % 90 + 1, run);
    for (int k = 0; k <= run % 90; ++k) expected[run] = expected[run] + term;
  }
  auto const totals = device(std::vector<T>(runs));
  EXPECT_EQ(reduce_by_key(Exec{}, device(keys), constant(term), discard, totals), runs);
  EXPECT_TRUE(host(totals) == expected);
}

TEST(ByKey, AddsUpWideValues) {
  check_wide_totals(0.5);
  check_wide_totals(Vector3<double>{1, 2, 0.25});
}

TEST(ByKey, AFloatSumIsAccurateAndRepeats) {
  auto const total = poisoned<float>(1);
  std::vector<float> sums;
  for (int run = 0; run < 5; ++run) {
    reduce_by_key(Exec{}, constant(3, 250'000), constant(0.1F), discard, total);
    sums.push_back(host(total)[0]);
  }
  // A team of two threads adds up thousands of tiles in float.
  EXPECT_NEAR(sums[0], 25'000, KORRAL_IMPL_HOST_TEAM_SIZE > 0 ? 25 : 1);
  EXPECT_EQ(sums, std::vector(5, sums[0]));
}

TEST(ByKey, AShortOutputIsAnErrorAndIsNotOverrun) {
  auto const keys = device<int>({1, 2, 3});
  auto const room = poisoned<int>(3);
  EXPECT_TRUE(fails_with("room for 2 items, but needs 3", [&] {
    reduce_by_key(Exec{}, keys, keys, poisoned<int>(3), Array<int>(room.data(), 2));
  }));
  EXPECT_EQ(host(room), (Ints{1, 2, 77}));
}

TEST(SegmentedReduce, TakesEmptySegmentsAnInnerStretchAndAnyInitialValue) {
  auto const out = poisoned<int>(4);
  segmented_reduce(Exec{}, device<int>({9, 9, 1, 2, 3, 9}), device<int>({2, 2, 4, 4, 5}), out, 10);
  EXPECT_EQ(host(out), (Ints{10, 13, 10, 13}));
}

TEST(Histogram, MatchesASerialCount) {
  for (Index const count : {0, 1, 5000, 100'003}) {
    for (int const bins : {1, 4096, 4097}) {
      auto const samples = random_values<int>(count, -2, bins + 1);
      Ints expected(bins);
      for (int const sample : samples) {
        if (sample >= 0 && sample < bins) ++expected[sample];
      }
      auto const counts = poisoned<int>(bins);
      histogram(Exec{}, device(samples), counts);
      EXPECT_TRUE(same(host(counts), expected));
    }
  }
}

TEST(Histogram, EvenBinsHoldTheirLowerEdge) {
  auto const samples = device<float>({-1, -1.5, 1, 0.99, 4.9, 5, std::nanf("")});
  auto const counts = poisoned<int>(3);
  histogram(Exec{}, samples, counts, EvenBins{-1, 5});
  EXPECT_EQ(host(counts), (Ints{2, 1, 1}));
  EXPECT_TRUE(
      fails_with("[5, 5) is not", [&] { histogram(Exec{}, samples, counts, EvenBins{5, 5}); }));
}

TEST(Scans, Behave) {
  auto const keys = device(keys_in_runs(50'000, 4));
  auto const offsets = device<int>({0, 10, 50'000});
  auto const out = poisoned<int>(50'000);
  auto const totals = poisoned<int>(50'000);
  Kokkos::View<Index, Memory> const count("count");
  EXPECT_TRUE(behaves(Fences::never, [&](Exec const& exec, auto& workspace) {
    korral::inclusive_scan(exec, keys, out, workspace);
    inclusive_scan_by_key(exec, keys, keys, out, workspace);
    reduce_by_key(exec, keys, keys, out, totals, count, workspace);
    segmented_reduce(exec, keys, offsets, out, 0, workspace);
    histogram(exec, keys, out, workspace);
  }));
}

}  // namespace
}  // namespace korral::test
