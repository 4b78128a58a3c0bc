// Copies of raw arrays within an execution space's memory, and between it and the host.
#pragma once

#include <vector>

#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class ToMemory, class FromMemory, class Exec>
void copy_bytes(Exec const& exec, void* to, void const* from, Index bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(exec, Kokkos::View<char*, ToMemory>(static_cast<char*>(to), bytes),
                    Kokkos::View<char const*, FromMemory>(static_cast<char const*>(from), bytes));
}

template <class Exec, class T>
void copy_values(Exec const& exec, T* to, T const* from, Index count) {
  using Memory = typename Exec::memory_space;
  copy_bytes<Memory, Memory>(exec, to, from, count * Index{sizeof(T)});
}

/// These two fence `exec`.
template <class Exec, class T>
std::vector<T> download(Exec const& exec, T const* values, Index count) {
  std::vector<T> copy(count);
  copy_bytes<Kokkos::HostSpace, typename Exec::memory_space>(exec, copy.data(), values,
                                                             count * Index{sizeof(T)});
  exec.fence("korral::core::download");
  return copy;
}

template <class Exec, class T>
T* upload(Exec const& exec, std::vector<T> const& values, Scratch<Exec>& scratch) {
  auto* const copy = scratch.template take<T>(exec, std::ssize(values));
  copy_bytes<typename Exec::memory_space, Kokkos::HostSpace>(exec, copy, values.data(),
                                                             std::ssize(values) * Index{sizeof(T)});
  exec.fence("korral::core::upload");
  return copy;
}

}  // namespace korral::detail
