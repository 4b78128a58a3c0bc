#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "cuda_support.cuh"
#include "primitives.hpp"

namespace korral::peers {
namespace {

struct IsKept {
  template <class T>
  __device__ bool operator()(T x) const {
    return x >= smallest_kept;
  }
};

/// `call` takes CUB's storage and its size. The storage is made once.
template <class Call>
std::function<void()> with_storage(Call const& call) {
  std::size_t needed = 0;
  check(call(nullptr, needed));
  return [=, storage = device_array<char>(needed)] {
    std::size_t bytes = needed;
    check(call(storage.get(), bytes));
    finish();
  };
}

}  // namespace

template <class T>
Jobs cub_jobs(Arrays<T> const& a) {
  auto const n = static_cast<int>(a.size);
  auto const spare_keys = device_array<T>(n);
  auto const spare_values = device_array<std::uint32_t>(n);
  // Four passes leave the result where the input was. One tile is sorted into the spare buffer.
  auto const bring_back = [n](auto& buffer) {
    if (buffer.selector == 0) return;
    check(cudaMemcpyAsync(buffer.Alternate(), buffer.Current(), n * sizeof(T),
                          cudaMemcpyDeviceToDevice));
  };
  return {{"transform",
           [=] {
             check(cudaMemcpy(a.out, a.in, n * sizeof(T), cudaMemcpyDeviceToDevice));
             finish();
           }},
          {"scan", with_storage([=](void* s, std::size_t& b) {
             return cub::DeviceScan::InclusiveSum(s, b, a.in, a.out, n);
           })},
          {"reduce", with_storage([=](void* s, std::size_t& b) {
             return cub::DeviceReduce::Sum(s, b, a.in, a.out, n);
           })},
          {"unique", with_storage([=](void* s, std::size_t& b) {
             return cub::DeviceSelect::Unique(s, b, a.in, a.out, a.count, n);
           })},
          {"copy_if", with_storage([=](void* s, std::size_t& b) {
             return cub::DeviceSelect::If(s, b, a.in, a.out, a.count, n, IsKept{});
           })},
          {"reduce_by_key", with_storage([=](void* s, std::size_t& b) {
             return cub::DeviceReduce::ReduceByKey(s, b, a.keys, a.other, a.in, a.out, a.count,
                                                   cuda::std::plus<>{}, n);
           })},
          {"sort", with_storage([=](void* s, std::size_t& b) {
             cub::DoubleBuffer<T> keys(a.out, spare_keys.get());
             cudaError_t const status = cub::DeviceRadixSort::SortKeys(s, b, keys, n);
             bring_back(keys);
             return status;
           })},
          {"sort_by_key", with_storage([=](void* s, std::size_t& b) {
             cub::DoubleBuffer<T> keys(a.out, spare_keys.get());
             cub::DoubleBuffer<std::uint32_t> values(reinterpret_cast<std::uint32_t*>(a.other),
                                                     spare_values.get());
             cudaError_t const status = cub::DeviceRadixSort::SortPairs(s, b, keys, values, n);
             bring_back(keys);
             bring_back(values);
             return status;
           })}};
}

template Jobs cub_jobs(Arrays<std::int32_t> const&);
template Jobs cub_jobs(Arrays<float> const&);

}  // namespace korral::peers
