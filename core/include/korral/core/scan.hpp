// Prefix sums (scans). `op`, by default Plus, need only be associative. Numbers are accumulated in
// the widest of the input's, the output's and the initial value's types. The output may be the
// values. Results repeat bit for bit on one device and thread count. Each may end with a Workspace.
// None fences.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/scans/vendor.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/sequences.hpp>

namespace korral {
namespace detail {

template <class Input, class Output>
using ScanType = Accumulator<ValueOf<Input>, ValueOf<Output>>;

template <class Out>
struct EmitInclusive {
  Out out;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, T const& /*before*/,
                                              T const& through) const {
    assign(out[i], through);
  }
};

template <class Out, class T, class Op, class Begins>
struct EmitExclusive {
  Out out;
  T init;
  Op op;
  Begins begins;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, T const& before,
                                              T const& /*through*/) const {
    assign(out[i], begins(i) ? init : static_cast<T>(op(init, before)));
  }
};

struct IsFirst {
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Index i) const { return i == 0; }
};

template <class T, class Out, class Op, class Begins>
EmitInclusive<Out> emitter(Out const& out, Op const& /*op*/, Begins const& /*begins*/) {
  return {out};
}

template <class T, class Out, class Op, class Begins, class Init>
EmitExclusive<Out, T, Op, Begins> emitter(Out const& out, Op const& op, Begins const& begins,
                                          Init const& init) {
  return {out, static_cast<T>(init), op, begins};
}

/// Exclusive if there is an `init`.
template <class T, class Exec, class Input, class Output, class Rest, class... Init>
void scan_sequence(std::string const& name, Exec const& exec, Input const& input,
                   Output const& out_sequence, Rest const& rest, Init const&... init) {
  auto const in = leading_input<Exec>(name, input);
  auto const out = output<Exec>(name, out_sequence, in.size());
  auto op = rest.template function<0>(Plus{});
  auto scratch = rest.scratch();
  std::string const label = name + "::scan";
  if (vendor_scan<T>(label, exec, in, out, op, scratch, static_cast<T>(init)...)) return;
  using Sum = RunningType<T, decltype(op), Exec>;
  scan_indices<Sum>(label, exec, in.size(), ReadAs<SequenceOf<Input>, Sum>{in}, op,
                    emitter<Sum>(out, op, IsFirst{}, init...), scratch);
}

template <class T, class Exec, class Keys, class Values, class Output, class Rest, class... Init>
void scan_runs(std::string const& name, Exec const& exec, Keys const& key_sequence,
               Values const& values, Output const& out_sequence, Rest const& rest,
               Init const&... init) {
  auto keys = leading_input<Exec>(name, key_sequence);
  auto const out = output<Exec>(name, out_sequence, keys.size());
  require_distinct(name, keys, out);
  auto op = rest.template function<0>(Plus{});
  auto same = rest.template function<1>(Equal{});
  using Sum = RunningType<T, decltype(op), Exec>;
  using Begins = BeginsRun<decltype(keys), decltype(same)>;
  Begins const begins{keys, same};
  scan_within_runs<Sum>(
      name + "::scan", exec, keys.size(),
      ReadAs<SequenceOf<Values>, Sum>{matching_input<Exec>(name, "values", values, keys.size())},
      begins, op, emitter<Sum>(out, op, begins, init...), rest.scratch());
}

}  // namespace detail

/// inclusive_scan(exec, input, out[, op]): out[i] is the total of the items up to and including i.
template <class Exec, class Input, class Output, class... Rest>
void inclusive_scan(Exec const& exec, Input const& input, Output const& out, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::OutputSequence<Exec, Output>,
                                detail::EndsWithoutResult<Exec, 1, Rest...>,
                                detail::Stores<Output, detail::ValueOf<Input>>,
                                detail::IsOperator<detail::FunctionAt<0, Plus, Rest...>,
                                                   detail::ScanType<Input, Output>>>) {
    detail::scan_sequence<detail::ScanType<Input, Output>>(
        "korral::core::inclusive_scan", exec, input, out, detail::trailing<Exec, 1>(rest...));
  }
}

