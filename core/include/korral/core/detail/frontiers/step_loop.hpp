// Runs steps that each depend on the one before, such as the levels of a BFS, with their state in
// device memory. On a GPU the host launches steps in batches and doesn't wait for each; any past
// the end do nothing. On a CPU, consecutive small steps run on one thread.
//
// Every thread calls step(worker, now, next), with a worker from worker.hpp. `next` starts as
// State{}. The threads add counts to it with atomics, and the one with worker.is_leader() writes
// the rest.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include <korral/core/detail/frontiers/worker.hpp>

namespace korral::detail {

/// Three states rotate: a step reads one, accumulates into the next, and clears the third.
template <class Id, class State, class Exec>
class StepLoop {
 public:
  StepLoop(Exec const& exec, Scratch<Exec>& scratch)
      : states_(scratch.template take<State>(exec, 3)) {}

  /// The state before the first step, in the memory of `exec`, for other kernels to fill in.
  State* first() const { return states_; }

  void reset(std::string const& label, Exec const& exec, State const& state) const {
    backend::for_each_index(label, exec, 1, Reset{states_, state});
  }

  /// Takes steps from the first state until step.stops_at(state), and returns that state.
  /// step.work(state) is roughly a step's items, and `batch` a guess at the number of steps.
  /// Fences `exec`.
  template <class Step>
  State run(std::string const& label, Exec const& exec, Step const& step, Index batch = 4) const {
    Turn<Step> turn{states_, 0, step};
    if constexpr (backend::uses_teams<Exec>) {
      constexpr Index longest_batch = 128;
      for (;; batch = std::min(2 * batch, longest_batch)) {
        for (Index k = 0; k < batch; ++k, turn.pass()) run_workers<Id>(label, exec, 0, turn);
        State const state = read_back(label, exec, &turn.now());
        if (step.stops_at(state)) return state;
      }
    } else {
      return run_on_threads(label, exec, turn);
    }
  }

  /// Takes one step from `now`, even if it would stop there, and leaves the next state in first().
  /// It is for a caller that has work of its own between steps.
  template <class Step>
  void take_one(std::string const& label, Exec const& exec, Step const& step,
                State const& now) const {
    reset(label, exec, {});
    run_workers<Id>(label, exec, step.work(now), OneStep<Step>{step, now, states_});
  }

  template <class Step>
  struct OneStep {
    Step step;
    State now;
    State* next;

    template <class Worker>
    KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker) const {
      step(worker, now, *next);
    }
  };

  struct Reset {
    State* states;
    State state;

    KOKKOS_FUNCTION void operator()(Index /*only*/) const {
      states[0] = state;
      states[1] = State{};
    }
  };

  template <class Step>
  struct Turn {
    State* states;
    int turn;
    Step step;

    KOKKOS_FUNCTION State const& now() const { return states[turn]; }
    void pass() { turn = (turn + 1) % 3; }

    template <class Worker>
    KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker) const {
      State const state = now();
      State& next = states[(turn + 1) % 3];
      if (worker.is_leader()) states[(turn + 2) % 3] = State{};
      if (!step.stops_at(state)) {
        step(worker, state, next);
      } else if (worker.is_leader()) {
        next = state;
      }
    }
  };

 private:
  template <class Step>
  static State run_on_threads(std::string const& label, Exec const& exec, Turn<Step> turn) {
    auto const goes_on = [&] { return !turn.step.stops_at(turn.now()); };
    auto const chunks = [&] { return cpu_chunk_count(exec, turn.step.work(turn.now())); };
    // Chunks append to the next frontier in the order in which they finish. If each takes the same
    // place in the next step, it finds its data in its own cache.
    std::vector<Index> places;
    for (exec.fence(label); goes_on(); exec.fence(label)) {
      Index const count = chunks();
      if (count == 1) {
        for_each_chunk_and_wait(label, exec, 1, [&](Index) {
          for (; goes_on() && chunks() == 1; turn.pass()) turn(CpuWorker<Id>(0, 1));
        });
        continue;
      }
      if (std::ssize(places) != count) {
        places.resize(count);
        std::iota(places.begin(), places.end(), 0);
      }
      Index finished = 0;
      for_each_chunk_and_wait(label, exec, count, [&](Index chunk) {
        turn(CpuWorker<Id>(places[chunk], count));
        places[chunk] = Kokkos::atomic_fetch_add(&finished, 1);
      });
      turn.pass();
    }
    return turn.now();
  }

  State* states_;
};

}  // namespace korral::detail
