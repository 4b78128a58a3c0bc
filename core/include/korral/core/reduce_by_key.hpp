// Reductions of each run or segment. `op`, by default Plus, need only be associative. Numbers are
// accumulated in the wider of the values' and the output's types. No output may be an input.
// Results repeat bit for bit on one device and thread count. Counts are delivered as in select.hpp.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/scans/vendor.hpp>
#include <korral/core/detail/segments/reduce_segments.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/sequences.hpp>

namespace korral {
namespace detail {

template <class Keys, class KeysOut, class ValuesOut, class Count>
struct EmitRuns {
  Keys keys;
  KeysOut keys_out;
  ValuesOut values_out;
  Count* count;

  KOKKOS_FORCEINLINE_FUNCTION void open(Index run, Index i) const {
    write_if_in_range(keys_out, run, value_at(keys, i));
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void close(Index run, T const& total) const {
    write_if_in_range(values_out, run, total);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void finish(CountedValue<T> const& all) const {
    close(all.runs - 1, all.value);
    *count = static_cast<Count>(all.runs);
  }
};

template <class Exec, class Keys, class Values, class KeysOutput, class ValuesOutput, class Op,
          class Same, class Rest>
auto reduce_runs(std::string const& name, Exec const& exec, Keys const& key_sequence,
                 Values const& value_sequence, KeysOutput const& keys_output,
                 ValuesOutput const& values_output, Op const& op, Same const& same,
                 Rest const& rest) {
  auto keys = leading_input<Exec>(name, key_sequence);
  auto values = matching_input<Exec>(name, "values", value_sequence, keys.size());
  auto keys_out = output<Exec>(name, keys_output);
  auto values_out = output<Exec>(name, values_output);
  require_distinct(name, zip(keys, values), keys_out);
  require_distinct(name, zip(keys, values), values_out);
  using T = Accumulator<ValueOf<Values>, ValueOf<ValuesOutput>>;
  using Sum = RunningType<T, Op, Exec>;
  using Begins = BeginsRun<decltype(keys), Same>;
  return rest.deliver_count(
      name, exec, std::min(keys_out.size(), values_out.size()),
      [&]<class Count>(Count* count, Scratch<Exec>& scratch) {
        std::string const label = name + "::scan";
        if (keys.size() == 0) return clear_count(label, exec, count);
        if (vendor_reduce_by_key<T>(label, exec, keys, values, keys_out, values_out, op, same,
                                    count, scratch))
          return;
        using Read = ReadAs<SequenceOf<Values>, Sum>;
        EmitRuns<SequenceOf<Keys>, SequenceOf<KeysOutput>, SequenceOf<ValuesOutput>, Count> const
            emit{keys, keys_out, values_out, count};
        fold_runs<Sum>(label, exec, keys.size(), Read{values}, Begins{keys, same}, op, emit,
                       scratch);
      });
}

/// Gives any operator an identity: the absent value.
template <class T>
struct Maybe {
  T value{};
  bool present = false;
};

template <class T, class In, class Out, class Op>
struct SegmentFold {
  In in;
  Out out;
  T init;
  Op op;

  KOKKOS_FORCEINLINE_FUNCTION Maybe<T> operator()(Index /*segment*/, Index i) const {
    return {static_cast<T>(value_at(in, i)), true};
  }
  KOKKOS_FORCEINLINE_FUNCTION Maybe<T> operator()(Maybe<T> const& a, Maybe<T> const& b) const {
    if (!a.present || !b.present) return a.present ? a : b;
    return {static_cast<T>(op(a.value, b.value)), true};
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index segment, Maybe<T> const& total) const {
    assign(out[segment], total.present ? static_cast<T>(op(init, total.value)) : init);
  }
};

}  // namespace detail

/// reduce_by_key(exec, keys, values, keys_out, values_out[, op[, same]]): the first key and the
/// fold of the values of each run of equal keys. The count is of the runs.
template <class Exec, class Keys, class Values, class KeysOutput, class ValuesOutput, class... Rest>
auto reduce_by_key(Exec const& exec, Keys const& keys, Values const& values,
                   KeysOutput const& keys_out, ValuesOutput const& values_out, Rest&&... rest) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>, detail::InputSequence<Exec, Keys>,
                    detail::InputSequence<Exec, Values>, detail::OutputSequence<Exec, KeysOutput>,
                    detail::OutputSequence<Exec, ValuesOutput>,
                    detail::EndsWithResult<Exec, 2, Rest...>,
                    detail::Stores<KeysOutput, detail::ValueOf<Keys>>,
                    detail::Stores<ValuesOutput, detail::ValueOf<Values>>,
                    detail::IsOperator<detail::FunctionAt<0, Plus, Rest...>,
                                       detail::Accumulator<detail::ValueOf<Values>,
                                                           detail::ValueOf<ValuesOutput>>>,
                    detail::IsComparator<detail::FunctionAt<1, Equal, Rest...>,
                                         detail::ValueOf<Keys>>>) {
    auto const last = detail::trailing<Exec, 2, detail::Returns::value>(rest...);
    return detail::reduce_runs("korral::core::reduce_by_key", exec, keys, values, keys_out,
                               values_out, last.template function<0>(Plus{}),
                               last.template function<1>(Equal{}), last);
  } else {
    return Index{0};
  }
}

/// run_length_encode(exec, input, values_out, lengths_out[, same]): each run's first item and
/// length.
template <class Exec, class Input, class ValuesOutput, class LengthsOutput, class... Rest>
auto run_length_encode(Exec const& exec, Input const& input, ValuesOutput const& values_out,
                       LengthsOutput const& lengths_out, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::OutputSequence<Exec, ValuesOutput>,
                                detail::OutputSequence<Exec, LengthsOutput>,
                                detail::EndsWithResult<Exec, 1, Rest...>,
                                detail::Stores<ValuesOutput, detail::ValueOf<Input>>,
                                detail::IsComparator<detail::FunctionAt<0, Equal, Rest...>,
                                                     detail::ValueOf<Input>>>) {
    auto const last = detail::trailing<Exec, 1, detail::Returns::value>(rest...);
    return detail::reduce_runs("korral::core::run_length_encode", exec, input, constant(1),
                               values_out, lengths_out, Plus{}, last.template function<0>(Equal{}),
                               last);
  } else {
    return Index{0};
  }
}

