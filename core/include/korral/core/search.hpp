// Binary searches for many values at once. `out` may be the queries. Neither fences.
#pragma once

#include <korral/core/functional.hpp>
#include <korral/core/transform.hpp>

namespace korral {
namespace detail {

template <bool Upper, class Sorted, class Query, class Compare>
struct FindBound {
  Sorted sorted;
  Compare less;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Query const& query) const {
    return partition_point(Index{0}, sorted.size(), [&](Index i) {
      if constexpr (Upper) {
        return !less(query, value_at(sorted, i));
      } else {
        return less(value_at(sorted, i), query);
      }
    });
  }
};

template <bool Upper, class Exec, class Sorted, class Queries, class Output, class Compare>
void find_bounds_of(std::string const& name, Exec const& exec, Sorted const& sorted,
                    Queries const& queries, Output const& out, Compare const& less) {
  FindBound<Upper, SequenceOf<Sorted>, ValueOf<Queries>, Compare> const find{
      leading_input<Exec>(name, sorted), less};
  require_distinct(name, find.sorted, as_sequence(out));
  checked_copy(name, exec, transformed(queries, find), out);
}

}  // namespace detail

/// out[i] is the number of items of `sorted` that are less than queries[i].
template <class Exec, class Sorted, class Queries, class Output, class Compare = Less>
void lower_bound(Exec const& exec, Sorted const& sorted, Queries const& queries, Output const& out,
                 Compare const& less = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Sorted>,
                                detail::InputSequence<Exec, Queries>,
                                detail::OutputSequence<Exec, Output>,
                                detail::IsComparator<Compare, detail::ValueOf<Sorted>,
                                                     detail::ValueOf<Queries> const&>>) {
    detail::find_bounds_of<false>("korral::core::lower_bound", exec, sorted, queries, out, less);
  }
}

/// out[i] is the number of items of `sorted` that aren't greater than queries[i].
template <class Exec, class Sorted, class Queries, class Output, class Compare = Less>
void upper_bound(Exec const& exec, Sorted const& sorted, Queries const& queries, Output const& out,
                 Compare const& less = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Sorted>,
                                detail::InputSequence<Exec, Queries>,
                                detail::OutputSequence<Exec, Output>,
                                detail::IsComparator<Compare, detail::ValueOf<Queries> const&,
                                                     detail::ValueOf<Sorted>>>) {
    detail::find_bounds_of<true>("korral::core::upper_bound", exec, sorted, queries, out, less);
  }
}

KORRAL_IMPL_USAGE(lower_bound, "lower_bound(exec, sorted, queries, out[, less])");
KORRAL_IMPL_USAGE(upper_bound, "upper_bound(exec, sorted, queries, out[, less])");

}  // namespace korral
