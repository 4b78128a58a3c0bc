// The indices of a loop of one to three dimensions, numbered with the last dimension fastest.
#pragma once

#include <concepts>
#include <limits>
#include <utility>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/support/rules.hpp>
#include <korral/core/error.hpp>

namespace korral::detail {

/// Any integer, so that a braced list may mix `int` and `size_t`.
struct Bound {
  template <std::integral T>
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Bound(T bound) : value(static_cast<Index>(bound)) {}

  Index value;
};

template <std::size_t Rank>
struct IndexBox {
  static_assert(Rank >= 1 && Rank <= 3, "korral: a loop has one to three dimensions");
  using Point = Kokkos::Array<Index, Rank>;

  Point first{};
  Point extent{};
  Index count = 1;

  IndexBox(std::string const& label, Bound const (&begin)[Rank], Bound const (&end)[Rank]) {
    bool too_many = false;
    for (std::size_t d = 0; d < Rank; ++d) {
      first[d] = begin[d].value;
      if (end[d].value <= first[d]) {
        count = 0;
        return;
      }
      too_many |= __builtin_sub_overflow(end[d].value, first[d], &extent[d]);
      too_many |= __builtin_mul_overflow(count, extent[d], &count);
    }
    if (too_many) fail(label, "the loop has more than 2^63 - 1 indices");
  }

  KOKKOS_FORCEINLINE_FUNCTION Point point(Index number) const {
    Point at{};
    for (std::size_t d = Rank - 1; d > 0; --d) {
      // Dividing is several times faster in 32 bits.
      Index const outer =
          count >> 32 == 0
              ? Index{static_cast<std::uint32_t>(number) / static_cast<std::uint32_t>(extent[d])}
              : number / extent[d];
      at[d] = first[d] + (number - outer * extent[d]);
      number = outer;
    }
    at[0] = first[0] + number;
    return at;
  }

  template <class Body, class... Leading>
  KOKKOS_FORCEINLINE_FUNCTION static decltype(auto) call(Body const& body, Point const& at,
                                                         Leading const&... leading) {
    if constexpr (Rank == 1) {
      return body(leading..., at[0]);
    } else if constexpr (Rank == 2) {
      return body(leading..., at[0], at[1]);
    } else {
      return body(leading..., at[0], at[1], at[2]);
    }
  }

  /// Calls visit(point) for the numbers [begin, end), in order, dividing once for each row.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void walk(Index begin, Index end, Visit const& visit) const {
    constexpr std::size_t last = Rank - 1;
    while (begin < end) {
      Point at = point(begin);
      Index const length = Kokkos::min(end - begin, extent[last] - (at[last] - first[last]));
      for (Index const stop = at[last] + length; at[last] < stop; ++at[last]) visit(at);
      begin += length;
    }
  }
};

/// The rule for a loop's body, which takes any `Leading` arguments and then an index for each
/// dimension.
template <std::size_t Rank, class Body, class... Leading>
struct IsLoopBody : IsLoopBody<Rank - 1, Body, Leading..., Index> {};
template <class Body, class... Leading>
struct IsLoopBody<0, Body, Leading...> : Callable<Body, Leading...> {};

}  // namespace korral::detail
