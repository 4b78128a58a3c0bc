// Asks each backend for the model of its processor.
#pragma once

#include <fstream>
#include <string>

#include <korral/core/backend/traits.hpp>

namespace korral::backend {

template <class Exec>
std::string device_name([[maybe_unused]] Exec const& exec) {
#if defined(KOKKOS_ENABLE_CUDA)
  if constexpr (std::is_same_v<Exec, Kokkos::Cuda>) return exec.cuda_device_prop().name;
#elif defined(KOKKOS_ENABLE_HIP)
  if constexpr (std::is_same_v<Exec, Kokkos::HIP>) return exec.hip_device_prop().name;
#endif
  if constexpr (!Traits<Exec>::is_gpu) {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);) {
      if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
    }
  }
  return "unknown";
}

}  // namespace korral::backend
