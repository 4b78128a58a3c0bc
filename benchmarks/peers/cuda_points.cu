#include <bit>

#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>
#include <thrust/tuple.h>
#include <thrust/unique.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include "cuda.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

using Cell = thrust::tuple<int, int, int>;
static_assert(sizeof(Cell) == 3 * sizeof(int));

struct RoundToCell {
  float voxel;

  __host__ __device__ Cell operator()(float3 p) const {
    return {static_cast<int>(roundf(p.x / voxel)), static_cast<int>(roundf(p.y / voxel)),
            static_cast<int>(roundf(p.z / voxel))};
  }
};

struct CellBounds {
  int3 low;
  int3 high;
};

struct BoundCells {
  RoundToCell cell_of;

  __host__ __device__ CellBounds operator()(float3 p) const {
    Cell const c = cell_of(p);
    int3 const cell{thrust::get<0>(c), thrust::get<1>(c), thrust::get<2>(c)};
    return {cell, cell};
  }

  __host__ __device__ CellBounds operator()(CellBounds const& a, CellBounds const& b) const {
    return {{min(a.low.x, b.low.x), min(a.low.y, b.low.y), min(a.low.z, b.low.z)},
            {max(a.high.x, b.high.x), max(a.high.y, b.high.y), max(a.high.z, b.high.z)}};
  }
};

struct PackCells {
  BoundCells cell_of;
  int3 low;
  int3 bits;

  __host__ __device__ unsigned operator()(float3 p) const {
    int3 const cell = cell_of(p).low;
    return (unsigned(cell.x - low.x) << bits.y | unsigned(cell.y - low.y)) << bits.z |
           unsigned(cell.z - low.z);
  }

  __host__ __device__ int3 operator()(unsigned key) const {
    return {low.x + int(key >> (bits.y + bits.z)),
            low.y + int(key >> bits.z & ((1U << bits.y) - 1)),
            low.z + int(key & ((1U << bits.z) - 1))};
  }
};

}  // namespace

std::function<std::int64_t()> cub_cells(std::int64_t count, float const* xyz, float voxel,
                                        std::int32_t* cells) {
  constexpr int most = std::numeric_limits<int>::max();
  auto const* const points = reinterpret_cast<float3 const*>(xyz);
  BoundCells const bound{{voxel}};
  auto const [low, high] =
      thrust::transform_reduce(thrust::device, points, points + count, bound,
                               CellBounds{{most, most, most}, {-most, -most, -most}}, bound);
  auto const width = [](int span) { return static_cast<int>(std::bit_width(unsigned(span))); };
  PackCells const packing{
      bound, low, {width(high.x - low.x), width(high.y - low.y), width(high.z - low.z)}};
  int const bits = packing.bits.x + packing.bits.y + packing.bits.z;
  if (bits > 32) throw std::runtime_error("the cells don't fit 32-bit keys");
  auto const key_arrays = device_array<unsigned>(2 * count);
  auto const distinct = device_array<int>(1);
  return [=, memory = std::make_shared<ReusedMemory>()] {
    cub::DoubleBuffer<unsigned> keys(key_arrays.get(), key_arrays.get() + count);
    thrust::transform(thrust::cuda::par_nosync, points, points + count, keys.Current(), packing);
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, static_cast<int>(count), 0, bits);
    });
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::Unique(scratch, bytes, keys.Current(), keys.Alternate(),
                                       distinct.get(), static_cast<int>(count));
    });
    int found = 0;
    check(cudaMemcpy(&found, distinct.get(), sizeof(found), cudaMemcpyDeviceToHost));
    thrust::transform(thrust::cuda::par_nosync, keys.Alternate(), keys.Alternate() + found,
                      reinterpret_cast<int3*>(cells), packing);
    finish();
    return std::int64_t{found};
  };
}

std::function<std::int64_t()> thrust_cells(std::int64_t count, float const* xyz, float voxel,
                                           std::int32_t* cells) {
  auto const* const points = reinterpret_cast<float3 const*>(xyz);
  auto* const tuples = reinterpret_cast<Cell*>(cells);
  return [=, memory = std::make_shared<ReusedMemory>()] {
    auto const policy = thrust::cuda::par_nosync(*memory);
    thrust::transform(policy, points, points + count, tuples, RoundToCell{voxel});
    thrust::sort(policy, tuples, tuples + count);
    std::int64_t const distinct = thrust::unique(policy, tuples, tuples + count) - tuples;
    finish();
    return distinct;
  };
}

}  // namespace korral::peers
