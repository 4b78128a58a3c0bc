// Merges and set operations on two sequences that are sorted by `less`, by default Less. The
// results are the standard library's, also for keys that repeat. No output may be an input.
//
// A merge may end with a Workspace, and doesn't fence. A set operation delivers its count as in
// select.hpp.
#pragma once

#include <korral/core/detail/merges/merge_cpu.hpp>
#include <korral/core/detail/merges/merge_gpu.hpp>
#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/sequences.hpp>

namespace korral {
namespace detail {

template <class First, class Second>
struct HoldOneType {
  static constexpr bool value = std::is_same_v<ValueOf<First>, ValueOf<Second>>;
  static_assert(value,
                "korral: the two inputs must hold the same type; `transformed` can convert one");
};

template <class Exec, class First, class Second, class Output>
using Merges =
    All<InputSequence<Exec, First>, InputSequence<Exec, Second>, HoldOneType<First, Second>,
        OutputSequence<Exec, Output>, Stores<Output, ValueOf<First>>>;

template <class First, class... Rest>
using OrdersKeys = IsComparator<FunctionAt<0, Less, Rest...>, ValueOf<First> const&>;

/// With `Fits`, the output is known to have room.
template <class Out, bool Fits>
struct EmitKey {
  static constexpr bool needs_source = false;

  Out out;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index place, Key const& key, bool /*is_first*/,
                                              Index /*i*/) const {
    if (Fits || place < out.size()) assign(out[place], key);
  }
};

template <class KeysOut, class First, class Second, class ValuesOut>
struct EmitKeyAndValue {
  static constexpr bool needs_source = true;

  KeysOut keys_out;
  First first;
  Second second;
  ValuesOut values_out;

  template <class Key>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index place, Key const& key, bool is_first,
                                              Index i) const {
    assign(values_out[place], is_first ? value_at(first, i) : value_at(second, i));
    assign(keys_out[place], key);
  }
};

/// The output, which must be neither of the inputs.
template <class Exec, class Output, class... Inputs>
SequenceOf<Output> separate_output(std::string const& name, Output const& out, Index count,
                                   Inputs const&... inputs) {
  auto sequence = output<Exec>(name, out, count);
  (require_distinct(name, inputs, sequence), ...);
  return sequence;
}

template <class Rule, class Exec, class First, class Second, class Compare, class Emit, class Count>
void merge_sequences(std::string const& name, Exec const& exec, First const& first,
                     Second const& second, Compare const& less, Emit const& emit, Count* count,
                     Scratch<Exec> scratch) {
  MergeProblem<ReadAs<First>, ReadAs<Second>, Compare, Emit> const problem{
      {first.size(), second.size()}, {first}, {second}, less, emit};
  std::string const label = name + "::walk";
  if (problem.size() == 0) {
    if (count != nullptr) clear_count(label, exec, count);
  } else if constexpr (backend::uses_teams<Exec>) {
    merge_gpu<Rule>(label, exec, problem, count, scratch);
  } else {
    merge_cpu<Rule>(label, exec, problem, count, scratch);
  }
}

template <class Rule, class Exec, class First, class Second, class Output, class... Rest>
auto combine_sets(std::string const& name, Exec const& exec, First const& first,
                  Second const& second, Output const& out, Rest&... rest) {
  if constexpr (accepts<IsInstance<Exec>, Merges<Exec, First, Second, Output>,
                        EndsWithResult<Exec, 1, Rest...>, OrdersKeys<First, Rest...>>) {
    auto const last = trailing<Exec, 1, Returns::value>(rest...);
    auto const a = leading_input<Exec>(name, first);
    auto const b = leading_input<Exec>(name, second);
    EmitKey<SequenceOf<Output>, false> const emit{separate_output<Exec>(name, out, 0, a, b)};
    return last.deliver_count(
        name, exec, emit.out.size(), [&](auto* count, Scratch<Exec>& scratch) {
          merge_sequences<Rule>(name, exec, a, b, last.template function<0>(Less{}), emit, count,
                                scratch);
        });
  } else {
    return Index{0};
  }
}

}  // namespace detail

/// merge(exec, first, second, out[, less]): all the items, in order. Of equal ones, those of
/// `first` come first.
template <class Exec, class First, class Second, class Output, class... Rest>
void merge(Exec const& exec, First const& first, Second const& second, Output const& out,
           Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>,
                                detail::Merges<Exec, First, Second, Output>,
                                detail::EndsWithoutResult<Exec, 1, Rest...>,
                                detail::OrdersKeys<First, Rest...>>) {
    using namespace detail;
    std::string const name = "korral::core::merge";
    auto const last = trailing<Exec, 1>(rest...);
    auto const a = leading_input<Exec>(name, first);
    auto const b = leading_input<Exec>(name, second);
    EmitKey<SequenceOf<Output>, true> const emit{
        separate_output<Exec>(name, out, a.size() + b.size(), a, b)};
    merge_sequences<KeepAll>(name, exec, a, b, last.template function<0>(Less{}), emit,
                             static_cast<Index*>(nullptr), last.scratch());
  }
}

