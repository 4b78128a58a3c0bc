// The peers of core's primitives. They work on arrays in the backend's memory, and may return
// before the device has finished.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

namespace korral::peers {

/// Sorts work in place on `out`, with `other` as the values. For reduce_by_key, `in` holds the
/// values and `keys` the keys, whose runs go to `other`. Counts and sums go to `count` and
/// `out[0]`.
template <class T>
struct Arrays {
  std::int64_t size;
  T const* in;
  std::int32_t const* keys;
  T* out;
  std::int32_t* other;
  std::int64_t* count;
};

/// What copy_if keeps: half of the benchmark's items.
inline constexpr int smallest_kept = 0;

/// One implementation of each job that a peer has, by the job's name.
using Jobs = std::map<std::string, std::function<void()>>;

/// CUB, and cudaMemcpy for transform.
template <class T>
Jobs cub_jobs(Arrays<T> const& arrays);

/// Kokkos' own patterns and algorithms.
template <class T>
Jobs kokkos_jobs(Arrays<T> const& arrays);

/// Plain loops on one thread.
template <class T>
Jobs serial_jobs(Arrays<T> const& arrays);

template <class Key>
void tbb_sort(Key* keys, std::int64_t size, int threads);
template <class Key>
void vqsort(Key* keys, std::int64_t size);

}  // namespace korral::peers
