// The top-down step of a graph traversal: follows the arcs out of a frontier with an even load on
// all threads, and appends the vertices that it reaches to the next frontier.
//
// A step's body runs on every thread, and gets a worker: a GpuWorker or a CpuWorker. All threads
// must make the same calls of these, which divide the work among them:
//   worker.for_each(count, body)                  calls body(i)
//   worker.filter(count, route, queues)           route(i, vertex) says which queue `vertex` joins
//   worker.expand(list, count, visitor, queues)   gives each arc out of `list` to the visitor
//
// A visitor may have more:
//   visit_urgently(v, arc, found)  test and visit in one, for a GPU step so small that only latency
//   counts most_hops                      how often in a row a worker may itself expand the few
//   that it finds count_hops(hops, vertices)     called by each worker that did so
// With hops it must either take vertices in any order, and then have
//   admits(vertex)                 whether one that is left over joins the frontier
// or allow them only where worker.sees_whole_levels(), and have
//   next_level()                   called before each hop
//
// docs/architecture.md shows a whole step.
#pragma once

#include <string>
#include <type_traits>

#include <korral/core/detail/frontiers/worker_cpu.hpp>
#include <korral/core/detail/frontiers/worker_gpu.hpp>

namespace korral::detail {

/// With fewer items than this, a step takes hardly longer than with none.
template <class Exec>
Index min_items_per_step(Exec const& exec) {
  return backend::Traits<Exec>::is_gpu ? exec.concurrency() / 4 : 1024 * Index{exec.concurrency()};
}

/// Calls body(worker) on as many threads as about `items` items of work deserve.
template <class Id, class Exec, class Body>
void run_workers(std::string const& label, Exec const& exec, Index items, Body const& body) {
  if constexpr (backend::uses_teams<Exec>) {
    using Kernel = WorkerKernelGpu<Id, Exec, Body>;
    Index const teams = backend::resident_teams(exec);
    backend::for_each_team<typename Kernel::Worker::Shared>(label, exec, teams,
                                                            Kernel{body, static_cast<int>(teams)});
  } else {
    Index const chunks = cpu_chunk_count(exec, items);
    for_each_chunk_and_wait(label, exec, chunks,
                            [&](Index chunk) { body(CpuWorker<Id>(chunk, chunks)); });
  }
}

template <class Choose, class Out>
struct FilterSegments {
  Index count;
  Choose keep;
  Out out;

  template <class Worker>
  KOKKOS_FUNCTION void operator()(Worker const& worker) const {
    worker.filter(
        count,
        [choose = keep](Index i, auto& found) {
          found = static_cast<std::remove_reference_t<decltype(found)>>(i);
          return enqueue_if(choose(found));
        },
        out);
  }
};

/// Adds to `list` each segment s in [0, count) with keep(s).
template <class Exec, class Id, class Offset, class Keep>
void list_segments(std::string const& label, Exec const& exec, Index count, Keep const& keep,
                   WorkList<Id, Offset> const& list) {
  run_workers<Id>(label, exec, count,
                  FilterSegments<Keep, Queues<Id, Offset>>{count, keep, {list}});
}

}  // namespace korral::detail
