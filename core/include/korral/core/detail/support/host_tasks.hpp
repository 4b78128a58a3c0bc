// Kokkos' host threads, for code that is compiled without Kokkos.
#pragma once

#include <functional>
#include <string>

#include <korral/core/index.hpp>

namespace korral::detail {

/// The threads of Kokkos' default host space, or one if Kokkos isn't running.
Index host_threads();

/// Calls task(i) for i in [0, count) on those threads, and waits. If any throw, the exception of
/// the lowest i is passed on.
void run_host_tasks(std::string const& label, Index count, std::function<void(Index)> const& task);

}  // namespace korral::detail
