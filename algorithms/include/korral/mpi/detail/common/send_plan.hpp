// Sorts items by the rank that they go to, and sends them in an all-to-all exchange.
#pragma once

#include <korral/core/detail/sorting/radix_sort.hpp>
#include <korral/mpi/detail/common/exchange.hpp>
#include <korral/mpi/detail/common/splitters.hpp>

namespace korral::mpi::detail {

/// Returns f(0), ..., f(count - 1) on the host. Fences `exec`.
template <class T, class Exec, class F>
KORRAL_HOLDS_LAMBDAS std::vector<T> evaluate_to_host(Exec const& exec, Index count, F const& f,
                                                     Scratch<Exec> scratch) {
  auto* const values = scratch.template take<T>(exec, count);
  backend::for_each_index(
      "korral::mpi::evaluate", exec, count, KOKKOS_LAMBDA(Index k) { values[k] = f(k); });
  return download(exec, values, count);
}

/// How many of `count` ascending keys are below each bound. Fences `exec`.
template <class Exec, class Key>
KORRAL_HOLDS_LAMBDAS std::vector<Index> count_below(Exec const& exec, Key const* keys, Index count,
                                                    std::vector<Index> const& bounds,
                                                    Scratch<Exec> scratch) {
  Index const* const bound = upload(exec, bounds, scratch);
  return evaluate_to_host<Index>(
      exec, std::ssize(bounds),
      KOKKOS_LAMBDA(Index b) {
        return partition_point(Index{0}, count,
                               [&](Index k) { return static_cast<Index>(keys[k]) < bound[b]; });
      },
      scratch);
}

/// Which of this rank's items to offer as samples, of `total` on all ranks.
struct Sampling {
  Index stride;
  Index first;

  Sampling(Communicator const& ranks, Index total)
      : stride(sample_stride(ranks, total)), first(stride * ranks.rank() / ranks.size()) {}

  Index count(Index items) const { return ceil_div(items - first, stride); }
  KOKKOS_FUNCTION Index operator[](Index sample) const { return first + sample * stride; }
};

/// The rank whose range holds a number. The starts are in the memory of the kernel.
struct OwnerOf {
  Index const* starts;
  int ranks;

  /// A search without branches, since the next item's owner can't be foreseen.
  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index number) const {
    int owner = 0;
    for (int left = ranks + 1; left > 1; left -= left / 2)
      owner += static_cast<int>(starts[owner + left / 2] <= number) * (left / 2);
    return owner;
  }
};

/// Sends item(k) for each k of the routing, and returns what arrives.
template <class T, class Exec, class Item>
KORRAL_HOLDS_LAMBDAS T* send_items(Exec const& exec, Communicator const& ranks,
                                   Routing const& routing, Item const& item,
                                   Scratch<Exec>& scratch) {
  auto* const received = scratch.template take<T>(exec, routing.received());
  Scratch<Exec> inner(scratch);
  auto* const sent = inner.template take<T>(exec, routing.sent());
  backend::for_each_index(
      "korral::mpi::exchange::pack", exec, routing.sent(),
      KOKKOS_LAMBDA(Index k) { sent[k] = item(k); });
  all_to_all(exec, ranks, routing, sent, received);
  return received;
}

/// Sends numbers among this rank's `count` rows as numbers among all ranks' rows, and returns what
/// arrives. A negative one stays as it is.
template <class Exec>
KORRAL_HOLDS_LAMBDAS Index* send_row_numbers(Exec const& exec, Communicator const& ranks,
                                             Routing const& routing, Index const* rows, Index count,
                                             Scratch<Exec>& scratch) {
  Index const first = ranks.starts(count)[ranks.rank()];
  return send_items<Index>(
      exec, ranks, routing,
      KOKKOS_LAMBDA(Index k) { return rows[k] < 0 ? rows[k] : first + rows[k]; }, scratch);
}

struct SendPlan {
  std::uint32_t const* order;  ///< The items by rank, and then by index.
  Routing routing;
};

/// The local half of a plan, which leaves `routing.in` empty. It takes fewer than 2^32 items. One
/// whose rank_of(i) is the number of ranks goes nowhere.
template <class Exec, class RankOf>
KORRAL_HOLDS_LAMBDAS SendPlan sort_by_rank(Exec const& exec, Communicator const& ranks, Index count,
                                           RankOf const& rank_of, Scratch<Exec>& scratch) {
  std::string const label = "korral::mpi::exchange::sort";
  auto order = take_double_buffer<std::uint32_t>(exec, count, scratch);
  Scratch<Exec> inner(scratch);
  auto keys = take_double_buffer<std::uint32_t>(exec, count, inner);
  backend::for_each_index(
      label, exec, count, KOKKOS_LAMBDA(Index i) {
        keys.current[i] = rank_of(i);
        order.current[i] = static_cast<std::uint32_t>(i);
      });
  int const bits = bits_for(ranks.size());
  radix_sort(label, exec, count, {0, bits}, inner, keys, order);
  return {
      order.current,
      {count_below(exec, keys.current, count, even_starts(ranks.size(), ranks.size()), inner), {}}};
}

/// The whole plan. It is collective.
template <class Exec, class RankOf>
SendPlan plan_sends(Exec const& exec, Communicator const& ranks, Index count, RankOf const& rank_of,
                    Scratch<Exec>& scratch) {
  auto [order, local] = sort_by_rank(exec, ranks, count, rank_of, scratch);
  return {order, {ranks, std::move(local.out)}};
}

}  // namespace korral::mpi::detail
