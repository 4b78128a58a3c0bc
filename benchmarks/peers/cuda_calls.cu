#include <thrust/binary_search.h>
#include <thrust/extrema.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <cub/device/device_segmented_sort.cuh>

#include "calls.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

struct Pool {
  std::shared_ptr<ReusedMemory> memory = std::make_shared<ReusedMemory>();

  auto operator()() const { return thrust::cuda::par_nosync(*memory); }
};

template <class T>
void add_sums(Jobs& jobs, std::string const& type, Pool const& pool, Columns const& c, T* in,
              T* out) {
  jobs["scan_" + type] = [=] { thrust::inclusive_scan(pool(), in, in + c.size, out); };
  jobs["scan_by_key_" + type] = [=] {
    thrust::inclusive_scan_by_key(pool(), c.keys, c.keys + c.size, in, out);
  };
  jobs["reduce_by_key_" + type] = [=] {
    *c.count =
        thrust::reduce_by_key(pool(), c.keys, c.keys + c.size, in, c.keys_out, out).second - out;
  };
}

/// In place, as the others are.
void sort_segments(Pool const& pool, Columns const& c) {
  std::size_t const size = c.size * sizeof(int);
  char* const spare = pool.memory->allocate(static_cast<std::ptrdiff_t>(size));
  cub::DoubleBuffer<int> keys(c.keys, reinterpret_cast<int*>(spare));
  pool.memory->call_cub([&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortKeys(scratch, bytes, keys, static_cast<int>(c.size),
                                                    static_cast<int>(c.segments), c.offsets,
                                                    c.offsets + 1);
  });
  if (keys.selector != 0) check(cudaMemcpyAsync(c.keys, spare, size, cudaMemcpyDeviceToDevice));
  pool.memory->deallocate(spare, size);
}

/// Thrust has no segmented sort. Its users sort by key, and then stably by segment.
void sort_twice(Pool const& pool, Columns const& c) {
  std::size_t const size = c.size * sizeof(int);
  char* const memory = pool.memory->allocate(static_cast<std::ptrdiff_t>(size));
  int* const segments = reinterpret_cast<int*>(memory);
  thrust::counting_iterator<int> const item(0);
  thrust::upper_bound(pool(), c.offsets, c.offsets + c.segments, item, item + c.size, segments);
  thrust::stable_sort_by_key(pool(), c.keys, c.keys + c.size, segments);
  thrust::stable_sort_by_key(pool(), segments, segments + c.size, c.keys);
  pool.memory->deallocate(memory, size);
}

}  // namespace

Jobs thrust_calls(Columns const& c, bool by_cub) {
  Pool const pool;
  int* const keys = c.keys;
  int* const middle = keys + c.size / 2;
  int* const end = keys + c.size;
  int* const out = c.keys_out;
  auto const points = thrust::make_zip_iterator(c.x, c.y, c.z);
  Jobs jobs{
      {"sort_descending", [=] { thrust::sort(pool(), keys, end, thrust::greater<int>{}); }},
      {"sort_zip", [=] { thrust::sort(pool(), points, points + c.size); }},
      {"sort_by_key_zip", [=] { thrust::sort_by_key(pool(), keys, end, points); }},
      {"sort_comparator",
       [=] { thrust::stable_sort(pool(), c.records, c.records + c.size, ByKey{}); }},
      {"segmented_sort", [=] { by_cub ? sort_segments(pool, c) : sort_twice(pool, c); }},
      {"merge", [=] { thrust::merge(pool(), keys, middle, middle, end, out); }},
      {"merge_by_key",
       [=] {
         thrust::merge_by_key(pool(), keys, middle, middle, end, c.x, c.x + c.size / 2, out, c.y);
       }},
      {"set_union",
       [=] { *c.count = thrust::set_union(pool(), keys, middle, middle, end, out) - out; }},
      {"set_intersection",
       [=] { *c.count = thrust::set_intersection(pool(), keys, middle, middle, end, out) - out; }},
      {"set_difference",
       [=] { *c.count = thrust::set_difference(pool(), keys, middle, middle, end, out) - out; }},
      {"set_symmetric_difference",
       [=] {
         *c.count = thrust::set_symmetric_difference(pool(), keys, middle, middle, end, out) - out;
       }},
      {"min_element", [=] { *c.count = thrust::min_element(pool(), c.x, c.x + c.size) - c.x; }},
      {"max_element",
       [=] { *c.count = thrust::max_element(pool(), c.wide, c.wide + c.size) - c.wide; }},
      {"remove_if", [=] { *c.count = thrust::remove_if(pool(), keys, end, IsOdd{}) - keys; }}};
  add_sums(jobs, "float", pool, c, c.x, c.y);
  add_sums(jobs, "double", pool, c, c.wide, c.wide_out);
  return jobs;
}

}  // namespace korral::peers
