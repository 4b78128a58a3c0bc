// Finds races and order dependence in a user's loop, by running it in several orders.
#pragma once

#include <atomic>
#include <tuple>

#include <korral/core/detail/loops/watched_view.hpp>
#include <korral/core/loops.hpp>

namespace korral {

struct OrderCheckOptions {
  int shuffles = 2;       ///< How many shuffled orders to try, with seeds from 1.
  int parallel_runs = 4;  ///< A race needn't show in every run.
  double tolerance = 0;   ///< The relative difference that floating-point elements may have.
};

struct OrderReport {
  bool independent = true;
  Order order = {};                 ///< The first order that disagreed with the sequential one.
  std::size_t output = 0;           ///< Which of the outputs differed first.
  std::vector<Index> element = {};  ///< The indices of its first element that differs.
  std::string message = {};         ///< The same in one line, with the two values.

  explicit operator bool() const { return independent; }
};

namespace detail {

/// Keeps a CPU compiler from merging a thread's updates into one, which would hide their race.
template <class Body>
struct Unmerged {
  Body body;

  template <class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Indices... indices) const {
    body(indices...);
    KOKKOS_IF_ON_HOST((std::atomic_signal_fence(std::memory_order_seq_cst);))
  }
};

template <class Exec, class Run, class... Watched>
OrderReport try_orders(std::string const& label, Run const& run, OrderCheckOptions const& options,
                       Scratch<Exec>& scratch, Watched const&... outputs) {
  run(Order::sequential());
  (outputs.remember_result(), ...);
  std::vector<Order> orders{Order::reversed()};
  for (int seed = 1; seed <= options.shuffles; ++seed) orders.push_back(Order::shuffled(seed));
  orders.insert(orders.end(), std::max(options.parallel_runs, 0), Order::parallel());

  OrderReport report;
  for (Order const& order : orders) {
    (outputs.restore_start(), ...);
    run(order);
    std::size_t number = 0;
    auto const agrees = [&](auto const& output) {
      if (auto const difference = output.compare(options.tolerance, scratch)) {
        report = {false, order, number, difference->indices,
                  concat(label, ": in ", to_string(order), " order, ", difference->description,
                         " as in sequential order")};
      }
      ++number;
      return report.independent;
    };
    if (!(agrees(outputs) && ...)) break;
  }
  (outputs.restore_result(), ...);
  return report;
}

}  // namespace detail

/// Runs a loop in several orders from the same starting data, and reports the first element of
/// `outputs` that comes out differently from the sequential run. `outputs` is a View, or a
/// `std::tie` of Views, and must list all that the body writes. They end up as the sequential run
/// left them. Fences `exec`.
template <class Exec, std::size_t Rank, class Body, class Outputs>
OrderReport check_order_independence(std::string const& label, Exec const& exec,
                                     detail::Bound const (&begin)[Rank],
                                     detail::Bound const (&end)[Rank], Body const& body,
                                     Outputs const& outputs, OrderCheckOptions const& options = {},
                                     OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (Kokkos::is_view_v<Outputs>) {
    return korral::check_order_independence(label, exec, begin, end, body, std::tie(outputs),
                                            options, workspace);
  } else if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::IsLoopBody<Rank, Body>>) {
    auto const run = [&](Order const& order) {
      ordered_for(label, exec, begin, end, order, detail::Unmerged<Body>{body});
    };
    return std::apply(
        [&]<class... Views>(Views const&... views) {
          return detail::try_orders(label, run, options, workspace,
                                    detail::WatchedView<Exec, Views>(exec, views, workspace)...);
        },
        outputs);
  } else {
    return {};
  }
}

template <class Exec, class Body, class Outputs>
OrderReport check_order_independence(std::string const& label, Exec const& exec, Index begin,
                                     Index end, Body const& body, Outputs const& outputs,
                                     OrderCheckOptions const& options = {},
                                     OptionalWorkspace<Exec> workspace = {}) {
  return korral::check_order_independence<Exec, 1>(label, exec, {begin}, {end}, body, outputs,
                                                   options, workspace);
}

KORRAL_IMPL_USAGE(check_order_independence,
                  "check_order_independence(label, exec, begin, end, body, outputs[, options])");

}  // namespace korral
