// An array for random access, on huge pages where Linux gives them.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include <sys/mman.h>

namespace korral::io::detail {

/// Its values aren't initialised. With small pages, most of a random access is spent finding its
/// page.
template <class T>
class HugeArray {
 public:
  HugeArray() = default;
  explicit HugeArray(std::size_t size) : size_(size) {
    constexpr std::size_t page = 1 << 21;
    std::size_t const alignment = size * sizeof(T) >= page ? page : alignof(std::max_align_t);
    std::size_t const bytes = (size * sizeof(T) / alignment + 1) * alignment;
    values_.reset(static_cast<T*>(std::aligned_alloc(alignment, bytes)));
    if (!values_) throw std::bad_alloc();
    if (alignment == page) madvise(values_.get(), bytes, MADV_HUGEPAGE);
  }

  std::size_t size() const { return size_; }
  T* data() const { return values_.get(); }
  T& operator[](std::size_t i) const { return data()[i]; }

 private:
  std::unique_ptr<T, void (*)(void*)> values_{nullptr, std::free};
  std::size_t size_ = 0;
};

}  // namespace korral::io::detail
