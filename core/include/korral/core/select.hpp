// Selections, all of which keep the order of the items.
//
// Each may end with a zero-dimensional View of an integer, and a Workspace. Without the View, it
// fences `exec` and returns the count, or throws if an output was too short. With it, the count
// goes there and nothing is fenced; items that an output has no room for are counted but not
// written.
#pragma once

#include <korral/core/detail/scans/select.hpp>
#include <korral/core/detail/scans/vendor.hpp>
#include <korral/core/detail/sequences/trailing_arguments.hpp>
#include <korral/core/transform.hpp>

namespace korral {
namespace detail {

template <class In, class Out>
struct PlaceItem {
  In in;
  Out out;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index rank) const {
    write_if_in_range(out, rank, value_at(in, i));
  }
};

template <class Exec, class In, class Flags, class Out, class Count>
void select_flagged_portably(std::string const& label, Exec const& exec, In const& in,
                             Flags const& flags, Out const& out, Count* count,
                             Scratch<Exec>& scratch) {
  select_indices(label, exec, in.size(), ReadAs<Flags, bool>{flags}, PlaceItem<In, Out>{in, out},
                 count, scratch);
}

template <class Exec, class In, class Flags, class Out, class Count>
void select_flagged(std::string const& label, Exec const& exec, In const& in, Flags const& flags,
                    Out const& out, Count* count, Scratch<Exec>& scratch) {
  if (vendor_select(label, exec, in, flags, out, count, scratch)) return;
  select_flagged_portably(label, exec, in, flags, out, count, scratch);
}

template <class Exec, class In, class Out, class Pred, class Count>
void select_if(std::string const& label, Exec const& exec, In const& in, Out const& out,
               Pred const& pred, Count* count, Scratch<Exec>& scratch) {
  if constexpr (is_contiguous<In> && std::is_arithmetic_v<typename In::value_type>) {
    if (vendor_copy_if(label, exec, in, out, pred, count, scratch)) return;
    select_flagged_portably(label, exec, in, transformed(in, pred), out, count, scratch);
  } else {
    select_flagged(label, exec, in, transformed(in, pred), out, count, scratch);
  }
}

template <class Keys, class Same>
auto run_heads(Keys const& keys, Same const& same) {
  return transformed(counting(Index{0}, keys.size()), BeginsRun<Keys, Same>{keys, same});
}

template <class Exec, class In, class Out, class Same, class Count>
void select_unique(std::string const& label, Exec const& exec, In const& in, Out const& out,
                   Same const& same, Count* count, Scratch<Exec>& scratch) {
  if constexpr (std::is_arithmetic_v<typename In::value_type> && std::is_same_v<Same, Equal>) {
    if (vendor_unique(label, exec, in, out, same, count, scratch)) return;
    select_flagged_portably(label, exec, in, run_heads(in, same), out, count, scratch);
  } else {
    select_flagged(label, exec, in, run_heads(in, same), out, count, scratch);
  }
}

/// A copy of `sequence` in scratch memory, for the forms that work in place.
template <class Exec, class Sequence>
auto staged(std::string const& name, Exec const& exec, Sequence const& sequence,
            Scratch<Exec>& scratch) {
  if constexpr (requires { sequence.parts; }) {
    return sequence.with_parts(
        [&](auto const&... part) { return zip(staged(name, exec, part, scratch)...); });
  } else {
    using T = typename Sequence::value_type;
    auto const copy = as_sequence(
        Kokkos::View<T*, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
            scratch.template take<T>(exec, sequence.size()),
            static_cast<std::size_t>(sequence.size())));
    copy_items(name + "::stage", exec, sequence.size(), sequence, copy);
    return copy;
  }
}

struct Not {
  template <class Flag>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Flag const& flag) const {
    return !flag;
  }
};

template <class Exec, class Data, class Pred, class Count>
void remove_items(std::string const& name, Exec const& exec, Data const& data, Pred const& pred,
                  Count* count, Scratch<Exec>& scratch) {
  std::string const label = name + "::select";
  if (vendor_remove_if(label, exec, data, pred, count, scratch)) return;
  auto const in = staged(name, exec, data, scratch);
  select_flagged_portably(label, exec, in, transformed(transformed(in, pred), Not{}), data, count,
                          scratch);
}

/// Adds a count that is still on the device.
template <class Count>
struct After {
  Count const* count;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index i) const {
    return static_cast<Index>(*count) + i;
  }
};

/// Checks the arguments of a selection from `input` into `out`, and calls run(label, in, out,
/// count, scratch).
template <class Exec, class Input, class Output, class Rest, class Run>
auto selection(std::string const& name, Exec const& exec, Input const& input,
               Output const& out_sequence, Rest const& rest, Run const& run) {
  auto const in = leading_input<Exec>(name, input);
  auto const out = output<Exec>(name, out_sequence);
  require_distinct(name, in, out);
  return rest.deliver_count(name, exec, out.size(), [&](auto* count, Scratch<Exec>& scratch) {
    run(name + "::select", in, out, count, scratch);
  });
}

