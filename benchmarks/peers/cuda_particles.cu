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

constexpr int most_neighbors = 128;

__global__ void lay_out_columns(CsrArrays list, float const* positions, float4* atoms, int* counts,
                                int* columns) {
  int const i = blockIdx.x * tile + threadIdx.x;
  if (i >= list.vertices) return;
  atoms[i] = {positions[3 * i], positions[3 * i + 1], positions[3 * i + 2], 0};
  counts[i] = min(static_cast<int>(list.offsets[i + 1] - list.offsets[i]), most_neighbors);
  for (int k = 0; k < counts[i]; ++k)
    columns[k * list.vertices + i] = list.neighbors[list.offsets[i] + k];
}

__global__ void __launch_bounds__(tile)
    sum_lennard_jones(std::int64_t count, float4 const* __restrict__ atoms,
                      int const* __restrict__ counts, int const* __restrict__ columns,
                      float cutoff_squared, float* forces) {
  int const i = blockIdx.x * tile + threadIdx.x;
  if (i >= count) return;
  float4 const own = atoms[i];
  float3 sum{};
#pragma unroll 4
  for (int k = 0; k < counts[i]; ++k) {
    float4 const other = atoms[__ldcs(columns + k * count + i)];
    float3 const d{own.x - other.x, own.y - other.y, own.z - other.z};
    float const squared = d.x * d.x + d.y * d.y + d.z * d.z;
    float const inverse = 1 / squared;
    float const sixth = inverse * inverse * inverse;
    float const push = squared < cutoff_squared ? sixth * inverse * (48 * sixth - 24) : 0;
    sum = {sum.x + push * d.x, sum.y + push * d.y, sum.z + push * d.z};
  }
  forces[3 * i] = sum.x;
  forces[3 * i + 1] = sum.y;
  forces[3 * i + 2] = sum.z;
}

}  // namespace

std::function<void()> lennard_jones_forces(CsrArrays const& list, float const* positions,
                                           float cutoff, float* forces) {
  auto const blocks = static_cast<int>((list.vertices + tile - 1) / tile);
  auto const atoms = device_array<float4>(list.vertices);
  auto const counts = device_array<int>(list.vertices);
  auto const columns = device_array<int>(most_neighbors * list.vertices);
  lay_out_columns<<<blocks, tile>>>(list, positions, atoms.get(), counts.get(), columns.get());
  return [=] {
    sum_lennard_jones<<<blocks, tile>>>(list.vertices, atoms.get(), counts.get(), columns.get(),
                                        cutoff * cutoff, forces);
    finish();
  };
}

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
