// Error checks and device memory for the CUDA peers.
#pragma once

#include <map>
#include <memory>
#include <stdexcept>

#include <thrust/execution_policy.h>

namespace korral::peers {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

template <class T>
std::shared_ptr<T> device_array(std::int64_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  return {data, cudaFree};
}

/// Keeps Thrust's scratch memory between calls, so that no timed call allocates.
class ReusedMemory {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    auto block = idle_.extract(bytes);
    auto const memory = block ? block.mapped() : device_array<char>(bytes);
    busy_[memory.get()] = {bytes, memory};
    return memory.get();
  }

  void deallocate(char* memory, std::size_t /*bytes*/) {
    idle_.insert(busy_.extract(memory).mapped());
  }

  /// Calls call(scratch, bytes) twice, as CUB wants: for the size of its scratch, and to do the
  /// work.
  template <class Call>
  void call_cub(Call const& call) {
    std::size_t bytes = 0;
    check(call(nullptr, bytes));
    char* const scratch = allocate(static_cast<std::ptrdiff_t>(bytes));
    check(call(scratch, bytes));
    deallocate(scratch, bytes);
  }

 private:
  std::multimap<std::ptrdiff_t, std::shared_ptr<char>> idle_;
  std::map<char*, std::pair<std::ptrdiff_t, std::shared_ptr<char>>> busy_;
};

}  // namespace korral::peers