template <class Exec, class Data, class Rest, class Run>
auto selection_in_place(std::string const& name, Exec const& exec, Data const& data,
                        Rest const& rest, Run const& run) {
  auto const out = output<Exec>(name, leading_input<Exec>(name, data));
  return rest.deliver_count(name, exec, out.size(), [&](auto* count, Scratch<Exec>& scratch) {
    run(name + "::select", staged(name, exec, out, scratch), out, count, scratch);
  });
}

/// The `run` of a selection of the first item of each run, or of each run of a zip's keys.
template <class Exec, class Same>
auto first_of_runs(Exec const& exec, Same const& same) {
  return [&exec, same](auto const& label, auto const& in, auto const& to, auto* count,
                       auto& scratch) { select_unique(label, exec, in, to, same, count, scratch); };
}

template <class Exec, class Same>
auto first_of_key_runs(Exec const& exec, Same const& same) {
  return [&exec, same](auto const& label, auto const& in, auto const& to, auto* count,
                       auto& scratch) {
    select_flagged(label, exec, in, run_heads(korral::get<0>(in.parts), same), to, count, scratch);
  };
}

}  // namespace detail

/// Copies the items that satisfy `pred`.
template <class Exec, class Input, class Output, class Pred, class... Rest>
  requires(!detail::SequenceLike<Pred>)
auto copy_if(Exec const& exec, Input const& input, Output const& out, Pred const& pred,
             Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::OutputSequence<Exec, Output>,
                                detail::EndsWithResult<Exec, 0, Rest...>,
                                detail::Stores<Output, detail::ValueOf<Input>>,
                                detail::TestsElements<Pred, Input>>) {
    return detail::selection(
        "korral::core::copy_if", exec, input, out,
        detail::trailing<Exec, 0, detail::Returns::value>(rest...),
        [&](auto const& label, auto const& in, auto const& to, auto* count, auto& scratch) {
          detail::select_if(label, exec, in, to, pred, count, scratch);
        });
  } else {
    return Index{0};
  }
}

/// Copies the items whose entry in `stencil` satisfies `pred`.
template <class Exec, class Input, class Stencil, detail::SequenceLike Output, class Pred,
          class... Rest>
auto copy_if(Exec const& exec, Input const& input, Stencil const& stencil, Output const& out,
             Pred const& pred, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::InputSequence<Exec, Stencil>,
                                detail::OutputSequence<Exec, Output>,
                                detail::EndsWithResult<Exec, 0, Rest...>,
                                detail::Stores<Output, detail::ValueOf<Input>>,
                                detail::TestsElements<Pred, Stencil>>) {
    char const* const name = "korral::core::copy_if";
    return detail::selection(
        name, exec, input, out, detail::trailing<Exec, 0, detail::Returns::value>(rest...),
        [&](auto const& label, auto const& in, auto const& to, auto* count, auto& scratch) {
          auto const flags =
              transformed(detail::matching_input<Exec>(name, "stencil", stencil, in.size()), pred);
          detail::require_distinct(name, flags, to);
          detail::select_flagged(label, exec, in, flags, to, count, scratch);
        });
  } else {
    return Index{0};
  }
}

/// Moves the items that satisfy `pred` to the front of `data`, and the others behind them. The
/// count is of the first kind.
template <class Exec, class Data, class Pred, class... Rest>
auto partition(Exec const& exec, Data const& data, Pred const& pred, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::OutputSequence<Exec, Data>,
                                detail::EndsWithResult<Exec, 0, Rest...>,
                                detail::TestsElements<Pred, Data>>) {
    return detail::selection_in_place(
        "korral::core::partition", exec, data,
        detail::trailing<Exec, 0, detail::Returns::value>(rest...),
        [&]<class Count>(auto const& label, auto const& in, auto const& to, Count* count,
                         detail::Scratch<Exec>& scratch) {
          auto* const others = scratch.template take<Count>(exec, 1);
          detail::select_if(label, exec, in, to, pred, count, scratch);
          detail::select_flagged(
              label, exec, in, transformed(transformed(in, pred), detail::Not{}),
              permuted(to, transformed(counting(Index{0}), detail::After<Count>{count})), others,
              scratch);
        });
  } else {
    return Index{0};
  }
}

/// Moves the items that don't satisfy `pred` to the front of `data`. The count is of those, and
/// what lies behind them is unspecified.
template <class Exec, class Data, class Pred, class... Rest>
auto remove_if(Exec const& exec, Data const& data, Pred const& pred, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::OutputSequence<Exec, Data>,
                                detail::EndsWithResult<Exec, 0, Rest...>,
                                detail::TestsElements<Pred, Data>>) {
    std::string const name = "korral::core::remove_if";
    auto const items = detail::leading_input<Exec>(name, data);
    return detail::trailing<Exec, 0, detail::Returns::value>(rest...).deliver_count(
        name, exec, items.size(), [&](auto* count, detail::Scratch<Exec>& scratch) {
          detail::remove_items(name, exec, items, pred, count, scratch);
        });
  } else {
    return Index{0};
  }
}

