// Turns a misuse that types can show into one sentence at compile time.
//
// A rule is a class with a `value`, and a static_assert of it. A public function puts its body
// under `if constexpr (accepts<Rules...>)`, so the first rule that fails is the only error.
#pragma once

#include <cstddef>
#include <type_traits>

#include <korral/core/backend/traits.hpp>
#include <korral/core/detail/support/callable.hpp>
#include <korral/core/functional.hpp>
#include <korral/core/index.hpp>

namespace korral::detail {

/// The rules after one that fails aren't instantiated.
template <class... Rules>
struct All : std::true_type {};
template <class Rule, class... Rest>
struct All<Rule, Rest...> : std::conditional_t<Rule::value, All<Rest...>, std::false_type> {};

template <class... Rules>
inline constexpr bool accepts = All<Rules...>::value;

/// What a call returns after its rule has failed. Later rules refuse it without another error.
struct Rejected {
  using value_type = int;
  using reference = int&;
};

/// ResultOf, or Rejected if the call is invalid or returns nothing.
template <class F, class... Args>
struct Returned : std::type_identity<Rejected> {};
template <class F, class... Args>
  requires(std::is_invocable_v<F const&, Args...> && !std::is_void_v<ResultOf<F, Args...>>)
struct Returned<F, Args...> : std::type_identity<ResultOf<F, Args...>> {};
template <class F, class... Args>
using ReturnedBy = typename Returned<F, Args...>::type;

/// The type of a View's numbers, or void for what has none.
template <class T>
struct Element : std::type_identity<void> {};
template <class T>
  requires requires { typename T::non_const_value_type; }
struct Element<T> : std::type_identity<typename T::non_const_value_type> {};
template <class T>
using ElementOf = typename Element<T>::type;

template <class T, std::size_t Rank>
concept ViewOfRank = Kokkos::is_view_v<T> && T::rank == Rank;

template <class From, class To>
concept CastsTo = requires(From const& from) { static_cast<To>(from); };

template <class Exec>
struct IsInstance {
  static constexpr bool value = Kokkos::is_execution_space_v<Exec>;
  static_assert(value,
                "korral: pass an execution-space instance first, after the label if there is one");
};

template <class Exec, class Owner>
struct Reaches {
  static constexpr bool value =
      Kokkos::SpaceAccessibility<Exec, typename Owner::memory_space>::accessible;
  static_assert(value,
                "korral: the execution space can't reach this array's memory; deep_copy it first");
};

template <class T>
struct IsArray {
  static constexpr bool value = ViewOfRank<T, 1>;
  static_assert(value, "korral: this argument must be a one-dimensional View");
};

template <class View>
struct IsNotConst {
  static constexpr bool value = !std::is_const_v<typename View::value_type>;
  static_assert(value, "korral: an output can't be a View of const");
};

template <class Exec, class View>
using InputArray = All<IsArray<View>, Reaches<Exec, View>>;
template <class Exec, class View>
using OutputArray = All<IsArray<View>, Reaches<Exec, View>, IsNotConst<View>>;

/// For a function that can be called only when it isn't const.
template <class F>
struct RefuseMutable {
  static constexpr bool value = sizeof(F*) == 0;
  static_assert(value,
                "korral: the function must be callable as const, since every thread shares it: "
                "drop `mutable`, or use transform_reduce to return what it accumulates");
};

template <class F, class... Args>
struct TakesArguments {
  static constexpr bool value = std::is_invocable_v<F const&, Args...>;
  static_assert(value,
                "korral: the function can't be called with the arguments that this call passes");
};

template <class F, class... Args>
using Callable =
    std::conditional_t<!std::is_invocable_v<F const&, Args...> && std::is_invocable_v<F&, Args...>,
                       RefuseMutable<F>, TakesArguments<F, Args...>>;

template <class Result>
struct HasResult {
  static constexpr bool value = !std::is_same_v<Result, Rejected>;
  static_assert(value, "korral: the function must return a value");
};

template <class Result>
struct IsCondition {
  static constexpr bool value = CastsTo<Result, bool>;
  static_assert(value, "korral: a predicate must return a bool");
};

template <class Value, class Init>
struct Folds {
  static constexpr bool value = CastsTo<Value, Init>;
  static_assert(value, "korral: the values can't be converted to the type of the initial value");
};

/// Korral's own operators accept any type, and then fail in their bodies. This asks beforehand.
template <class Op, class A, class B>
concept Applies =
    std::is_invocable_v<Op const&, A, B> &&
    (!std::is_same_v<Op, Plus> || requires(A a, B b) { a + b; }) &&
    (!std::is_same_v<Op, Equal> || requires(A a, B b) { a == b; }) &&
    (!(std::is_same_v<Op, Less> || std::is_same_v<Op, Min> || std::is_same_v<Op, Max>) ||
     requires(A a, B b) { a < b; }) &&
    (!std::is_same_v<Op, Greater> || requires(A a, B b) { b < a; });

template <class Op, class T>
struct IsOperator {
  static constexpr bool value = Applies<Op, T, T> && CastsTo<ReturnedBy<Op, T, T>, T>;
  static_assert(value,
                "korral: the operator must be const, take two values, and return their "
                "combination; the default one needs operator+");
};

template <class Compare, class A, class B = A>
struct IsComparator {
  static constexpr bool value = Applies<Compare, A, B> && CastsTo<ReturnedBy<Compare, A, B>, bool>;
  static_assert(value,
                "korral: the comparator must be const, take two keys, and return a bool; the "
                "default one needs operator< or operator==");
};

template <class Op, class Init, class Value>
using Reduces =
    All<Folds<Value, Accumulator<Init, Value>>, IsOperator<Op, Accumulator<Init, Value>>>;

/// Any argument at all. It is a worse match than that of any other overload.
struct Anything {
  Anything() = default;
  template <class T>
  Anything(T const& /*argument*/) {}  // NOLINT(google-explicit-constructor)
};

}  // namespace korral::detail

// An overload for the calls that match no other, such as one without the instance. It shows the
// call's form instead of the compiler's list of candidates.
#define KORRAL_IMPL_USAGE_WITH(name, form, ...)                                              \
  template <int Never = 0>                                                                   \
  auto name(__VA_ARGS__, ::korral::detail::Anything = {}, ::korral::detail::Anything = {}) { \
    static_assert(Never != 0, "korral: call it as " form);                                   \
    return ::korral::Index{0};                                                               \
  }                                                                                          \
  static_assert(true)

#define KORRAL_IMPL_USAGE(name, form)                                                             \
  KORRAL_IMPL_USAGE_WITH(name, form, ::korral::detail::Anything, ::korral::detail::Anything = {}, \
                         ::korral::detail::Anything = {}, ::korral::detail::Anything = {},        \
                         ::korral::detail::Anything = {}, ::korral::detail::Anything = {},        \
                         ::korral::detail::Anything = {}, ::korral::detail::Anything = {})
