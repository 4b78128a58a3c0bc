// Lazy sequences. Any primitive takes one where it takes a View. They compute an element when it is
// read, and keep the Views that they are made of alive.
#pragma once

#include <korral/core/detail/sequences/sequence_rules.hpp>

namespace korral {
namespace detail {

template <class Reference, class Value = Reference>
struct SequenceTypes {
  using is_korral_sequence = void;
  using reference = Reference;
  using value_type = Value;
};

/// A sequence that has no array under it.
template <class T>
struct Generated : SequenceTypes<T> {
  Index count;

  KOKKOS_FUNCTION Index size() const { return count; }
  template <class F>
  void for_each_view(F const& /*f*/) const {}
};

template <class T>
struct Counting : Generated<T> {
  T first;

  KOKKOS_FORCEINLINE_FUNCTION T operator[](Index i) const { return static_cast<T>(first + i); }
};

template <class T>
struct Constant : Generated<T> {
  T value;

  KOKKOS_FORCEINLINE_FUNCTION T operator[](Index /*i*/) const { return value; }
};

template <class... Parts>
struct Zip
    : SequenceTypes<Tuple<typename Parts::reference...>, Tuple<typename Parts::value_type...>> {
  using Element = Tuple<typename Parts::reference...>;

  Tuple<Parts...> parts;
  Index count;

  KOKKOS_FUNCTION Index size() const { return count; }
  KOKKOS_FORCEINLINE_FUNCTION Element operator[](Index i) const {
    return at(i, std::index_sequence_for<Parts...>{});
  }
  template <std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION Element at(Index i, std::index_sequence<I...> /*all*/) const {
    return Element(korral::get<I>(parts)[i]...);
  }
  /// f(parts...), on the host.
  template <class F>
  auto with_parts(F const& f) const {
    return with_parts(f, std::index_sequence_for<Parts...>{});
  }
  template <class F, std::size_t... I>
  auto with_parts(F const& f, std::index_sequence<I...> /*all*/) const {
    return f(korral::get<I>(parts)...);
  }
  template <class F>
  void for_each_view(F const& f) const {
    with_parts([&](auto const&... part) { (part.for_each_view(f), ...); });
  }
};

template <class T>
struct Owned {
  using type = std::remove_cvref_t<T>;
};
template <class... Ts>
struct Owned<Tuple<Ts...>> {
  using type = Tuple<typename Owned<std::remove_cvref_t<Ts>>::type...>;
};

template <class Base, class F>
using Applied =
    typename Owned<decltype(apply_at(std::declval<F>(), std::declval<Base>(), 0))>::type;

template <class Base, class F>
struct Transformed : SequenceTypes<Applied<Base, F>> {
  Base base;
  F f;

  KOKKOS_FUNCTION Index size() const { return base.size(); }
  KOKKOS_FORCEINLINE_FUNCTION Applied<Base, F> operator[](Index i) const {
    return apply_at(f, base, i);
  }
  template <class Visit>
  void for_each_view(Visit const& visit) const {
    base.for_each_view(visit);
  }
};

template <class Base, class Map>
struct Permuted : SequenceTypes<typename Base::reference, typename Base::value_type> {
  Base base;
  Map map;

  KOKKOS_FUNCTION Index size() const { return map.size(); }
  KOKKOS_FORCEINLINE_FUNCTION typename Base::reference operator[](Index i) const {
    return base[static_cast<Index>(map[i])];
  }
  template <class F>
  void for_each_view(F const& f) const {
    base.for_each_view(f);
    map.for_each_view(f);
  }
};

}  // namespace detail

/// first, first + 1, ... as long as the other arguments need.
template <class T>
detail::Counting<T> counting(T first) {
  return {{{}, detail::unbounded}, first};
}

/// The integers [begin, end).
template <std::integral Begin, std::integral End>
auto counting(Begin begin, End end) {
  using T = std::conditional_t<std::is_same_v<Begin, End>, Begin, Index>;
  Index const count =
      std::cmp_less(begin, end) ? static_cast<Index>(end) - static_cast<Index>(begin) : 0;
  return detail::Counting<T>{{{}, count}, static_cast<T>(begin)};
}

/// `value`, `count` times or as long as the other arguments need.
template <class T>
detail::Constant<T> constant(T const& value, Index count = detail::unbounded) {
  if (count < 0) detail::fail("korral::constant", "the count is ", count, ", which is negative");
  return {{{}, count}, value};
}

/// An output that keeps nothing.
inline constexpr detail::Constant<detail::Ignore> discard{{{}, detail::unbounded}, {}};

/// Tuples of the parts' elements. It can be written if they all can. Their lengths must agree.
template <class... Parts>
auto zip(Parts const&... parts) {
  if constexpr (detail::accepts<detail::IsSequence<Parts>...>) {
    Index const count = std::min({detail::as_sequence(parts).size()...});
    for (Index const size : {detail::as_sequence(parts).size()...}) {
      if (size != count && size != detail::unbounded) {
        detail::fail("korral::zip", "the lengths differ: ", count, " and ", size);
      }
    }
    return detail::Zip<detail::SequenceOf<Parts>...>{{}, {detail::as_sequence(parts)...}, count};
  } else {
    return detail::Rejected{};
  }
}

/// f(input[i]). `f` may be called more than once for an element.
template <class Input, class F>
auto transformed(Input const& input, F const& f) {
  if constexpr (detail::accepts<detail::IsSequence<Input>, detail::MapsElements<F, Input>>) {
    return detail::Transformed<detail::SequenceOf<Input>, F>{{}, detail::as_sequence(input), f};
  } else {
    return detail::Rejected{};
  }
}

/// source[map[i]]. It can be written if `source` can. The map's entries must lie within `source`.
template <class Source, class Map>
auto permuted(Source const& source, Map const& map) {
  if constexpr (detail::accepts<detail::IsSequence<Source>, detail::IsSequence<Map>,
                                detail::HoldsIntegers<Map>>) {
    return detail::Permuted<detail::SequenceOf<Source>, detail::SequenceOf<Map>>{
        {}, detail::as_sequence(source), detail::as_sequence(map)};
  } else {
    return detail::Rejected{};
  }
}

/// The elements [begin, end). A slice of a View is a subview, and of a zip a zip of slices.
template <class Input>
auto slice(Input const& input, Index begin, Index end) {
  if constexpr (detail::accepts<detail::IsSequence<Input>>) {
    auto const sequence = detail::as_sequence(input);
    if (begin < 0 || end < begin || end > sequence.size()) {
      detail::fail("korral::slice", "[", begin, ", ", end, ") is not within ", sequence.size(),
                   " items");
    }
    if constexpr (Kokkos::is_view_v<Input>) {
      return Kokkos::subview(input, Kokkos::pair<Index, Index>(begin, end));
    } else if constexpr (requires { sequence.view; }) {
      return slice(sequence.view, begin, end);
    } else if constexpr (requires { sequence.parts; }) {
      return sequence.with_parts(
          [&](auto const&... part) { return zip(korral::slice(part, begin, end)...); });
    } else {
      return permuted(sequence, counting(begin, end));
    }
  } else {
    return detail::Rejected{};
  }
}

}  // namespace korral