/// unique_copy(exec, input, out[, same]): copies the first item of each run of equal ones.
template <class Exec, class Input, class Output, class... Rest>
auto unique_copy(Exec const& exec, Input const& input, Output const& out, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Input>,
                                detail::OutputSequence<Exec, Output>,
                                detail::EndsWithResult<Exec, 1, Rest...>,
                                detail::Stores<Output, detail::ValueOf<Input>>,
                                detail::IsComparator<detail::FunctionAt<0, Equal, Rest...>,
                                                     detail::ValueOf<Input>>>) {
    auto const last = detail::trailing<Exec, 1, detail::Returns::value>(rest...);
    return detail::selection("korral::core::unique_copy", exec, input, out, last,
                             detail::first_of_runs(exec, last.template function<0>(Equal{})));
  } else {
    return Index{0};
  }
}

/// unique(exec, data[, same]): the same, to the front of `data`.
template <class Exec, class Data, class... Rest>
auto unique(Exec const& exec, Data const& data, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::OutputSequence<Exec, Data>,
                                detail::EndsWithResult<Exec, 1, Rest...>,
                                detail::IsComparator<detail::FunctionAt<0, Equal, Rest...>,
                                                     detail::ValueOf<Data>>>) {
    auto const last = detail::trailing<Exec, 1, detail::Returns::value>(rest...);
    return detail::selection_in_place(
        "korral::core::unique", exec, data, last,
        detail::first_of_runs(exec, last.template function<0>(Equal{})));
  } else {
    return Index{0};
  }
}

/// unique_by_key_copy(exec, keys, values, keys_out, values_out[, same]): copies the first key and
/// value of each run of equal keys. The outputs must be equally long.
template <class Exec, class Keys, class Values, class KeysOutput, class ValuesOutput, class... Rest>
auto unique_by_key_copy(Exec const& exec, Keys const& keys, Values const& values,
                        KeysOutput const& keys_out, ValuesOutput const& values_out,
                        Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::InputSequence<Exec, Keys>,
                                detail::InputSequence<Exec, Values>,
                                detail::OutputSequence<Exec, KeysOutput>,
                                detail::OutputSequence<Exec, ValuesOutput>,
                                detail::EndsWithResult<Exec, 1, Rest...>,
                                detail::Stores<KeysOutput, detail::ValueOf<Keys>>,
                                detail::Stores<ValuesOutput, detail::ValueOf<Values>>,
                                detail::IsComparator<detail::FunctionAt<0, Equal, Rest...>,
                                                     detail::ValueOf<Keys>>>) {
    auto const last = detail::trailing<Exec, 1, detail::Returns::value>(rest...);
    return detail::selection("korral::core::unique_by_key_copy", exec, zip(keys, values),
                             zip(keys_out, values_out), last,
                             detail::first_of_key_runs(exec, last.template function<0>(Equal{})));
  } else {
    return Index{0};
  }
}

/// unique_by_key(exec, keys, values[, same]): the same, to the front of `keys` and `values`.
template <class Exec, class Keys, class Values, class... Rest>
auto unique_by_key(Exec const& exec, Keys const& keys, Values const& values, Rest&&... rest) {
  if constexpr (detail::accepts<detail::IsInstance<Exec>, detail::OutputSequence<Exec, Keys>,
                                detail::OutputSequence<Exec, Values>,
                                detail::EndsWithResult<Exec, 1, Rest...>,
                                detail::IsComparator<detail::FunctionAt<0, Equal, Rest...>,
                                                     detail::ValueOf<Keys>>>) {
    auto const last = detail::trailing<Exec, 1, detail::Returns::value>(rest...);
    return detail::selection_in_place(
        "korral::core::unique_by_key", exec, zip(keys, values), last,
        detail::first_of_key_runs(exec, last.template function<0>(Equal{})));
  } else {
    return Index{0};
  }
}

KORRAL_IMPL_USAGE(copy_if, "copy_if(exec, input[, stencil], out, predicate)");
KORRAL_IMPL_USAGE(partition, "partition(exec, data, predicate)");
KORRAL_IMPL_USAGE(remove_if, "remove_if(exec, data, predicate)");
KORRAL_IMPL_USAGE(unique_copy, "unique_copy(exec, input, out[, same])");
KORRAL_IMPL_USAGE(unique, "unique(exec, data[, same])");
KORRAL_IMPL_USAGE(unique_by_key_copy,
                  "unique_by_key_copy(exec, keys, values, keys_out, values_out[, same])");
KORRAL_IMPL_USAGE(unique_by_key, "unique_by_key(exec, keys, values[, same])");

}  // namespace korral
