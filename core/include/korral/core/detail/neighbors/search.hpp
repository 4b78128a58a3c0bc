// Runs a search for each query among the points near it, through a cell list or a tree.
#pragma once

#include <korral/core/detail/neighbors/search_cpu.hpp>
#include <korral/core/detail/neighbors/search_gpu.hpp>

namespace korral::detail {

template <bool Periodic, class Exec, class Problem, class Search>
void search_neighbors_gpu(std::string const& label, Exec const& exec, Problem const& problem,
                          Search const& search) {
  Index const queries = problem.end - problem.begin;
  SearchGpu<Periodic, Problem, Search> const kernel{problem, search};
  if constexpr (!SeeksNearest<Search>) {
    if (problem.cells.starts != nullptr)
      return backend::for_each_index(label, exec, queries, kernel);
  }
  if constexpr (backend::Traits<Exec>::is_gpu) {
    backend::for_each_warp<fanout>(label, exec, ceil_div(queries, problem.group_size), kernel);
  } else {
    search_neighbors_cpu(label, exec, problem, search);  // CPU teams have no warps.
  }
}

/// search_common.hpp says what a search is. A query meets its neighbours in an order that depends
/// on the points alone. Doesn't fence.
template <class Exec, class T, class Search>
void search_neighbors(std::string const& label, Exec const& exec,
                      SearchProblem<T, Exec> const& problem, Search const& search) {
  if constexpr (!backend::uses_teams<Exec>) {
    search_neighbors_cpu(label, exec, problem, search);
  } else if (problem.metric.is_periodic) {
    search_neighbors_gpu<true>(label, exec, problem, search);
  } else {
    search_neighbors_gpu<false>(label, exec, problem, search);
  }
}

}  // namespace korral::detail
