// The CPU schedule of merges and set operations: each thread walks one part. A set operation first
// counts what the earlier parts keep.
#pragma once

#include <numeric>
#include <string>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/merges/merge_common.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

/// Returns the place after the last item that it keeps.
template <class Rule, bool Writes, class Problem>
Index walk_merge(Problem const problem, MergeCut<Index> at, MergeCut<Index> const end,
                 Index place) {
  while (at.first < end.first && at.second < end.second) {
    auto const x = problem.first(at.first);
    auto const y = problem.second(at.second);
    auto const step = merge_step<Rule>(at, end, x, y, problem.less);
    if (Writes && (!Rule::pairs_equal_keys || step.keeps)) {
      problem.emit(place, step.takes_first ? x : y, step.takes_first,
                   step.takes_first ? at.first : at.second);
    }
    place += step.keeps;
    at = {at.first + step.takes_first, at.second + step.takes_second};
  }
  for (; Rule::first_alone && at.first < end.first; ++at.first, ++place) {
    if (Writes) problem.emit(place, problem.first(at.first), true, at.first);
  }
  for (; Rule::second_alone && at.second < end.second; ++at.second, ++place) {
    if (Writes) problem.emit(place, problem.second(at.second), false, at.second);
  }
  return place;
}

template <class Rule, class Exec, class Problem, class Count>
void merge_cpu(std::string const& label, Exec const& exec, Problem const& problem, Count* count,
               Scratch<Exec> scratch) {
  Index const parts = backend::worker_count(exec, problem.size());
  auto const cut = [=](Index part) {
    return cut_merge<Rule::pairs_equal_keys>(problem.first, problem.second, problem.sizes,
                                             part_begin(problem.size(), parts, part), problem.less);
  };
  auto* const kept = scratch.template take<Index>(exec, exec.concurrency());
  if constexpr (Rule::pairs_equal_keys) {
    backend::for_each_chunk(label + "::count", exec, parts - 1, [=](Index part) {
      kept[part] = walk_merge<Rule, false>(problem, cut(part), cut(part + 1), 0);
    });
  }
  backend::for_each_chunk(label, exec, parts, [=](Index part) {
    Index const place = Rule::pairs_equal_keys ? std::accumulate(kept, kept + part, Index{0})
                                               : part_begin(problem.size(), parts, part);
    Index const end = walk_merge<Rule, true>(problem, cut(part), cut(part + 1), place);
    if (count != nullptr && part == parts - 1) *count = static_cast<Count>(end);
  });
}

}  // namespace korral::detail
