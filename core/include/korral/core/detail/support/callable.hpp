#pragma once

#include <type_traits>

#include <korral/core/tuple.hpp>

namespace korral::detail {

template <class F>
constexpr bool reject_mutable() {
  static_assert(sizeof(F) == 0,
                "korral: the function must be callable as const, since every thread shares it: "
                "drop `mutable`, or use transform_reduce to return what it accumulates");
  return false;
}

/// Explains at compile time why `F` can't be called with `Args`. Callers branch on the result, so
/// that the one sentence isn't followed by pages of errors.
template <class F, class... Args>
constexpr bool check_callable() {
  if constexpr (std::is_invocable_v<F const&, Args...>) {
    return true;
  } else if constexpr (std::is_invocable_v<F&, Args...>) {
    return reject_mutable<F>();
  } else {
    static_assert(sizeof(F) == 0,
                  "korral: the function can't be called with the arguments that this call passes");
    return false;
  }
}

template <class F, class... Args>
using ResultOf = std::remove_cvref_t<std::invoke_result_t<F const&, Args...>>;

template <class Init, class Value>
struct AccumulatorType
    : std::conditional_t<std::is_arithmetic_v<Init> && std::is_arithmetic_v<Value>,
                         std::common_type<Init, Value>, std::type_identity<Init>> {};
template <class... Inits, class... Values>
  requires(sizeof...(Inits) == sizeof...(Values))
struct AccumulatorType<Tuple<Inits...>, Tuple<Values...>> {
  using type = Tuple<typename AccumulatorType<Inits, Values>::type...>;
};

/// The type in which values are reduced into `Init`. Numbers take the wider of the two types, in a
/// Tuple too, so a literal 0 doesn't truncate what is added to it.
template <class Init, class Value>
using Accumulator = typename AccumulatorType<Init, Value>::type;

}  // namespace korral::detail
