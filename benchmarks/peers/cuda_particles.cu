#include "cuda.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

constexpr int tile = 256;

template <class T>
struct alignas(16) Body {
  T x, y, z, mass;
};

/// Massless bodies fill the last tile.
template <class T>
__global__ void pack(int count, T const* positions, T const* masses, Body<T>* bodies) {
  int const i = blockIdx.x * tile + threadIdx.x;
  bodies[i] = i < count
                  ? Body<T>{positions[3 * i], positions[3 * i + 1], positions[3 * i + 2], masses[i]}
                  : Body<T>{};
}

template <class T>
__global__ void __launch_bounds__(tile) sum_forces(int count, Body<T> const* __restrict__ bodies,
                                                   T softening_squared, T* accelerations) {
  __shared__ Body<T> sources[tile];
  int const i = blockIdx.x * tile + threadIdx.x;
  Body<T> const target = bodies[i];
  T ax = 0;
  T ay = 0;
  T az = 0;
  for (int first = 0; first < count; first += tile) {
    sources[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
#pragma unroll 32
    for (int j = 0; j < tile; ++j) {
      Body<T> const source = sources[j];
      T const dx = source.x - target.x;
      T const dy = source.y - target.y;
      T const dz = source.z - target.z;
      T const inverse = rsqrt(softening_squared + dx * dx + dy * dy + dz * dz);
      T const pull = source.mass * inverse * (inverse * inverse);
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    __syncthreads();
  }
  if (i >= count) return;
  accelerations[3 * i] = ax;
  accelerations[3 * i + 1] = ay;
  accelerations[3 * i + 2] = az;
}

}  // namespace

template <class T>
std::function<void()> tiled_forces(std::int64_t count, T const* positions, T const* masses,
                                   T* accelerations, T softening) {
  auto const blocks = static_cast<int>((count + tile - 1) / tile);
  auto const bodies = device_array<Body<T>>(blocks * tile);
  pack<<<blocks, tile>>>(static_cast<int>(count), positions, masses, bodies.get());
  return [=] {
    sum_forces<<<blocks, tile>>>(static_cast<int>(count), bodies.get(), softening * softening,
                                 accelerations);
    finish();
  };
}

template std::function<void()> tiled_forces(std::int64_t, float const*, float const*, float*,
                                            float);
template std::function<void()> tiled_forces(std::int64_t, double const*, double const*, double*,
                                            double);

}  // namespace korral::peers
