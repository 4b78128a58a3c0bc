// Reduces a function of the index over a range, like `Kokkos::parallel_reduce` but reproducibly.
#pragma once

#include <korral/core/detail/scans/operators.hpp>
#include <korral/core/detail/scans/reduce.hpp>
#include <korral/core/detail/support/rules.hpp>
#include <korral/core/functional.hpp>

namespace korral {
namespace detail {

template <class F>
struct ShiftedValue {
  F f;
  Index begin;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Index i) const { return f(begin + i); }
};

}  // namespace detail

/// Reduces f(i), for i in [begin, end), into `init` and returns the result. Fences `exec`. The
/// value may be any plain struct. `op` must be associative and commutative; `init` need not be its
/// identity. The result repeats bit for bit on one device and thread count.
template <class Exec, class Init, class Op, class F>
auto transform_reduce(std::string const& label, Exec const& exec, Index begin, Index end,
                      Init const& init, Op const& op, F const& f,
                      OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::Callable<F, Index>,
                                detail::HasResult<detail::ReturnedBy<F, Index>>,
                                detail::Reduces<Op, Init, detail::ReturnedBy<F, Index>>>) {
    using T = detail::Accumulator<Init, detail::ResultOf<F, Index>>;
    T* const result = workspace.template take<T>(exec, 1);
    detail::reduce_indices(label, exec, begin < end ? end - begin : 0, static_cast<T>(init), op,
                           detail::ShiftedValue<F>{f, begin}, result, workspace);
    return detail::read_back(label, exec, result);
  } else {
    return init;
  }
}

/// The sum of f(i), for i in [begin, end). A struct needs `operator+`. Fences `exec`.
template <class Exec, class F>
auto transform_reduce(std::string const& label, Exec const& exec, Index begin, Index end,
                      F const& f, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::Callable<F, Index>,
                                detail::HasResult<detail::ReturnedBy<F, Index>>>) {
    using Sum = detail::SumOf<detail::ResultOf<F, Index>>;
    return transform_reduce(label, exec, begin, end, Sum{}, Plus{}, f, workspace);
  } else {
    return 0;
  }
}

KORRAL_IMPL_USAGE(transform_reduce,
                  "transform_reduce(label, exec, begin, end[, init, op], f), or as "
                  "transform_reduce(exec, input, init, op, f)");

}  // namespace korral
