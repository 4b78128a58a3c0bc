// The bottom-up BFS step: tests each unvisited vertex, and marks those reached.
#pragma once

#include <string>

#include <korral/core/detail/frontiers/bottom_up_cpu.hpp>
#include <korral/core/detail/frontiers/bottom_up_gpu.hpp>

namespace korral::detail {

/// Copies the visited set `before` to `after`, and adds each other vertex that test(v) finds
/// reached or isolated. It counts the reached ones in `added`. A CPU calls test.prefetch(v) shortly
/// before.
template <class Exec, class Test>
void bottom_up_step(std::string const& label, Exec const& exec, Index words, Bitmap before,
                    Bitmap after, Test const& test, Index* added) {
  if constexpr (backend::uses_teams<Exec>) {
    bottom_up_gpu(label, exec, words, before, after, test, added);
  } else {
    bottom_up_cpu(label, exec, words, before, after, test, added);
  }
}

}  // namespace korral::detail
