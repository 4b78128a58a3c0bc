// The GPU schedule of a step loop. One launch takes all the steps that are small enough: on a
// single team, with the state in shared memory, or on a resident grid, with a barrier after each. A
// large step gets a launch of its own. The host queues those in batches, and any past the end do
// nothing.
#pragma once

#include <string>

#include <korral/core/backend/resident.hpp>
#include <korral/core/detail/frontiers/step_loop_common.hpp>

namespace korral::detail {

/// The most work that a step may have to be taken without a launch.
template <class Exec>
Index most_resident_work(Exec const& exec) {
  Index const teams = backend::grid_teams(exec);
  return (teams > 1 ? 12 * teams : 8) * backend::Traits<Exec>::team_size;
}

template <class Id, class Exec, class State, class Step>
struct ResidentSteps {
  using Team = backend::Team<Exec>;
  using Worker = GpuWorker<Exec, Id>;

  struct Shared {
    typename Worker::Shared worker;
    State states[3];
  };

  StateRing<State> start;
  Step step;
  int teams;
  Index most_work;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    bool const is_leader = team.index() == 0 && team.rank() == 0;
    int heavy_steps = 0;  // A few cost less than a wait for the host, and many more than launches.
    for (StateRing<State> ring = start;; backend::grid_barrier(team)) {
      State const state = ring.now();
      heavy_steps += teams > 1 && 4 * step.work(state) > most_work ? 1 : 0;
      if (step.stops_at(state) || step.work(state) > most_work || heavy_steps > 8) {
        if (ring.turn == start.turn) return;
        backend::grid_barrier(team);
        if (is_leader) start.set(state);
        return;
      }
      if constexpr (backend::Traits<Exec>::has_grid_barrier) {
        if (!suits_one_team(state)) {
          ring.take(step, Worker(team, shared.worker, teams), state);
          ring.pass();
          continue;
        }
      }
      ring.pass();
      if (team.index() == 0) take_alone(team, shared, state, ring);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool suits_one_team(State const& state) const {
    return step.work(state) <= (teams > 1 ? 2 * Team::size : most_work);
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_alone(Team const& team, Shared& shared, State state,
                                              StateRing<State> const& result) const {
    StateRing<State> ring{shared.states};
    if (team.rank() == 0) ring.next() = State{};
    team.barrier();
    do {
      ring.take(step, Worker(team, shared.worker, 1), state);
      ring.pass();
      team.barrier();
      state = ring.now();
    } while (!step.stops_at(state) && suits_one_team(state));
    if (team.rank() == 0) result.set(state);
  }
};

template <class State, class Step>
struct LaunchedStep {
  StateRing<State> ring;
  Step step;

  template <class Worker>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Worker const& worker) const {
    State const state = ring.now();
    if (!step.stops_at(state)) return ring.take(step, worker, state);
    if (!worker.is_leader()) return;
    ring.next() = state;
    ring.after_next() = State{};
  }
};

template <class Id, class Exec, class State, class Step>
State run_steps_gpu(std::string const& label, Exec const& exec, StateRing<State> ring,
                    Step const& step, Index first_work) {
  using Resident = ResidentSteps<Id, Exec, State, Step>;
  constexpr Index longest_batch = 128;
  Index const most_work = most_resident_work(exec);
  for (Index batch = first_work > most_work ? 1 : 0;;
       batch = std::min(2 * batch + 2, longest_batch)) {
    for (Index k = 0; k < batch; ++k, ring.pass())
      run_workers<Id>(label, exec, 0, LaunchedStep<State, Step>{ring, step});
    backend::run_resident<typename Resident::Shared>(
        label, exec, Resident{ring, step, backend::grid_teams(exec), most_work});
    State const state = read_back(label, exec, &ring.now());
    if (step.stops_at(state)) return state;
  }
}

}  // namespace korral::detail
