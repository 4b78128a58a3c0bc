// Calls a user's function with an element: whole or, for a zipped one, as separate arguments.
#pragma once

#include <korral/core/detail/support/callable.hpp>
#include <korral/core/index.hpp>
#include <korral/core/tuple.hpp>

namespace korral::detail {

template <class F, class Element, class Indices>
inline constexpr bool takes_members = false;
template <class F, class Element, std::size_t... I>
inline constexpr bool takes_members<F, Element, std::index_sequence<I...>> =
    std::is_invocable_v<F, decltype(korral::get<I>(std::declval<Element>()))...>;

template <class Element>
using MemberIndices = std::make_index_sequence<std::remove_cvref_t<Element>::size>;

template <class F, class Element>
constexpr bool takes_element() {
  if constexpr (std::is_invocable_v<F, Element>) {
    return true;
  } else if constexpr (is_tuple<std::remove_cvref_t<Element>>) {
    return takes_members<F, Element, MemberIndices<Element>>;
  } else {
    return false;
  }
}

template <class F, class Element, std::size_t... I>
KOKKOS_FORCEINLINE_FUNCTION decltype(auto) apply_members(F const& f, Element const& element,
                                                         std::index_sequence<I...> /*all*/) {
  return f(korral::get<I>(element)...);
}

template <class F, class Element>
KOKKOS_FORCEINLINE_FUNCTION auto apply_to(F const& f, Element&& element) {
  if constexpr (std::is_invocable_v<F const&, Element&>) {
    return f(element);
  } else {
    return apply_members(f, element, MemberIndices<Element>{});
  }
}

/// f(sequence[i]), by value.
template <class F, class Sequence>
KOKKOS_FORCEINLINE_FUNCTION auto apply_at(F const& f, Sequence const& sequence, Index i) {
  typename Sequence::reference const& element = sequence[i];
  return apply_to(f, element);
}

}  // namespace korral::detail
