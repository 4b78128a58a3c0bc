#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>

#include "cuda.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

struct Larger {
  __host__ __device__ int operator()(int a, int b) const { return a < b ? b : a; }
};

struct AddRowSum {
  int const* rows;
  std::uint32_t const* row_sums;
  std::uint32_t* sums;

  __device__ void operator()(int k) const { sums[rows[k]] += row_sums[k]; }
};

/// The graph with 32-bit offsets, and the room to find each arc's row.
struct ArcRows {
  int vertices;
  int arcs;
  std::shared_ptr<int> offsets = device_array<int>(vertices + 1);
  std::shared_ptr<std::uint32_t> degrees = device_array<std::uint32_t>(vertices);
  std::shared_ptr<int> rows = device_array<int>(arcs);
  std::shared_ptr<ReusedMemory> memory = std::make_shared<ReusedMemory>();

  explicit ArcRows(CsrArrays const& graph)
      : vertices(static_cast<int>(graph.vertices)), arcs(static_cast<int>(graph.arcs)) {
    thrust::copy_n(thrust::device, graph.offsets, vertices + 1, offsets.get());
  }

  auto policy() const { return thrust::cuda::par_nosync(*memory); }

  /// Marks where each row that has arcs begins, and carries the marks forward.
  void find() const {
    thrust::transform(policy(), offsets.get() + 1, offsets.get() + vertices + 1, offsets.get(),
                      degrees.get(), thrust::minus<int>{});
    check(cudaMemsetAsync(rows.get(), 0, arcs * sizeof(int)));
    thrust::counting_iterator<int> const vertex(0);
    thrust::scatter_if(policy(), vertex, vertex + vertices, offsets.get(), degrees.get(),
                       rows.get());
    thrust::inclusive_scan(policy(), rows.get(), rows.get() + arcs, rows.get(), Larger{});
  }
};

__global__ void relax(int arcs, int const* __restrict__ from, int const* __restrict__ to, int level,
                      int* depths, int* changed) {
  int const arc = blockIdx.x * blockDim.x + threadIdx.x;
  if (arc >= arcs || depths[from[arc]] != level || depths[to[arc]] >= 0) return;
  depths[to[arc]] = level + 1;
  *changed = 1;
}

}  // namespace

std::function<void()> thrust_degree_sum(CsrArrays const& graph, std::uint32_t* sums) {
  ArcRows const arcs(graph);
  auto const rows = device_array<int>(graph.vertices);
  auto const row_sums = device_array<std::uint32_t>(graph.vertices);
  return [=] {
    arcs.find();
    auto const ends = thrust::reduce_by_key(
        arcs.policy(), arcs.rows.get(), arcs.rows.get() + arcs.arcs,
        thrust::make_permutation_iterator(arcs.degrees.get(), graph.neighbors), rows.get(),
        row_sums.get());
    thrust::copy_n(arcs.policy(), arcs.degrees.get(), arcs.vertices, sums);
    thrust::for_each_n(arcs.policy(), thrust::counting_iterator<int>(0), ends.first - rows.get(),
                       AddRowSum{rows.get(), row_sums.get(), sums});
    finish();
  };
}

std::function<void(std::int64_t)> per_edge_bfs(CsrArrays const& graph, std::int32_t* depths) {
  constexpr int block = 256;
  ArcRows const arcs(graph);
  arcs.find();
  auto const changed = device_array<int>(1);
  return [=](std::int64_t source) {
    check(cudaMemsetAsync(depths, 0xff, graph.vertices * sizeof(int)));
    check(cudaMemsetAsync(depths + source, 0, sizeof(int)));
    for (int level = 0, more = 1; more != 0; ++level) {
      check(cudaMemsetAsync(changed.get(), 0, sizeof(int)));
      relax<<<(arcs.arcs + block - 1) / block, block>>>(arcs.arcs, arcs.rows.get(), graph.neighbors,
                                                        level, depths, changed.get());
      check(cudaMemcpy(&more, changed.get(), sizeof(int), cudaMemcpyDeviceToHost));
    }
    finish();
  };
}

}  // namespace korral::peers
