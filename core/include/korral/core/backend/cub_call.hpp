// Calls a CUB routine with its temporary storage from a workspace, on the instance's stream.
#pragma once

#include <korral/core/error.hpp>
#include <korral/core/workspace.hpp>

#if defined(KORRAL_IMPL_CUDA)
#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace korral::backend {

/// Calls run(storage, bytes, stream) twice, as CUB wants: to size its storage, then to do the work.
/// Kokkos Tools see the work as a region.
template <class Run>
void call_cub(std::string const& label, Kokkos::Cuda const& exec,
              OptionalWorkspace<Kokkos::Cuda> scratch, Run const& run) {
  auto const check = [&](cudaError_t status) {
    if (status != cudaSuccess) detail::fail(label, "CUB failed: ", cudaGetErrorString(status));
  };
  Kokkos::Profiling::ScopedRegion const region(label);
  check(cudaSetDevice(exec.cuda_device()));
  std::size_t bytes = 0;
  check(run(nullptr, bytes, exec.cuda_stream()));
  void* const storage = scratch.take<unsigned char>(exec, static_cast<Index>(bytes) + 1);
  check(run(storage, bytes, exec.cuda_stream()));
}

}  // namespace korral::backend
#endif
