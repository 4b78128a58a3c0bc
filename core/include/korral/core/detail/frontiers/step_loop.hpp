// Runs steps that each depend on the one before, such as the levels of a BFS, with their state in
// device memory. Consecutive small steps share one launch.
//
// Every thread calls step(worker, now, next), with a worker from worker.hpp. `next` starts as
// State{}. The threads add counts to it with atomics, and the one with worker.is_leader() writes
// the rest.
#pragma once

#include <string>

#include <korral/core/detail/frontiers/step_loop_cpu.hpp>
#include <korral/core/detail/frontiers/step_loop_gpu.hpp>

namespace korral::detail {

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
  /// step.work(state) is roughly a step's items, and `first_work` that of the first, if the host
  /// knows it. Fences `exec`.
  template <class Step>
  State run(std::string const& label, Exec const& exec, Step const& step,
            [[maybe_unused]] Index first_work = 0) const {
    if constexpr (backend::uses_teams<Exec>) {
      return run_steps_gpu<Id>(label, exec, StateRing<State>{states_}, step, first_work);
    } else {
      return run_steps_cpu<Id>(label, exec, StateRing<State>{states_}, step);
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

    KOKKOS_FUNCTION void operator()(Index /*only*/) const { StateRing<State>{states}.set(state); }
  };

 private:
  State* states_;
};

}  // namespace korral::detail