/// merge_by_key(exec, first_keys, second_keys, first_values, second_values, keys_out, values_out[,
/// less]): each value moves with its key.
template <class Exec, class FirstKeys, class SecondKeys, class FirstValues, class SecondValues,
          class KeysOutput, class ValuesOutput, class... Rest>
void merge_by_key(Exec const& exec, FirstKeys const& first_keys, SecondKeys const& second_keys,
                  FirstValues const& first_values, SecondValues const& second_values,
                  KeysOutput const& keys_out, ValuesOutput const& values_out, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>,
                                detail::Merges<Exec, FirstKeys, SecondKeys, KeysOutput>,
                                detail::Merges<Exec, FirstValues, SecondValues, ValuesOutput>,
                                detail::EndsWithoutResult<Exec, 1, Rest...>,
                                detail::OrdersKeys<FirstKeys, Rest...>>) {
    using namespace detail;
    std::string const name = "korral::core::merge_by_key";
    auto const last = trailing<Exec, 1>(rest...);
    auto const a = leading_input<Exec>(name, first_keys);
    auto const b = leading_input<Exec>(name, second_keys);
    auto const of_a = matching_input<Exec>(name, "first_values", first_values, a.size());
    auto const of_b = matching_input<Exec>(name, "second_values", second_values, b.size());
    Index const size = a.size() + b.size();
    EmitKeyAndValue<SequenceOf<KeysOutput>, SequenceOf<FirstValues>, SequenceOf<SecondValues>,
                    SequenceOf<ValuesOutput>> const emit{
        separate_output<Exec>(name, keys_out, size, a, b, of_a, of_b), of_a, of_b,
        separate_output<Exec>(name, values_out, size, a, b, of_a, of_b)};
    merge_sequences<KeepAll>(name, exec, a, b, last.template function<0>(Less{}), emit,
                             static_cast<Index*>(nullptr), last.scratch());
  }
}

/// set_union(exec, first, second, out[, less]): the items that are in either.
template <class Exec, class First, class Second, class Output, class... Rest>
auto set_union(Exec const& exec, First const& first, Second const& second, Output const& out,
               Rest&&... rest) {
  return detail::combine_sets<detail::KeepUnion>("korral::core::set_union", exec, first, second,
                                                 out, rest...);
}

/// set_intersection(exec, first, second, out[, less]): the items of `first` that are also in
/// `second`.
template <class Exec, class First, class Second, class Output, class... Rest>
auto set_intersection(Exec const& exec, First const& first, Second const& second, Output const& out,
                      Rest&&... rest) {
  return detail::combine_sets<detail::KeepIntersection>("korral::core::set_intersection", exec,
                                                        first, second, out, rest...);
}

/// set_difference(exec, first, second, out[, less]): the items of `first` that aren't in `second`.
template <class Exec, class First, class Second, class Output, class... Rest>
auto set_difference(Exec const& exec, First const& first, Second const& second, Output const& out,
                    Rest&&... rest) {
  return detail::combine_sets<detail::KeepDifference>("korral::core::set_difference", exec, first,
                                                      second, out, rest...);
}

/// set_symmetric_difference(exec, first, second, out[, less]): the items that are in only one.
template <class Exec, class First, class Second, class Output, class... Rest>
auto set_symmetric_difference(Exec const& exec, First const& first, Second const& second,
                              Output const& out, Rest&&... rest) {
  return detail::combine_sets<detail::KeepSymmetricDifference>(
      "korral::core::set_symmetric_difference", exec, first, second, out, rest...);
}

KORRAL_IMPL_USAGE(merge, "merge(exec, first, second, out[, less])");
KORRAL_IMPL_USAGE(merge_by_key,
                  "merge_by_key(exec, first_keys, second_keys, first_values, second_values, "
                  "keys_out, values_out[, less])");
KORRAL_IMPL_USAGE(set_union, "set_union(exec, first, second, out[, less])");
KORRAL_IMPL_USAGE(set_intersection, "set_intersection(exec, first, second, out[, less])");
KORRAL_IMPL_USAGE(set_difference, "set_difference(exec, first, second, out[, less])");
KORRAL_IMPL_USAGE(set_symmetric_difference,
                  "set_symmetric_difference(exec, first, second, out[, less])");

}  // namespace korral
