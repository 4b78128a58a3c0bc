// The GPU schedule of find_nearest. A lane keeps a few candidates sorted in its registers, or many
// in a heap in its row of the table.
#pragma once

#include <korral/core/detail/neighbors/nearest_common.hpp>

namespace korral::detail {

/// The k candidates are the last of `Capacity`, so that no register is picked by a variable.
template <class T, class Exec, int Capacity>
struct NearestInRegisters {
  static constexpr bool seeks_nearest = true;
  static constexpr bool visits_are_costly = true;
  using State = Kokkos::Array<Candidate<T>, Capacity>;

  NearestTable<T, Exec> table;

  KOKKOS_FORCEINLINE_FUNCTION void start(State& sorted, Query<T> const& /*query*/) const {
    KORRAL_UNROLL(Capacity)
    for (int s = 0; s < Capacity; ++s)
      sorted[s] = s < Capacity - table.k ? Candidate<T>{0, 0} : Candidate<T>::none();
  }

  KOKKOS_FORCEINLINE_FUNCTION T reach(State const& sorted) const {
    return sorted[Capacity - 1].distance_squared;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool enters(State const& sorted, Query<T> const& /*query*/,
                                          NodePlace /*place*/, TreeNode<T> const& node,
                                          T gap) const {
    return may_improve_on(sorted[Capacity - 1], node, gap);
  }

  KOKKOS_FORCEINLINE_FUNCTION void visit(State& sorted, Query<T> const& /*query*/,
                                         Neighbor<T> const& neighbor) const {
    Candidate<T> const found{neighbor.index, neighbor.distance_squared};
    if (!(found < sorted[Capacity - 1])) return;
    bool is_free = true;
    KORRAL_UNROLL(Capacity)
    for (int s = Capacity - 1; s > 0; --s) {
      bool const moves_up = found < sorted[s - 1];
      if (is_free) sorted[s] = found;
      if (moves_up) sorted[s] = sorted[s - 1];
      is_free = moves_up;
    }
    if (is_free) sorted[0] = found;
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(State const& sorted, Query<T> const& query) const {
    auto const row = table.row(query.slot);
    KORRAL_UNROLL(Capacity)
    for (int s = 0; s < Capacity; ++s) {
      if (s >= Capacity - table.k) row[s - (Capacity - table.k)] = sorted[s];
    }
  }
};

/// The farthest candidate is at the heap's top.
template <class T, class Exec>
struct NearestInHeap {
  static constexpr bool seeks_nearest = true;
  static constexpr bool visits_are_costly = true;
  using Row = typename NearestTable<T, Exec>::Row;
  struct State {
    Row heap;
    Candidate<T> top;
  };

  NearestTable<T, Exec> table;

  KOKKOS_FUNCTION void start(State& state, Query<T> const& query) const {
    state = {table.row(query.slot), Candidate<T>::none()};
    for (int s = 0; s < table.k; ++s) state.heap[s] = state.top;
  }

  KOKKOS_FUNCTION T reach(State const& state) const { return state.top.distance_squared; }

  KOKKOS_FUNCTION bool enters(State const& state, Query<T> const& /*query*/, NodePlace /*place*/,
                              TreeNode<T> const& node, T gap) const {
    return may_improve_on(state.top, node, gap);
  }

  KOKKOS_FUNCTION void visit(State& state, Query<T> const& /*query*/,
                             Neighbor<T> const& neighbor) const {
    Candidate<T> const found{neighbor.index, neighbor.distance_squared};
    if (!(found < state.top)) return;
    replace_top(state.heap, table.k, found);
    state.top = state.heap[0];
  }

  KOKKOS_FUNCTION void finish(State const& state, Query<T> const& /*query*/) const {
    for (int size = table.k - 1; size > 0; --size) {
      Candidate<T> const last = state.heap[size];
      state.heap[size] = state.heap[0];
      replace_top(state.heap, size, last);
    }
  }

  KOKKOS_FUNCTION static void replace_top(Row const& heap, int size, Candidate<T> const& value) {
    int hole = 0;
    for (int child = 1; child < size; child = 2 * hole + 1) {
      Candidate<T> const left = heap[child];
      Candidate<T> const right = heap[Kokkos::min(child + 1, size - 1)];
      Candidate<T> const farther = left < right ? right : left;
      if (!(value < farther)) break;
      heap[hole] = farther;
      hole = left < right ? child + 1 : child;
    }
    heap[hole] = value;
  }
};

}  // namespace korral::detail
