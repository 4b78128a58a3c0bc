// Wraps Views and lazy sequences in one interface, which the primitives read and write. A sequence
// has size(), operator[], the types `reference` and `value_type`, and for_each_view(f).
#pragma once

#include <limits>

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/tuple.hpp>

namespace korral::detail {

/// The size of a sequence that fits any length.
inline constexpr Index unbounded = std::numeric_limits<Index>::max();

template <class T>
concept LazySequence = requires { typename T::is_korral_sequence; };

template <class T>
concept SequenceLike = LazySequence<T> || Kokkos::is_view_v<T>;

template <class View>
struct ViewSequence {
  using is_korral_sequence = void;
  using reference = typename View::value_type&;
  using value_type = typename View::non_const_value_type;
  static constexpr bool contiguous =
      !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>;

  View view;

  KOKKOS_FUNCTION Index size() const { return static_cast<Index>(view.extent(0)); }
  KOKKOS_FORCEINLINE_FUNCTION reference operator[](Index i) const { return view(i); }
  template <class F>
  void for_each_view(F const& f) const {
    f(view);
  }
};

template <class Sequence>
inline constexpr bool is_contiguous = false;
template <class View>
inline constexpr bool is_contiguous<ViewSequence<View>> = ViewSequence<View>::contiguous;

template <class T>
auto as_sequence(T const& input) {
  if constexpr (ViewOfRank<T, 1>) {
    return ViewSequence<T>{input};
  } else if constexpr (LazySequence<T>) {
    return input;
  } else {
    return Rejected{};
  }
}

template <class T>
using SequenceOf = decltype(as_sequence(std::declval<T>()));
template <class T>
using ValueOf = typename SequenceOf<T>::value_type;

template <class Sequence>
KOKKOS_FORCEINLINE_FUNCTION typename Sequence::value_type value_at(Sequence const& sequence,
                                                                   Index i) {
  return sequence[i];
}

/// A sequence that `exec` can reach.
template <class Exec, class T>
SequenceOf<T> reachable(T const& input) {
  auto sequence = as_sequence(input);
  sequence.for_each_view(
      []<class View>(View const&) { static_cast<void>(accepts<Reaches<Exec, View>>); });
  return sequence;
}

/// The input that says how many items there are.
template <class Exec, class T>
SequenceOf<T> leading_input(std::string_view function, T const& input) {
  auto sequence = reachable<Exec>(input);
  if (sequence.size() == unbounded) {
    fail(function, "the input has no end; give counting or constant one");
  }
  return sequence;
}

/// An input with an entry for each of `count` items.
template <class Exec, class T>
SequenceOf<T> matching_input(std::string_view function, std::string_view name, T const& input,
                             Index count) {
  auto sequence = reachable<Exec>(input);
  if (sequence.size() != unbounded) require_size(function, name, sequence.size(), count);
  return sequence;
}

/// An output with room for at least `count` items.
template <class Exec, class T>
SequenceOf<T> output(std::string_view function, T const& out, Index count = 0) {
  auto sequence = reachable<Exec>(out);
  if (sequence.size() < count) {
    fail(function, "the output has room for ", sequence.size(), " items, but needs ", count);
  }
  return sequence;
}

/// Catches the usual way of overlapping where that would race: passing one array as both.
template <class In, class Out>
void require_distinct(std::string_view function, In const& in, Out const& out) {
  in.for_each_view([&](auto const& read) {
    out.for_each_view([&](auto const& written) {
      if (read.size() != 0 && written.size() != 0 &&
          static_cast<void const*>(read.data()) == written.data()) {
        fail(function, "an output is also an input, and this can't work in place");
      }
    });
  });
}

/// Drops what falls past the end, which the count then shows.
template <class Out, class Value>
KOKKOS_FORCEINLINE_FUNCTION void write_if_in_range(Out const& out, Index i, Value const& value) {
  if (i < out.size()) assign(out[i], value);
}

template <class Sequence, class T = typename Sequence::value_type>
struct ReadAs {
  Sequence sequence;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(Index i) const {
    return static_cast<T>(
        value_at(sequence, i));  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
};

}  // namespace korral::detail
