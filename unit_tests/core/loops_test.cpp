#include <numeric>

#include <korral/core/backend/warp.hpp>
#include <korral/core/loops.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/core/vector3.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

DEVICE_TEST(ParallelFor, VisitsEachIndexOnceWhateverTheBounds) {
  for (Index const begin : {Index{0}, Index{-500}, Index{1} << 40}) {
    for (Index const count : boundary_sizes()) {
      Array<int> const visits("visits", count);
      korral::parallel_for(
          "visit", Exec{}, begin, begin + count,
          KOKKOS_LAMBDA(Index i) { Kokkos::atomic_add(&visits(i - begin), 1); });
      EXPECT_TRUE(same(host(visits), std::vector<int>(count, 1)));
    }
  }
}

DEVICE_TEST(Loops, AnEmptyOrBackwardRangeRunsNothing) {
  Array<int> const calls("calls", 1);
  auto const body = KOKKOS_LAMBDA(Index) { ++calls(0); };
  for (Index const end : {5, 4, -9}) {
    korral::parallel_for("none", Exec{}, 5, end, body);
    korral::sequential_for("none", Exec{}, 5, end, body);
    EXPECT_EQ(korral::transform_reduce(
                  "none", Exec{}, 5, end, 42, Plus{}, KOKKOS_LAMBDA(Index) { return 1; }),
              42);
  }
  EXPECT_EQ(host(calls)[0], 0);
}

DEVICE_TEST(SequentialFor, RunsInOrderAsOneKernel) {
  constexpr Index count = 20'000;
  Array<std::uint64_t> const chain("chain", count);
  auto const body = KOKKOS_LAMBDA(Index i) { chain(i + 3) = chain(i + 2) * 31 + i; };
  EXPECT_EQ(count_kernels([&] { korral::sequential_for("chain", Exec{}, -2, count - 3, body); }),
            1);
  std::vector<std::uint64_t> expected(count);
  for (Index i = 1; i < count; ++i) expected[i] = expected[i - 1] * 31 + (i - 3);
  EXPECT_TRUE(same(host(chain), expected));
}

DEVICE_TEST(TransformReduce, SumsAStruct) {
  for (Index const n : boundary_sizes()) {
    auto const sums = korral::transform_reduce(
        "sums", Exec{}, 1, n + 1, KOKKOS_LAMBDA(Index i) { return Vector3<Index>{1, i, i * i}; });
    EXPECT_EQ(sums, (Vector3<Index>{n, n * (n + 1) / 2, n * (n + 1) * (2 * n + 1) / 6})) << n;
  }
}

DEVICE_TEST(TransformReduce, FoldsTheInitialValueInOnce) {
  for (Index const n : boundary_sizes()) {
    auto const values = random_values<int>(n, -1000, -1);
    auto const view = device(values);
    auto const read = KOKKOS_LAMBDA(Index i) { return view(i); };
    EXPECT_EQ(korral::transform_reduce("sum", Exec{}, 0, n, 7, Plus{}, read),
              std::accumulate(values.begin(), values.end(), 7));
    EXPECT_EQ(korral::transform_reduce("max", Exec{}, 0, n, -5000, Max{}, read),
              std::accumulate(values.begin(), values.end(), -5000, Max{}));
  }
}

DEVICE_TEST(TransformReduce, NeitherALiteralZeroNorANarrowValueTruncates) {
  EXPECT_EQ(korral::transform_reduce(
                "halves", Exec{}, 0, 3, 0, Plus{}, KOKKOS_LAMBDA(Index) { return 0.5; }),
            1.5);
  EXPECT_EQ(korral::transform_reduce(
                "count", Exec{}, 0, 3000, KOKKOS_LAMBDA(Index i) { return i % 3 == 0; }),
            1000);
}

