#include <bit>

#include <cub/device/device_radix_sort.cuh>

#include "cuda.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

constexpr int block = 256;

__device__ int cell_along(float x, int side) { return min(static_cast<int>(x * side), side - 1); }

__global__ void number_cells(int count, float const* xyz, int side, unsigned* cells, int* order) {
  int const i = blockIdx.x * block + threadIdx.x;
  if (i >= count) return;
  float const* const p = xyz + 3 * std::int64_t{i};
  cells[i] =
      (cell_along(p[2], side) * side + cell_along(p[1], side)) * side + cell_along(p[0], side);
  order[i] = i;
}

__global__ void gather_points(int count, float const* xyz, unsigned const* cells, int const* order,
                              int cell_count, float4* points, int* starts) {
  int const s = blockIdx.x * block + threadIdx.x;
  if (s > count) return;
  int const cell = s < count ? cells[s] : cell_count;
  for (int c = s == 0 ? 0 : cells[s - 1] + 1; c <= cell; ++c) starts[c] = s;
  if (s == count) return;
  float const* const p = xyz + 3 * std::int64_t{order[s]};
  points[s] = {p[0], p[1], p[2], __int_as_float(order[s])};
}

__global__ void count_in_runs(int count, float4 const* __restrict__ points,
                              int const* __restrict__ starts, int side, float radius_squared,
                              int* counts) {
  int const s = blockIdx.x * block + threadIdx.x;
  if (s >= count) return;
  float4 const p = points[s];
  int const x = cell_along(p.x, side);
  int const y = cell_along(p.y, side);
  int const z = cell_along(p.z, side);
  int found = -1;
  for (int k = max(z - 1, 0); k <= min(z + 1, side - 1); ++k) {
    for (int j = max(y - 1, 0); j <= min(y + 1, side - 1); ++j) {
      int const* const row = starts + (k * side + j) * side;
      int const end = row[min(x + 2, side)];
      for (int t = row[max(x - 1, 0)]; t < end; ++t) {
        float4 const q = points[t];
        float3 const d{q.x - p.x, q.y - p.y, q.z - p.z};
        found += d.x * d.x + d.y * d.y + d.z * d.z <= radius_squared;
      }
    }
  }
  counts[__float_as_int(p.w)] = found;
}

}  // namespace

std::function<void()> cell_list_counts(std::int64_t count, float const* xyz, float radius,
                                       std::int32_t* counts) {
  int const n = static_cast<int>(count);
  int const side = static_cast<int>(1 / radius);
  int const cell_count = side * side * side;
  int const bits = std::bit_width(static_cast<unsigned>(cell_count));
  auto const cells = device_array<unsigned>(2 * count);
  auto const order = device_array<int>(2 * count);
  auto const points = device_array<float4>(count);
  auto const starts = device_array<int>(cell_count + 1);
  auto const memory = std::make_shared<ReusedMemory>();
  return [=] {
    int const blocks = n / block + 1;
    cub::DoubleBuffer<unsigned> keys(cells.get(), cells.get() + n);
    cub::DoubleBuffer<int> values(order.get(), order.get() + n);
    number_cells<<<blocks, block>>>(n, xyz, side, keys.Current(), values.Current());
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, n, 0, bits);
    });
    gather_points<<<blocks, block>>>(n, xyz, keys.Current(), values.Current(), cell_count,
                                     points.get(), starts.get());
    count_in_runs<<<blocks, block>>>(n, points.get(), starts.get(), side, radius * radius, counts);
    finish();
  };
}

}  // namespace korral::peers
