// The compile-time rules for the primitives' sequences and functions. support/rules.hpp says how
// they work.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <korral/core/detail/sequences/apply.hpp>
#include <korral/core/detail/sequences/sequence.hpp>

namespace korral::detail {

template <class T>
struct IsSequence {
  static constexpr bool value = ViewOfRank<T, 1> || LazySequence<T>;
  static_assert(SequenceLike<T>,
                "korral: pass a View, or a zip, counting, constant, transformed or permuted "
                "sequence; to_device makes a View of a std::vector");
  static_assert(value || !SequenceLike<T>,
                "korral: a View must be one-dimensional here; zip its columns");
};
template <>
struct IsSequence<Rejected> : std::false_type {};

template <class T>
struct IsWritable {
  static constexpr bool value = writes_through<typename SequenceOf<T>::reference>;
  static_assert(value,
                "korral: an output must be writable, so it can't be a View of const or a counting, "
                "constant or transformed sequence");
};

template <class Exec, class T>
using InputSequence =
    All<IsSequence<T>, std::conditional_t<Kokkos::is_view_v<T>, Reaches<Exec, T>, All<>>>;
template <class Exec, class T>
using OutputSequence = All<InputSequence<Exec, T>, IsWritable<T>>;

/// Whether `assign` compiles.
template <class Target, class Value>
inline constexpr bool is_storable =
    std::is_same_v<Target, Ignore> ||
    (std::is_arithmetic_v<Target> ? CastsTo<Value, Target>
                                  : std::is_assignable_v<Target&, Value const&>);
template <class... Targets, class Value>
inline constexpr bool is_storable<Tuple<Targets...>, Value> = [] {
  if constexpr (is_tuple<Value>) {
    return Value::size == sizeof...(Targets);
  } else {
    return std::is_assignable_v<Tuple<Targets...>&, Value const&>;
  }
}();

template <class Output, class Value>
struct Stores {
  static constexpr bool value = is_storable<ValueOf<Output>, Value>;
  static_assert(value,
                "korral: the output can't hold these values; a zipped output takes a Tuple with a "
                "member for each array");
};

template <class T>
struct HoldsIntegers {
  static constexpr bool value = std::is_integral_v<ValueOf<T>>;
  static_assert(value, "korral: a map, offsets or counts must hold integers");
};

/// An element that isn't a reference into an array is passed as const, so that a write to it can't
/// be silently lost.
template <class F, class Input>
struct TakesElements {
  using Reference = typename SequenceOf<Input>::reference;
  using Value = ValueOf<Input>;
  static constexpr bool value = takes_element<F const&, Reference const&>();

  enum class Fault : std::uint8_t { none, is_mutable, tuple_reference, writes, other };
  static constexpr Fault fault = [] {
    if constexpr (value) {
      return Fault::none;
    } else if constexpr (takes_element<F&, Reference const&>()) {
      return Fault::is_mutable;
    } else if constexpr (is_tuple<Value> && (std::is_invocable_v<F const&, Value&> ||
                                             std::is_invocable_v<F const&, Reference&>)) {
      return Fault::tuple_reference;
    } else {
      return takes_element<F const&, Value&>() ? Fault::writes : Fault::other;
    }
  }();

  static_assert(fault != Fault::is_mutable,
                "korral: the function must be callable as const, since every thread shares it: "
                "drop `mutable`, or use transform_reduce to return what it accumulates");
  static_assert(fault != Fault::tuple_reference,
                "korral: a zipped element is a temporary, so take it by value or const reference "
                "as a Tuple of references, or as separate arguments");
  static_assert(fault != Fault::writes,
                "korral: the function takes a writable reference to a read-only input, so take "
                "that argument by value or const reference");
  static_assert(fault != Fault::other,
                "korral: the function must take one element of the input, or one argument for each "
                "zipped array");
};

/// What `F` returns for an element, or Rejected if that is nothing.
template <class F, class Input>
struct ElementResult {
  using Result = decltype(apply_at(std::declval<F>(), std::declval<SequenceOf<Input>>(), 0));
  using type = std::conditional_t<std::is_void_v<Result>, Rejected, Result>;
};

/// Applies `Rule` to that type, once TakesElements holds.
template <template <class> class Rule, class F, class Input>
struct OfResult : Rule<typename ElementResult<F, Input>::type> {};

template <class F, class Input>
using MapsElements = All<TakesElements<F, Input>, OfResult<HasResult, F, Input>>;
template <class F, class Input>
using TestsElements = All<TakesElements<F, Input>, OfResult<IsCondition, F, Input>>;

}  // namespace korral::detail
