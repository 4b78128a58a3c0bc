// Iterators over sequences, for the vendor's library. A plain array becomes a pointer.
#pragma once

#include <iterator>
#include <type_traits>

#include <korral/core/detail/sequences/sequence.hpp>

namespace korral::detail {

/// Reads a sequence as `T`s, or with `Writes`, writes those that it has room for.
template <class Sequence, class T, bool Writes>
struct SequenceIterator {
  struct Slot {
    Sequence const& sequence;
    Index i;

    template <class Value>
    KOKKOS_FORCEINLINE_FUNCTION void operator=(Value const& value) const {
      write_if_in_range(sequence, i, static_cast<T>(value));
    }
  };

  using value_type = T;
  using reference = std::conditional_t<Writes, Slot, T>;
  using pointer = void;
  using difference_type = Index;
  using iterator_category = std::random_access_iterator_tag;

  Sequence sequence;
  Index at = 0;

  KOKKOS_FORCEINLINE_FUNCTION reference operator[](Index i) const {
    if constexpr (Writes) {
      return {sequence, at + i};
    } else {
      return static_cast<T>(value_at(sequence, at + i));
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION reference operator*() const { return (*this)[0]; }
  KOKKOS_FORCEINLINE_FUNCTION SequenceIterator operator+(Index i) const {
    return {sequence, at + i};
  }
};

/// Reads and writes a sequence in place.
template <class Sequence>
struct InPlaceIterator {
  using value_type = typename Sequence::value_type;

  struct reference {
    typename Sequence::reference element;

    // NOLINTNEXTLINE(google-explicit-constructor): it stands for the element
    KOKKOS_FORCEINLINE_FUNCTION operator value_type() const { return element; }
    KOKKOS_FORCEINLINE_FUNCTION void operator=(value_type const& value) const {
      assign(element, value);
    }
  };

  using pointer = void;
  using difference_type = Index;
  using iterator_category = std::random_access_iterator_tag;

  Sequence sequence;
  Index at = 0;

  KOKKOS_FORCEINLINE_FUNCTION reference operator[](Index i) const { return {sequence[at + i]}; }
  KOKKOS_FORCEINLINE_FUNCTION reference operator*() const { return (*this)[0]; }
  KOKKOS_FORCEINLINE_FUNCTION InPlaceIterator operator+(Index i) const {
    return {sequence, at + i};
  }
};

template <class Sequence>
auto in_place(Sequence const& sequence) {
  if constexpr (is_contiguous<Sequence>) {
    return sequence.view.data();
  } else {
    return InPlaceIterator<Sequence>{sequence};
  }
}

template <class T, class Sequence>
auto reader(Sequence const& sequence) {
  if constexpr (is_contiguous<Sequence> && std::is_same_v<typename Sequence::value_type, T>) {
    return static_cast<T const*>(sequence.view.data());
  } else {
    return SequenceIterator<Sequence, T, false>{sequence};
  }
}

template <class T, class Sequence>
SequenceIterator<Sequence, T, true> writer(Sequence const& sequence) {
  return {sequence};
}

/// For a sequence that has room for all that will be written.
template <class T, class Sequence>
auto unchecked_writer(Sequence const& sequence) {
  if constexpr (is_contiguous<Sequence> && std::is_same_v<typename Sequence::value_type, T>) {
    return sequence.view.data();
  } else {
    return writer<T>(sequence);
  }
}

}  // namespace korral::detail