DEVICE_TEST(TransformReduce, AFloatSumIsAccurateAndRepeats) {
  auto const tenth = KOKKOS_LAMBDA(Index) { return 0.1F; };
  float const first = korral::transform_reduce("sum", Exec{}, 0, 250'000, tenth);
  EXPECT_NEAR(first, 25'000, 1);
  for (int run = 0; run < 5; ++run) {
    EXPECT_EQ(korral::transform_reduce("sum", Exec{}, 0, 250'000, tenth), first);
  }
}

DEVICE_TEST(Loops, Behave) {
  auto const out = poisoned<Index>(50'000);
  auto const write = KOKKOS_LAMBDA(Index i) { out(i) = i; };
  auto const read = KOKKOS_LAMBDA(Index i) { return out(i); };
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    korral::parallel_for("korral::test", exec, 0, 50'000, write);
    korral::sequential_for("korral::test", exec, 0, 10, write);
    korral::transform_reduce("korral::test", exec, 0, 50'000, read, workspace);
  }));
}

DEVICE_TEST(Conduct, TheWatcherCatchesEachFault) {
  auto const nothing = KOKKOS_LAMBDA(Index){};
  auto const with = [&](auto const& fault) {
    return behaves([&](Exec const& exec, auto&) {
      korral::parallel_for("korral::test", exec, 0, 1, nothing);
      fault(exec);
    });
  };
  EXPECT_TRUE(with([](Exec const&) {}));
  EXPECT_FALSE(with([&](Exec const& exec) { korral::parallel_for("other", exec, 0, 1, nothing); }));
  EXPECT_FALSE(with([](Exec const&) { Kokkos::fence(); }));
  EXPECT_FALSE(
      with([&](Exec const&) { korral::parallel_for("korral::test", Exec{}, 0, 1, nothing); }));
  EXPECT_FALSE(with([](Exec const&) { Exec{}.fence("korral::test"); }));
  EXPECT_FALSE(behaves(Fences::never, [&](Exec const& exec, auto&) {
    korral::parallel_for("korral::test", exec, 0, 1, nothing);
    exec.fence();
  }));
  EXPECT_FALSE(
      with([](Exec const& exec) { detail::allocate<Array<int>>("korral::test", exec, 1); }));
}

DEVICE_TEST(Workspace, KeepsItsMemoryUntilCleared) {
  Workspace<Exec> workspace;
  auto const sum = [&, one = KOKKOS_LAMBDA(Index) { return 1; }] {
    return korral::transform_reduce("sum", Exec{}, 0, 99, one, workspace);
  };
  EXPECT_EQ(sum(), 99);
  std::size_t const held = workspace.bytes();
  EXPECT_GT(held, 0U);
  EXPECT_EQ(sum(), 99);
  EXPECT_EQ(workspace.bytes(), held);
  workspace.clear();
  EXPECT_EQ(workspace.bytes(), 0U);
  EXPECT_EQ(sum(), 99);
}

TEST(Transfer, AnUninitializedViewHasItsExtentsOrNamesTheFault) {
  using Table = Kokkos::View<double**, Memory>;
  auto const table = uninitialized_view<Table>("table", Exec{}, 5, 2);
  EXPECT_EQ(table.extent(0), 5U);
  EXPECT_EQ(table.extent(1), 2U);
  EXPECT_TRUE(fails_with("table: an extent is negative",
                         [] { uninitialized_view<Table>("table", Exec{}, 5, -2); }));
  EXPECT_TRUE(fails_with("memory for 2251799813685248 more bytes",
                         [] { uninitialized_view<Table>("table", Exec{}, Index{1} << 47, 2); }));
}

struct WriteLane {
  int* lanes;
  KOKKOS_FUNCTION void operator()(backend::Warp<Exec, 32> const& warp) const {
    lanes[warp.lane()] = warp.lane();
  }
};

// A CPU thread runs all 32 lanes in turn, as a SYCL kernel with a small sub-group runs several.
TEST(Warp, HasAllItsLanesOrIsRefused) {
  auto const lanes = poisoned<int>(32);
  auto const launch = [&] {
    backend::for_each_warp<32>("walk", Exec{}, 1, WriteLane{lanes.data()});
  };
  std::vector<int> expected(32, 77);
  if (backend::Traits<Exec>::is_gpu) {
    launch();
    std::iota(expected.begin(), expected.end(), 0);
  } else {
    EXPECT_TRUE(fails_with("walk: the kernel needs 32 lanes in lockstep, but", launch));
  }
  EXPECT_EQ(host(lanes), expected);
}

}  // namespace
}  // namespace korral::test
