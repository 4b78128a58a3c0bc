#include <bit>

#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/transform_reduce.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "cuda.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

struct Box {
  int3 low;
  int3 high;
};

struct CellOf {
  float inverse;
  float origin;

  __host__ __device__ Box operator()(float3 p) const {
    int3 const cell{along(p.x), along(p.y), along(p.z)};
    return {cell, cell};
  }
  __host__ __device__ int along(float x) const {
    return static_cast<int>(floorf((x - origin) * inverse));
  }
};

struct Join {
  __host__ __device__ Box operator()(Box const& a, Box const& b) const {
    return {{min(a.low.x, b.low.x), min(a.low.y, b.low.y), min(a.low.z, b.low.z)},
            {max(a.high.x, b.high.x), max(a.high.y, b.high.y), max(a.high.z, b.high.z)}};
  }
  __host__ __device__ float4 operator()(float4 a, float4 b) const {
    return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
  }
};

struct Term {
  float3 const* points;

  __host__ __device__ float4 operator()(float3 p) const { return {p.x, p.y, p.z, 1}; }
  __host__ __device__ float4 operator()(std::uint32_t i) const { return (*this)(points[i]); }
};

struct Mean {
  __host__ __device__ float3 operator()(float4 s) const {
    return {s.x / s.w, s.y / s.w, s.z / s.w};
  }
};

template <class Key, class Value>
struct MakePair {
  float3 const* points;
  CellOf cell_of;
  int3 low;
  int3 bits;
  Key* keys;
  Value* values;

  __device__ void operator()(int i) const {
    float3 const p = points[i];
    int3 const cell = cell_of(p).low;
    keys[i] = (Key(cell.x - low.x) << bits.y | Key(cell.y - low.y)) << bits.z | Key(cell.z - low.z);
    if constexpr (std::is_integral_v<Value>) {
      values[i] = i;
    } else {
      values[i] = p;
    }
  }
};

struct Pipeline {
  int count;
  float3 const* points;
  CellOf cell_of;
  bool sorts_points;
  float3* centroids;
  std::shared_ptr<std::uint64_t> key_room = device_array<std::uint64_t>(2LL * count);
  std::shared_ptr<float3> value_room = device_array<float3>(2LL * count);
  std::shared_ptr<int> cells = device_array<int>(1);
  std::shared_ptr<ReusedMemory> memory = std::make_shared<ReusedMemory>();

  std::int64_t operator()() const {
    constexpr int most = std::numeric_limits<int>::max();
    Box const box =
        thrust::transform_reduce(thrust::cuda::par_nosync(*memory), points, points + count, cell_of,
                                 Box{{most, most, most}, {-most, -most, -most}}, Join{});
    auto const width = [](int span) { return static_cast<int>(std::bit_width(unsigned(span))); };
    int3 const bits{width(box.high.x - box.low.x), width(box.high.y - box.low.y),
                    width(box.high.z - box.low.z)};
    if (bits.x + bits.y + bits.z > 32) {
      run<std::uint64_t, std::uint32_t>(box.low, bits);
    } else if (sorts_points) {
      run<std::uint32_t, float3>(box.low, bits);
    } else {
      run<std::uint32_t, std::uint32_t>(box.low, bits);
    }
    int found = 0;
    check(cudaMemcpy(&found, cells.get(), sizeof(found), cudaMemcpyDeviceToHost));
    return found;
  }

  template <class Key, class Value>
  void run(int3 low, int3 bits) const {
    auto* const first_key = reinterpret_cast<Key*>(key_room.get());
    auto* const first_value = reinterpret_cast<Value*>(value_room.get());
    cub::DoubleBuffer<Key> keys(first_key, first_key + count);
    cub::DoubleBuffer<Value> values(first_value, first_value + count);
    thrust::for_each_n(thrust::cuda::par_nosync, thrust::counting_iterator<int>(0), count,
                       MakePair<Key, Value>{points, cell_of, low, bits, first_key, first_value});
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0,
                                             bits.x + bits.y + bits.z);
    });
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceReduce::ReduceByKey(
          scratch, bytes, keys.Current(), thrust::discard_iterator<>(),
          thrust::make_transform_iterator(values.Current(), Term{points}),
          thrust::make_transform_output_iterator(centroids, Mean{}), cells.get(), Join{}, count);
    });
  }
};

}  // namespace

std::function<std::int64_t()> cub_centroids(std::int64_t count, float const* xyz, float voxel,
                                            float origin, bool sorts_points, float* centroids) {
  return Pipeline{static_cast<int>(count), reinterpret_cast<float3 const*>(xyz),
                  CellOf{1 / voxel, origin}, sorts_points, reinterpret_cast<float3*>(centroids)};
}

}  // namespace korral::peers
