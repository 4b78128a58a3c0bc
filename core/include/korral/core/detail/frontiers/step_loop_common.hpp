// One turn of a step loop, which its two schedules share.
#pragma once

#include <korral/core/detail/frontiers/worker.hpp>

namespace korral::detail {

/// Three states rotate: a step reads one, accumulates into the next, and clears the third.
template <class State>
struct StateRing {
  State* states;
  int turn = 0;

  KOKKOS_FORCEINLINE_FUNCTION State& now() const { return states[turn]; }
  KOKKOS_FORCEINLINE_FUNCTION State& next() const { return states[turn == 2 ? 0 : turn + 1]; }
  KOKKOS_FORCEINLINE_FUNCTION State& after_next() const { return states[turn == 0 ? 2 : turn - 1]; }
  KOKKOS_FORCEINLINE_FUNCTION void pass() { turn = turn == 2 ? 0 : turn + 1; }

  /// Makes `state` the one to start from.
  KOKKOS_FORCEINLINE_FUNCTION void set(State const& state) const {
    now() = state;
    next() = State{};
  }

  /// `state` is a copy of now().
  template <class Step, class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void take(Step const& step, Worker const& worker,
                                        State const& state) const {
    if (worker.is_leader()) after_next() = State{};
    step(worker, state, next());
  }
};

}  // namespace korral::detail
