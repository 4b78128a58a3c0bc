// Watches a call through Kokkos Tools: its labels, instances, fences and allocations.
#pragma once

#include <functional>

#include "support/device.hpp"

namespace korral::test {

using Work = std::function<void(Exec const&, Workspace<Exec>&)>;
enum class Fences : bool { never, own_instance };

/// Calls `work` twice on an instance of its own, watching through Kokkos Tools. It passes if `work`
/// launches kernels, all on that instance and under `korral::` labels, and the second call
/// allocates nothing and fences nothing else.
testing::AssertionResult behaves(Fences allowed, Work const& work);

inline testing::AssertionResult behaves(Work const& work) {
  return behaves(Fences::own_instance, work);
}

/// How many kernels `work` launches.
int count_kernels(std::function<void()> const& work);
/// How many times `work` waits.
int count_fences(std::function<void()> const& work);
/// The bytes of the largest View that `work` allocates.
std::uint64_t largest_allocation(std::function<void()> const& work);

}  // namespace korral::test
