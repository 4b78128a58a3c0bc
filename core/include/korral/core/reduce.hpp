// Reductions of a whole sequence. `op` must be associative and commutative. A result repeats bit
// for bit on one device and thread count.
//
// Each may end with a zero-dimensional View and a Workspace. With the View, the result goes there
// and nothing is fenced; without it, the result is returned and `exec` is fenced.
#pragma once

#include <korral/core/detail/scans/vendor.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/sequences.hpp>
#include <korral/core/transform_reduce.hpp>

namespace korral {
namespace detail {

template <class Exec, class Input, class Init, class Rest>
auto reduce_sequence(std::string const& name, Exec const& exec, Input const& input,
                     Init const& init, Rest const& rest) {
  auto const in = leading_input<Exec>(name, input);
  using T = Accumulator<Init, ValueOf<Input>>;
  auto const op = rest.template function<0>(Plus{});
  return rest.template deliver<T>(name, exec, [&](auto* result, Scratch<Exec>& scratch) {
    std::string const label = name + "::fold";
    if (vendor_reduce(label, exec, in, static_cast<T>(init), op, result, scratch)) return;
    reduce_indices(label, exec, in.size(), static_cast<T>(init), op,
                   ReadAs<SequenceOf<Input>, T>{in}, result, scratch);
  });
}

template <class Op, class Init, class F, class Input>
struct ReducesResult : Reduces<Op, Init, Applied<SequenceOf<Input>, F>> {};

struct OneIfSet {
  template <class Flag>
  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Flag const& flag) const {
    return flag ? 1 : 0;
  }
};

}  // namespace detail

/// reduce(exec, input, init[, op]): the total of `init` and the items, in the wider of their types.
template <class Exec, detail::SequenceLike Input, class Init, class... Rest>
  requires(!Kokkos::is_view_v<Init> && !detail::is_workspace<Init>)
auto reduce(Exec const& exec, Input const& input, Init const& init, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::EndsWithResult<Exec, 1, Rest...>,
                                detail::Reduces<detail::FunctionAt<0, Plus, Rest...>, Init,
                                                detail::ValueOf<Input>>>) {
    return detail::reduce_sequence("korral::core::reduce", exec, input, init,
                                   detail::trailing<Exec, 1, detail::Returns::value>(rest...));
  } else {
    return init;
  }
}

/// reduce(exec, input): the sum.
template <class Exec, detail::SequenceLike Input, class... Rest>
  requires((Kokkos::is_view_v<std::remove_cvref_t<Rest>> ||
            detail::is_workspace<std::remove_cvref_t<Rest>>) &&
           ...)
auto reduce(Exec const& exec, Input const& input, Rest&&... rest) {
  return korral::reduce(exec, input, detail::SumOf<detail::ValueOf<Input>>{}, rest...);
}

/// The total of `init` and f(item) for each item.
template <class Exec, detail::SequenceLike Input, class Init, class Op, class F, class... Rest>
  requires Kokkos::is_execution_space_v<Exec>
auto transform_reduce(Exec const& exec, Input const& input, Init const& init, Op const& op,
                      F const& f, Rest&&... rest) {
  if constexpr (detail::accepts<
                    detail::InputSequence<Exec, Input>, detail::EndsWithResult<Exec, 0, Rest...>,
                    detail::MapsElements<F, Input>, detail::ReducesResult<Op, Init, F, Input>>) {
    return detail::reduce_sequence("korral::core::transform_reduce", exec, transformed(input, f),
                                   init,
                                   detail::trailing<Exec, 1, detail::Returns::value>(op, rest...));
  } else {
    return init;
  }
}

/// How many items satisfy `pred`.
template <class Exec, class Input, class Pred, class... Rest>
auto count_if(Exec const& exec, Input const& input, Pred const& pred, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::EndsWithResult<Exec, 0, Rest...>,
                                detail::TestsElements<Pred, Input>>) {
    return detail::reduce_sequence(
        "korral::core::count_if", exec, transformed(transformed(input, pred), detail::OneIfSet{}),
        Index{0}, detail::trailing<Exec, 0, detail::Returns::value>(rest...));
  } else {
    return Index{0};
  }
}

KORRAL_IMPL_USAGE(reduce,
                  "reduce(exec, input[, init[, op]]), where input is a View or a lazy sequence");
KORRAL_IMPL_USAGE(count_if, "count_if(exec, input, predicate)");

}  // namespace korral
