#pragma once

#include <functional>

#include "support/device.hpp"

namespace korral::test {

/// Calls `work` twice on an instance of its own, watching through Kokkos Tools. It passes if `work`
/// launches kernels, all on that instance and under `korral::` labels, and the second call
/// allocates nothing and fences nothing else.
testing::AssertionResult behaves(std::function<void(Exec const&, Workspace<Exec>&)> const& work);

/// How many kernels `work` launches.
int count_kernels(std::function<void()> const& work);

}  // namespace korral::test
