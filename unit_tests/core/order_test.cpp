#include <numeric>

#include <korral/core/check_order_independence.hpp>
#include <korral/core/sequential_fold.hpp>

#include "support/conduct.hpp"

namespace korral::test {
namespace {

using Indices = std::vector<Index>;

DEVICE_TEST(Loops, VisitEachIndexOfABoxOnceInEveryOrder) {
  constexpr Index far = Index{1} << 40;
  for (Order const order :
       {Order::parallel(), Order::sequential(), Order::reversed(), Order::shuffled(3)}) {
    Kokkos::View<int***, Kokkos::LayoutRight, Memory> const visits("visits", 7, 33, 19);
    ordered_for(
        "box", Exec{}, {-3, far, 5}, {4, far + 33, visits.extent(2) + 5}, order,
        KOKKOS_LAMBDA(Index i, Index j, Index k) {
          Kokkos::atomic_add(&visits(i + 3, j - far, k - 5), 1);
        });
    ordered_for(
        "empty", Exec{}, {0, 2}, {7, 2}, order, KOKKOS_LAMBDA(Index, Index) { ++visits(0, 0, 0); });
    EXPECT_TRUE(same(host(visits), std::vector<int>(visits.size(), 1))) << to_string(order);
  }
  auto const nothing = KOKKOS_LAMBDA(Index, Index){};
  EXPECT_TRUE(fails_with("more than 2^63", [&] {
    korral::parallel_for("vast", Exec{}, {0, 0}, {far, far}, nothing);
  }));
}

Indices visiting_order(Order order) {
  Array<Index> const log("log", 101);
  ordered_for("log", Exec{}, -50, 50, order, KOKKOS_LAMBDA(Index i) { log(++log(0)) = i; });
  auto const visited = host(log);
  return {visited.begin() + 1, visited.end()};
}

TEST(OrderedFor, RunsInTheOrderThatIsAskedFor) {
  Indices ascending(100);
  std::iota(ascending.begin(), ascending.end(), -50);
  EXPECT_EQ(visiting_order(Order::sequential()), ascending);
  EXPECT_EQ(visiting_order(Order::reversed()), Indices(ascending.rbegin(), ascending.rend()));
  auto const shuffled = visiting_order(Order::shuffled(1));
  EXPECT_TRUE(std::ranges::is_permutation(shuffled, ascending));
  EXPECT_NE(shuffled, ascending);
  EXPECT_EQ(shuffled, visiting_order(Order::shuffled(1)));
  EXPECT_NE(shuffled, visiting_order(Order::shuffled(2)));
}

DEVICE_TEST(SequentialFold, CarriesStateInOrder) {
  EXPECT_EQ(sequential_fold(
                "digits", Exec{}, {0, 0}, {2, 3}, 9,
                KOKKOS_LAMBDA(Index n, Index i, Index j) { return 10 * n + 3 * i + j; }),
            9'012'345);
  auto const halve = KOKKOS_LAMBDA(double x, Index i) { return x / 2 + static_cast<double>(i); };
  EXPECT_EQ(sequential_fold("halve", Exec{}, 1, 3, 0, halve), 2.5);
  EXPECT_EQ(sequential_fold("empty", Exec{}, 3, 1, 4, halve), 4);
  Kokkos::View<double, Memory> const state("state");
  EXPECT_TRUE(behaves(Fences::never, [&](Exec const& exec, auto&) {
    sequential_fold("korral::test", exec, 1, 3, 0, halve, state);
  }));
  EXPECT_EQ(host(state)[0], 2.5);
}

DEVICE_TEST(OrderCheck, PassesAnIndependentLoopAndRunsItOnce) {
  Rows<float> const table("table", 500);
  Kokkos::View<int, Memory> const calls("calls");
  auto const body = KOKKOS_LAMBDA(Index i, Index j) {
    table(i, j) += 2;
    Kokkos::atomic_add(&calls(), 1);
  };
  EXPECT_TRUE(
      check_order_independence("fine", Exec{}, {0, 0}, {500, 3}, body, std::tie(table, calls)));
  EXPECT_TRUE(same(host(table), std::vector<float>(1500, 2)));
  EXPECT_EQ(host(calls)[0], 1500);
  EXPECT_TRUE(behaves([&](Exec const& exec, auto& workspace) {
    check_order_independence("korral::test", exec, {0, 0}, {500, 3}, body, std::tie(table, calls),
                             {}, workspace);
  }));
}

DEVICE_TEST(OrderCheck, CatchesAReadOfANeighboursOutput) {
  Array<int> const fine("fine", 100);
  Kokkos::View<int* [2], Kokkos::LayoutLeft, Memory> const chain("chain", 100);
  auto const report = check_order_independence(
      "smooth", Exec{}, 1, 100,
      KOKKOS_LAMBDA(Index i) {
        fine(i) = 1;
        chain(i, 1) = chain(i - 1, 1) + 1;
      },
      std::tie(fine, chain));
  EXPECT_FALSE(report);
  EXPECT_EQ(report.order, Order::reversed());
  EXPECT_EQ(report.output, 1U);
  EXPECT_EQ(report.element, (Indices{2, 1}));
  EXPECT_EQ(report.message,
            "smooth: in reversed order, chain(2, 1) is 1, not 2 as in sequential order");
}

DEVICE_TEST(OrderCheck, CatchesAnUnguardedSumWhereThreadsRace) {
  // Adding to a double takes several instructions, so even threads that share a core race.
  Array<double> const sum("sum", 1);
  bool const threaded = Exec{}.concurrency() > 1;
  auto const report = check_order_independence(
      "sum", Exec{}, 0, backend::Traits<Exec>::is_gpu ? 100'000 : 5'000'000,
      KOKKOS_LAMBDA(Index) { sum(0) += 1; }, sum,
      {.shuffles = 0, .parallel_runs = threaded ? 500 : 1});
  EXPECT_EQ(report.independent, !threaded);
  EXPECT_EQ(report.order, Order::parallel());
}

DEVICE_TEST(OrderCheck, AToleranceAllowsForRounding) {
  Array<float> const sum("sum", 1);
  auto const body = KOKKOS_LAMBDA(Index i) {
    Kokkos::atomic_add(&sum(0), 1.0F / static_cast<float>(i));
  };
  EXPECT_FALSE(check_order_independence("sum", Exec{}, 1, 5000, body, sum));
  EXPECT_TRUE(check_order_independence("sum", Exec{}, 1, 5000, body, sum, {.tolerance = 1e-3}));
}

}  // namespace
}  // namespace korral::test
