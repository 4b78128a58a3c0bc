// A traversal's frontier: a list of CSR rows (segments) whose arcs (items) are still to be
// followed. A long row is also listed as pieces when it is added, so that one launch can balance
// any frontier over the threads, without a prefix sum before it.
#pragma once

#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

/// An array that threads append to, in no fixed order.
template <class T>
struct Appender {
  T* values = nullptr;
  Index* size = nullptr;

  KOKKOS_FUNCTION T* reserve(Index count) const {
    return values + Kokkos::atomic_fetch_add(size, count);
  }
};

struct WorkCount {
  Index segments = 0;
  Index items = 0;
  Index pieces = 0;
};

template <class Id>
struct Piece {
  Id segment;
  std::uint32_t number;
};

/// Room for the pieces of two lists, in each of which a segment appears at most once.
template <class Id>
struct PieceStore {
  Index piece_items;
  Index capacity;
  Piece<Id>* pieces;

  /// A piece is many times as long as the mean segment, so there are far fewer than segments.
  template <class Exec>
  PieceStore(Exec const& exec, Index segments, Index items, Scratch<Exec>& scratch)
      : piece_items(std::clamp<Index>(16 * items / (segments + 1), 1 << 10, 1 << 20)),
        capacity(2 * items / piece_items),
        pieces(scratch.template take<Piece<Id>>(exec, 2 * capacity)) {}
};

template <class Id, class Offset>
struct WorkList {
  Offset const* offsets;
  Id* entries;
  WorkCount* count;
  Piece<Id>* pieces;
  Index piece_items;

  WorkList() = default;
  KOKKOS_FUNCTION WorkList(Offset const* segment_offsets, Id* buffer, WorkCount* counter,
                           PieceStore<Id> const& store, int side)
      : offsets(segment_offsets),
        entries(buffer),
        count(counter),
        pieces(store.pieces + side * store.capacity),
        piece_items(store.piece_items) {}

  KOKKOS_FORCEINLINE_FUNCTION Index begin(Id s) const { return static_cast<Index>(offsets[s]); }
  KOKKOS_FORCEINLINE_FUNCTION Index end(Id s) const { return static_cast<Index>(offsets[s + 1]); }

  KOKKOS_FORCEINLINE_FUNCTION Index begin(Piece<Id> const& piece) const {
    return begin(piece.segment) + piece.number * piece_items;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index end(Piece<Id> const& piece) const {
    return Kokkos::min(begin(piece) + piece_items, end(piece.segment));
  }

  /// Returns the length of a segment that is being added, and lists its pieces if it is long.
  KOKKOS_FORCEINLINE_FUNCTION Index split_if_long(Id s) const {
    Index const length = end(s) - begin(s);
    if (length > piece_items) {
      Index const parts = ceil_div(length, piece_items);
      Piece<Id>* const buffer = pieces + Kokkos::atomic_fetch_add(&count->pieces, parts);
      for (Index p = 0; p < parts; ++p) buffer[p] = {s, static_cast<std::uint32_t>(p)};
    }
    return length;
  }

  KOKKOS_FUNCTION Appender<Id> appender() const { return {entries, &count->segments}; }

  /// Adds one segment, from any kernel. Workers add many at a time, with far fewer atomics.
  KOKKOS_FUNCTION void push(Id s) const {
    Kokkos::atomic_add(&count->items, split_if_long(s));
    *appender().reserve(1) = s;
  }
};

/// Which queue a visit puts the vertex in that it found.
enum class Destination : std::uint8_t { none = 0, frontier = 1, deferred = 2 };

KOKKOS_INLINE_FUNCTION constexpr Destination enqueue_if(bool wanted) {
  return wanted ? Destination::frontier : Destination::none;
}

template <class Visitor>
concept TakesHops = requires(Visitor const& visitor) { visitor.most_hops; };
template <class Visitor>
concept TakesAnyOrder = requires { &Visitor::admits; };

template <class Id, class Offset>
struct Queues {
  WorkList<Id, Offset> list;
  Appender<Id> deferred = {};
};

}  // namespace korral::detail
