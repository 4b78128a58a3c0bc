#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/tuple.h>
#include <thrust/unique.h>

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

}  // namespace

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
