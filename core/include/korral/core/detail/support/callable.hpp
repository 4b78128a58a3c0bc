// The types that calls return and that reductions accumulate in.
#pragma once

#include <type_traits>

#include <korral/core/tuple.hpp>

namespace korral::detail {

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
