// The standard bad_alloc doesn't say how much was asked for. This program's does.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>

// Where nvcc_wrapper is the compiler, it would make this the device's operator new too.
#if !defined(__CUDA_ARCH__)

namespace {

class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::size_t bytes) {
    std::snprintf(message_.data(), message_.size(),
                  "there isn't enough host memory for %zu more bytes", bytes);
  }

  char const* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 80> message_{};
};

}  // namespace

void* operator new(std::size_t bytes) {
  if (void* const memory = std::malloc(bytes == 0 ? 1 : bytes)) return memory;
  throw OutOfMemory(bytes);
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

#endif
