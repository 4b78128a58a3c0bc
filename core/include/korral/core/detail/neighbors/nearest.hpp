// Finds each query's k nearest points in the tree, a batch of queries at a time.
#pragma once

#include <korral/core/detail/neighbors/nearest_cpu.hpp>
#include <korral/core/detail/neighbors/nearest_gpu.hpp>
#include <korral/core/detail/neighbors/search.hpp>

namespace korral::detail {

/// How many queries a table should have rows for: enough to fill a GPU, and few enough to stay in
/// a CPU's caches.
template <class Exec>
int nearest_batch_size(Exec const& exec, int k) {
  Index const entries =
      backend::Traits<Exec>::is_gpu ? Index{1} << 26 : Index{exec.concurrency()} << 16;
  return static_cast<int>(ceil_div(entries, Index{fanout} * std::max(k, 16))) * fanout;
}

/// Fills the rows of the problem's queries. Doesn't fence.
template <class Exec, class T>
void find_nearest(std::string const& label, Exec const& exec, SearchProblem<T, Exec> problem,
                  NearestTable<T, Exec> const& table) {
  problem.cells = {};
  if constexpr (!backend::uses_teams<Exec>) {
    search_neighbors(label, exec, problem,
                     NearestInBuffer<T, Exec>{table, problem.metric, problem.points});
  } else if (table.k <= 16) {
    search_neighbors(label, exec, problem, NearestInRegisters<T, Exec, 16>{table});
  } else if (table.k <= 32) {
    search_neighbors(label, exec, problem, NearestInRegisters<T, Exec, 32>{table});
  } else {
    search_neighbors(label, exec, problem, NearestInHeap<T, Exec>{table});
  }
}

}  // namespace korral::detail
