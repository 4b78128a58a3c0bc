// The CPU schedule of a step loop: a launch for each large step, and one thread for a run of small
// ones.
#pragma once

#include <numeric>
#include <string>
#include <vector>

#include <korral/core/detail/frontiers/step_loop_common.hpp>

namespace korral::detail {

template <class Id, class Exec, class State, class Step>
State run_steps_cpu(std::string const& label, Exec const& exec, StateRing<State> ring,
                    Step const& step) {
  auto const goes_on = [&] { return !step.stops_at(ring.now()); };
  auto const chunks = [&] { return cpu_chunk_count(exec, step.work(ring.now())); };
  // Chunks append to the next frontier in the order in which they finish. If each takes the same
  // place in the next step, it finds its data in its own cache.
  std::vector<Index> places;
  for (exec.fence(label); goes_on(); exec.fence(label)) {
    Index const count = chunks();
    if (count == 1) {
      for_each_chunk_and_wait(label, exec, 1, [&](Index) {
        for (; goes_on() && chunks() == 1; ring.pass())
          ring.take(step, CpuWorker<Id>(0, 1), State(ring.now()));
      });
      continue;
    }
    if (std::ssize(places) != count) {
      places.resize(count);
      std::iota(places.begin(), places.end(), 0);
    }
    Index finished = 0;
    for_each_chunk_and_wait(label, exec, count, [&](Index chunk) {
      ring.take(step, CpuWorker<Id>(places[chunk], count), State(ring.now()));
      places[chunk] = Kokkos::atomic_fetch_add(&finished, 1);
    });
    ring.pass();
  }
  return ring.now();
}

}  // namespace korral::detail
