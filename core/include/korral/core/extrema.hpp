// Finds where a sequence's least or greatest item is: the first, if several are. For an empty one
// that is 0, its size. Under Less and Greater, a NaN is chosen only if all numbers are NaN.
// The position is delivered as in reduce.hpp.
#pragma once

#include <korral/core/detail/scans/reduce.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/sequences.hpp>

namespace korral {
namespace detail {

template <class T>
struct Extreme {
  T value{};
  Index at = -1;  ///< Negative if there is none.

  KOKKOS_FUNCTION explicit operator Index() const { return at < 0 ? 0 : at; }
};

template <bool Greatest, class In, class Compare>
struct ChooseExtreme {
  using T = typename In::value_type;

  In in;
  Compare less;

  KOKKOS_FORCEINLINE_FUNCTION Extreme<T> operator()(Index i) const { return {value_at(in, i), i}; }

  KOKKOS_FORCEINLINE_FUNCTION Extreme<T> operator()(Extreme<T> const& a,
                                                    Extreme<T> const& b) const {
    bool const takes_b =
        a.at < 0 || (b.at < a.at ? b.at >= 0 && !beats(a.value, b.value) : beats(b.value, a.value));
    return {takes_b ? b.value : a.value, takes_b ? b.at : a.at};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool beats(T const& a, T const& b) const {
    if constexpr (std::is_floating_point_v<T> &&
                  (std::is_same_v<Compare, Less> || std::is_same_v<Compare, Greater>)) {
      if (Kokkos::isnan(b)) return !Kokkos::isnan(a);
    }
    return static_cast<bool>(Greatest ? less(b, a) : less(a, b));
  }
};

template <bool Greatest, class Exec, class Input, class... Rest>
auto find_extreme(std::string const& name, Exec const& exec, Input const& input, Rest&... rest) {
  if constexpr (accepts<IsInstance<Exec>, InputSequence<Exec, Input>,
                        EndsWithResult<Exec, 1, Rest...>,
                        IsComparator<FunctionAt<0, Less, Rest...>, ValueOf<Input> const&>>) {
    auto const last = trailing<Exec, 1, Returns::value>(rest...);
    ChooseExtreme<Greatest, SequenceOf<Input>, FunctionAt<0, Less, Rest...>> const choose{
        leading_input<Exec>(name, input), last.template function<0>(Less{})};
    return last.template deliver<Index>(
        name, exec, [&]<class Result>(Result* result, Scratch<Exec>& scratch) {
          static_assert(std::is_same_v<Result, Index>,
                        "korral: a View that takes a position must hold an Index");
          reduce_indices(name + "::fold", exec, choose.in.size(), Extreme<ValueOf<Input>>{}, choose,
                         choose, result, scratch);
        });
  } else {
    return Index{0};
  }
}

}  // namespace detail

/// min_element(exec, input[, less])
template <class Exec, class Input, class... Rest>
auto min_element(Exec const& exec, Input const& input, Rest&&... rest) {
  return detail::find_extreme<false>("korral::core::min_element", exec, input, rest...);
}

/// max_element(exec, input[, less])
template <class Exec, class Input, class... Rest>
auto max_element(Exec const& exec, Input const& input, Rest&&... rest) {
  return detail::find_extreme<true>("korral::core::max_element", exec, input, rest...);
}

KORRAL_IMPL_USAGE(min_element, "min_element(exec, input[, less])");
KORRAL_IMPL_USAGE(max_element, "max_element(exec, input[, less])");

}  // namespace korral