/// exclusive_scan(exec, input, out, init[, op]): out[i] is the total of `init` and the items before
/// i.
template <class Exec, class Input, class Output, class Init, class... Rest>
void exclusive_scan(Exec const& exec, Input const& input, Output const& out, Init const& init,
                    Rest&&... rest) {
  if constexpr (
      detail::accepts<
          detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
          detail::OutputSequence<Exec, Output>, detail::EndsWithoutResult<Exec, 1, Rest...>,
          detail::Folds<detail::ValueOf<Input>,
                        detail::Accumulator<Init, detail::ScanType<Input, Output>>>,
          detail::Stores<Output, detail::Accumulator<Init, detail::ScanType<Input, Output>>>,
          detail::IsOperator<detail::FunctionAt<0, Plus, Rest...>,
                             detail::Accumulator<Init, detail::ScanType<Input, Output>>>>) {
    detail::scan_sequence<detail::Accumulator<Init, detail::ScanType<Input, Output>>>(
        "korral::core::exclusive_scan", exec, input, out, detail::trailing<Exec, 1>(rest...), init);
  }
}

/// inclusive_scan_by_key(exec, keys, values, out[, op[, same]]): starts again at each run of equal
/// keys.
template <class Exec, class Keys, class Values, class Output, class... Rest>
void inclusive_scan_by_key(Exec const& exec, Keys const& keys, Values const& values,
                           Output const& out, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Keys>,
                                detail::InputSequence<Exec, Values>,
                                detail::OutputSequence<Exec, Output>,
                                detail::EndsWithoutResult<Exec, 2, Rest...>,
                                detail::Stores<Output, detail::ValueOf<Values>>,
                                detail::IsOperator<detail::FunctionAt<0, Plus, Rest...>,
                                                   detail::ScanType<Values, Output>>,
                                detail::IsComparator<detail::FunctionAt<1, Equal, Rest...>,
                                                     detail::ValueOf<Keys>>>) {
    detail::scan_runs<detail::ScanType<Values, Output>>("korral::core::inclusive_scan_by_key", exec,
                                                        keys, values, out,
                                                        detail::trailing<Exec, 2>(rest...));
  }
}

/// exclusive_scan_by_key(exec, keys, values, out, init[, op[, same]]): each run starts from `init`.
template <class Exec, class Keys, class Values, class Output, class Init, class... Rest>
void exclusive_scan_by_key(Exec const& exec, Keys const& keys, Values const& values,
                           Output const& out, Init const& init, Rest&&... rest) {
  if constexpr (
      detail::accepts<
          detail::IsInstance<Exec>, detail::InputSequence<Exec, Keys>,
          detail::InputSequence<Exec, Values>, detail::OutputSequence<Exec, Output>,
          detail::EndsWithoutResult<Exec, 2, Rest...>,
          detail::Folds<detail::ValueOf<Values>,
                        detail::Accumulator<Init, detail::ScanType<Values, Output>>>,
          detail::Stores<Output, detail::Accumulator<Init, detail::ScanType<Values, Output>>>,
          detail::IsOperator<detail::FunctionAt<0, Plus, Rest...>,
                             detail::Accumulator<Init, detail::ScanType<Values, Output>>>,
          detail::IsComparator<detail::FunctionAt<1, Equal, Rest...>, detail::ValueOf<Keys>>>) {
    detail::scan_runs<detail::Accumulator<Init, detail::ScanType<Values, Output>>>(
        "korral::core::exclusive_scan_by_key", exec, keys, values, out,
        detail::trailing<Exec, 2>(rest...), init);
  }
}

KORRAL_IMPL_USAGE(inclusive_scan, "inclusive_scan(exec, input, out[, op])");
KORRAL_IMPL_USAGE(exclusive_scan, "exclusive_scan(exec, input, out, init[, op])");
KORRAL_IMPL_USAGE(inclusive_scan_by_key,
                  "inclusive_scan_by_key(exec, keys, values, out[, op[, same]])");
KORRAL_IMPL_USAGE(exclusive_scan_by_key,
                  "exclusive_scan_by_key(exec, keys, values, out, init[, op[, same]])");

}  // namespace korral
