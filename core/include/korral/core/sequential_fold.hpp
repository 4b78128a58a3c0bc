// Carries a state through a loop in order, on the device.
#pragma once

#include <korral/core/detail/loops/index_box.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>

namespace korral {
namespace detail {

template <std::size_t Rank, class State, class Step, class Result>
struct FoldInOrder {
  IndexBox<Rank> box;
  State init;
  Step step;
  Result* result;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const {
    State state = init;
    box.walk(0, box.count,
             [&](auto const& at) { state = static_cast<State>(box.call(step, at, state)); });
    *result = static_cast<Result>(state);
  }
};

}  // namespace detail

/// Runs state = step(state, i...) over the indices in order, as one kernel, starting from `init`.
///
/// It may end with a zero-dimensional View and a Workspace. With the View, the last state goes
/// there and nothing is fenced; without it, the state is returned and `exec` is fenced.
template <class Exec, std::size_t Rank, class Init, class Step, class... Rest>
auto sequential_fold(std::string const& label, Exec const& exec, detail::Bound const (&begin)[Rank],
                     detail::Bound const (&end)[Rank], Init const& init, Step const& step,
                     Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::EndsWithResult<Exec, 0, Rest...>,
                                detail::IsLoopBody<Rank, Step, Init const&>>) {
    using Box = detail::IndexBox<Rank>;
    using State =
        detail::Accumulator<Init, std::remove_cvref_t<decltype(Box::call(step, {}, init))>>;
    Box const box(label, begin, end);
    return detail::trailing<Exec, 0, detail::Returns::value>(rest...).template deliver<State>(
        label, exec, [&]<class Result>(Result* result, detail::Scratch<Exec>& /*scratch*/) {
          backend::for_each_index(label, exec, 1,
                                  detail::FoldInOrder<Rank, State, Step, Result>{
                                      box, static_cast<State>(init), step, result});
        });
  } else {
    return init;
  }
}

template <class Exec, class Init, class Step, class... Rest>
auto sequential_fold(std::string const& label, Exec const& exec, Index begin, Index end,
                     Init const& init, Step const& step, Rest&&... rest) {
  return korral::sequential_fold<Exec, 1>(label, exec, {begin}, {end}, init, step, rest...);
}

KORRAL_IMPL_USAGE(sequential_fold, "sequential_fold(label, exec, begin, end, init, step)");

}  // namespace korral
