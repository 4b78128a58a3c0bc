// Loops over [begin, end). The bounds are two integers, or two braced lists of up to three, and the
// body takes an Index for each dimension. In order, the last dimension runs fastest. A range with
// end <= begin is empty. None of these fences.
#pragma once

#include <korral/core/detail/loops/index_box.hpp>
#include <korral/core/detail/support/random.hpp>
#include <korral/core/order.hpp>

namespace korral {
namespace detail {

template <std::size_t Rank, class Body>
struct AtOneIndex {
  IndexBox<Rank> box;
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index number) const {
    box.call(body, box.point(number));
  }
};

template <std::size_t Rank, class Body>
struct InOrder {
  IndexBox<Rank> box;
  Body body;
  Index parts;

  KOKKOS_FUNCTION void operator()(Index part) const {
    box.walk(part_begin(box.count, parts, part), part_begin(box.count, parts, part + 1),
             [&](auto const& at) { box.call(body, at); });
  }
};

template <std::size_t Rank, class Body>
struct OutOfOrder {
  AtOneIndex<Rank, Body> at;
  Order order;
  int bits;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    auto const count = static_cast<std::uint64_t>(at.box.count);
    bool const shuffled = order.kind == Order::Kind::shuffled;
    // A shuffle permutes the next power of two, and passes over what falls outside.
    for (std::uint64_t step = 0; step < (shuffled ? std::uint64_t{1} << bits : count); ++step) {
      std::uint64_t const number =
          shuffled ? permute_bits(step, bits, order.seed) : count - 1 - step;
      if (number < count) at(static_cast<Index>(number));
    }
  }
};

}  // namespace detail

/// Calls the body for each index, in any order and at the same time.
template <class Exec, std::size_t Rank, class Body>
void parallel_for(std::string const& label, Exec const& exec, detail::Bound const (&begin)[Rank],
                  detail::Bound const (&end)[Rank], Body const& body) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::IsLoopBody<Rank, Body>>) {
    detail::IndexBox<Rank> const box(label, begin, end);
    if constexpr (Rank == 1 || backend::Traits<Exec>::is_gpu) {
      backend::for_each_index(label, exec, box.count, detail::AtOneIndex<Rank, Body>{box, body});
    } else {
      Index const parts = std::min<Index>(box.count, exec.concurrency());
      backend::for_each_index(label, exec, parts, detail::InOrder<Rank, Body>{box, body, parts});
    }
  }
}

template <class Exec, class Body>
void parallel_for(std::string const& label, Exec const& exec, Index begin, Index end,
                  Body const& body) {
  korral::parallel_for<Exec, 1>(label, exec, {begin}, {end}, body);
}

/// Calls the body for each index in order; each call sees what the earlier ones wrote. On a GPU it
/// is one kernel, so the body works on device memory.
template <class Exec, std::size_t Rank, class Body>
void sequential_for(std::string const& label, Exec const& exec, detail::Bound const (&begin)[Rank],
                    detail::Bound const (&end)[Rank], Body const& body) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::IsLoopBody<Rank, Body>>) {
    detail::IndexBox<Rank> const box(label, begin, end);
    if (box.count > 0)
      backend::for_each_index(label, exec, 1, detail::InOrder<Rank, Body>{box, body, 1});
  }
}

template <class Exec, class Body>
void sequential_for(std::string const& label, Exec const& exec, Index begin, Index end,
                    Body const& body) {
  korral::sequential_for<Exec, 1>(label, exec, {begin}, {end}, body);
}

/// Calls the body for each index, in an order that is chosen at run time.
template <class Exec, std::size_t Rank, class Body>
void ordered_for(std::string const& label, Exec const& exec, detail::Bound const (&begin)[Rank],
                 detail::Bound const (&end)[Rank], Order const& order, Body const& body) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::IsLoopBody<Rank, Body>>) {
    if (order.kind == Order::Kind::parallel)
      return korral::parallel_for(label, exec, begin, end, body);
    if (order.kind == Order::Kind::sequential)
      return korral::sequential_for(label, exec, begin, end, body);
    detail::IndexBox<Rank> const box(label, begin, end);
    if (box.count == 0) return;
    int const bits = detail::bits_for(box.count - 1);
    // With few bits, the permutation has too few forms.
    backend::for_each_index(label, exec, 1,
                            detail::OutOfOrder<Rank, Body>{{box, body}, order, std::max(bits, 8)});
  }
}

template <class Exec, class Body>
void ordered_for(std::string const& label, Exec const& exec, Index begin, Index end,
                 Order const& order, Body const& body) {
  korral::ordered_for<Exec, 1>(label, exec, {begin}, {end}, order, body);
}

KORRAL_IMPL_USAGE(parallel_for, "parallel_for(label, exec, begin, end, body)");
KORRAL_IMPL_USAGE(sequential_for, "sequential_for(label, exec, begin, end, body)");
KORRAL_IMPL_USAGE(ordered_for, "ordered_for(label, exec, begin, end, order, body)");

}  // namespace korral
