// Adds up weights by key within groups of CSR rows, such as a vertex's arcs by their ends' labels.
#pragma once

#include <korral/core/detail/tallies/tally_cpu.hpp>
#include <korral/core/detail/tallies/tally_gpu.hpp>

namespace korral::detail {

/// For each group, adds up vote(group, row, item) by key over its rows' items, reduces score(group,
/// key, total) over its keys, and calls store(group, result). The keys come in no fixed order, so
/// `op` must be commutative. `vote` may be called more than once for an item, and so may `score`
/// for a key, unless it is a VisitTally. vote.prefetch(item) is called shortly before an item is
/// needed.
template <class Exec, class Problem>
void tally_groups(std::string const& label, Exec const& exec, Problem const& problem,
                  Scratch<Exec> scratch) {
  if (problem.groups.size() == 0) return;
  if constexpr (backend::uses_teams<Exec>) {
    tally_gpu(label, exec, problem, scratch);
  } else {
    tally_cpu(label, exec, problem);
  }
}

}  // namespace korral::detail
