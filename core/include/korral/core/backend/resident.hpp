// Launches teams that are all on the device at once, so that they can wait for each other. Kokkos
// has no such launch, so only CUDA gets more than one team.
#pragma once

#include <string>

#include <korral/core/backend/team.hpp>

#if defined(KORRAL_IMPL_CUDA)
#include <cooperative_groups.h>
#endif

namespace korral::backend {

/// Waits for every thread of a `run_resident` launch, and shows each what the others have written.
template <class Exec>
KOKKOS_FORCEINLINE_FUNCTION void grid_barrier([[maybe_unused]] Team<Exec> const& team) {
#if defined(KORRAL_IMPL_CUDA_DEVICE)
  cooperative_groups::this_grid().sync();
#else
  team.barrier();
#endif
}

/// How many teams `run_resident` launches.
template <class Exec>
int grid_teams(Exec const& /*exec*/) {
  return 1;
}

/// Calls body(team, shared) as for_each_team does, on `grid_teams` teams.
template <class Shared, class Exec, class Body>
void run_resident(std::string const& label, Exec const& exec, Body const& body) {
  for_each_team<Shared>(label, exec, 1, body);
}

#if defined(KORRAL_IMPL_CUDA)
/// One for each multiprocessor: more would make the barrier slower.
inline int grid_teams(Kokkos::Cuda const& exec) {
  return exec.cuda_device_prop().multiProcessorCount;
}

template <class Shared, class Body>
__global__ __launch_bounds__(Traits<Kokkos::Cuda>::team_size) void resident_kernel(
    Body const body) {
  __shared__ alignas(Shared) unsigned char bytes[sizeof(Shared)];
  body(Team<Kokkos::Cuda>(static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x)),
       *reinterpret_cast<Shared*>(bytes));
}

template <class Shared, class Body>
void run_resident(std::string const& label, Kokkos::Cuda const& exec, Body body) {
  std::uint64_t kernel = 0;
  Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &kernel);
  void* arguments[] = {&body};
  cudaError_t status = cudaSetDevice(exec.cuda_device());
  if (status == cudaSuccess) {
    status = cudaLaunchCooperativeKernel(
        reinterpret_cast<void const*>(&resident_kernel<Shared, Body>), grid_teams(exec),
        Traits<Kokkos::Cuda>::team_size, arguments, 0, exec.cuda_stream());
  }
  Kokkos::Tools::endParallelFor(kernel);
  if (status != cudaSuccess) detail::fail(label, "the launch failed: ", cudaGetErrorString(status));
}
#endif

}  // namespace korral::backend
