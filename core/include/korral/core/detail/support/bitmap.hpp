// A bitmap with atomic insertion, such as a search's set of visited vertices.
#pragma once

#include <korral/core/backend/memory.hpp>
#include <korral/core/index.hpp>

namespace korral::detail {

struct Bitmap {
  using Word = std::uint32_t;
  static constexpr int word_bits = 32;

  Word* words;

  KOKKOS_FUNCTION static Word bit(Index i) { return Word{1} << (i & (word_bits - 1)); }

  /// For a bitmap that no other thread is changing.
  KOKKOS_FORCEINLINE_FUNCTION bool contains(Index i) const { return (words[i >> 5] & bit(i)) != 0; }

  /// Adds i, and tells exactly one of the threads that try that it was the first.
  KOKKOS_FORCEINLINE_FUNCTION bool claim(Index i) const {
    return (Kokkos::atomic_fetch_or(words + (i >> 5), bit(i)) & bit(i)) == 0;
  }

  /// A cheap test before `claim`, for a bitmap that other threads are adding to.
  KOKKOS_FORCEINLINE_FUNCTION bool seems_absent(Index i) const {
    return (backend::load_cached(words + (i >> 5)) & bit(i)) == 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void remove(Index i) const {
    Kokkos::atomic_and(words + (i >> 5), ~bit(i));
  }

  /// Removes i and the indices that share its word, on the way to an empty bitmap.
  KOKKOS_FORCEINLINE_FUNCTION void clear_word(Index i) const {
    backend::store_relaxed(words + (i >> 5), Word{0});
  }
};

/// Calls visit(bit) for each set bit of `word`, from the lowest.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_bit(Bitmap::Word word, Visit const& visit) {
  for (; word != 0; word &= word - 1) visit(Kokkos::Experimental::countr_zero_builtin(word));
}

}  // namespace korral::detail