/// segmented_reduce(exec, input, offsets, out, init[, op]): out[s] is the total of `init` and the
/// items [offsets[s], offsets[s + 1]). The offsets must ascend and lie within the input. The cost
/// doesn't depend on how the items are spread. Doesn't fence.
template <class Exec, class Input, class Offsets, class Output, class Init, class... Rest>
void segmented_reduce(Exec const& exec, Input const& input, Offsets const& offsets,
                      Output const& out, Init const& init, Rest&&... rest) {
  if constexpr (detail::accepts<
                    detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                    detail::InputSequence<Exec, Offsets>, detail::OutputSequence<Exec, Output>,
                    detail::EndsWithoutResult<Exec, 1, Rest...>,
                    detail::IsOperator<
                        detail::FunctionAt<0, Plus, Rest...>,
                        detail::Accumulator<Init, detail::Accumulator<detail::ValueOf<Input>,
                                                                      detail::ValueOf<Output>>>>>) {
    using namespace detail;
    std::string const name = "korral::core::segmented_reduce";
    auto const last = trailing<Exec, 1>(rest...);
    auto const in = leading_input<Exec>(name, input);
    auto const bounds = leading_input<Exec>(name, offsets);
    Index const segments = bounds.size() - 1;
    auto op = last.template function<0>(Plus{});
    using T = RunningType<Accumulator<Init, Accumulator<ValueOf<Input>, ValueOf<Output>>>,
                          decltype(op), Exec>;
    SegmentFold<T, SequenceOf<Input>, SequenceOf<Output>, decltype(op)> const fold{
        in, output<Exec>(name, out, segments), static_cast<T>(init), op};
    require_distinct(name, in, fold.out);
    require_distinct(name, bounds, fold.out);
    reduce_segments<MostlyShortSegments>(name + "::fold", exec, segments, in.size(),
                                         ReadAs<SequenceOf<Offsets>, Index>{bounds}, Maybe<T>{},
                                         fold, fold, fold, last.scratch());
  }
}

KORRAL_IMPL_USAGE(reduce_by_key,
                  "reduce_by_key(exec, keys, values, keys_out, values_out[, op[, same]])");
KORRAL_IMPL_USAGE(run_length_encode,
                  "run_length_encode(exec, input, values_out, lengths_out[, same])");
KORRAL_IMPL_USAGE(segmented_reduce, "segmented_reduce(exec, input, offsets, out, init[, op])");

}  // namespace korral
