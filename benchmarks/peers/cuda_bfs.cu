// Two hand-written searches: direction-optimising, for graphs with hubs and few levels, and one
// cooperative kernel, for meshes with thousands. Beamer, Asanović and Patterson,
// "Direction-optimizing breadth-first search", 2012.
#include <cooperative_groups.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "cuda.hpp"
#include "cuda_support.cuh"

namespace korral::peers {
namespace {

constexpr int block = 256;

struct alignas(8) Frontier {
  unsigned size;
  unsigned arcs;
};

struct Degree {
  std::int64_t const* offsets;
  __host__ __device__ unsigned operator()(int v) const {
    return static_cast<unsigned>(offsets[v + 1] - offsets[v]);
  }
};

struct Search {
  CsrArrays graph;
  int* depths;
  int* queue;
  int* next_queue;
  unsigned* visited;
  unsigned* next_visited;
  unsigned* ends;  ///< The prefix sums of the frontier's degrees.
  Frontier* next;
  int depth = 0;

  /// Every thread of the block calls it, and gets room for `count` vertices with `arcs` arcs.
  __device__ int* reserve(unsigned count, unsigned arcs) const {
    using Scan = cub::BlockScan<unsigned long long, block>;
    __shared__ typename Scan::TempStorage storage;
    __shared__ unsigned first;
    unsigned long long before = 0;
    unsigned long long total = 0;
    Scan(storage).ExclusiveSum(count | static_cast<unsigned long long>(arcs) << 32, before, total);
    if (threadIdx.x == 0 && total != 0)
      first = static_cast<unsigned>(atomicAdd(reinterpret_cast<unsigned long long*>(next), total));
    __syncthreads();
    return count == 0 ? nullptr : next_queue + first + static_cast<unsigned>(before);
  }
};

__global__ void seed(Search s, int source) {
  s.depths[source] = 0;
  s.visited[source >> 5] = 1U << (source & 31);
  s.next_queue[0] = source;
  *s.next = {1, Degree{s.graph.offsets}(source)};
}

/// A thread for each arc out of the frontier, which finds its vertex by binary search.
__global__ void top_down(Search s, Frontier now) {
  unsigned const k = blockIdx.x * block + threadIdx.x;
  int child = -1;
  if (k < now.arcs) {
    unsigned low = 0;
    for (unsigned high = now.size - 1; low < high;) {
      unsigned const middle = (low + high) / 2;
      if (s.ends[middle] <= k) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    int const u = s.graph.neighbors[s.graph.offsets[s.queue[low] + 1] - (s.ends[low] - k)];
    unsigned const bit = 1U << (u & 31);
    if ((s.visited[u >> 5] & bit) == 0 && (atomicOr(s.visited + (u >> 5), bit) & bit) == 0)
      child = u;
  }
  int* const slot = s.reserve(child < 0 ? 0 : 1, child < 0 ? 0 : Degree{s.graph.offsets}(child));
  if (child < 0) return;
  *slot = child;
  s.depths[child] = s.depth;
}

/// A thread for each vertex. An unvisited vertex's visited neighbours are all in the frontier.
__global__ void bottom_up(Search s) {
  int const v = blockIdx.x * block + threadIdx.x;
  unsigned const word = v < s.graph.vertices ? s.visited[v >> 5] : ~0U;
  bool found = false;
  if ((word >> (v & 31) & 1) == 0) {
    for (auto arc = s.graph.offsets[v], end = s.graph.offsets[v + 1]; arc < end && !found; ++arc) {
      int const u = s.graph.neighbors[arc];
      found = (s.visited[u >> 5] >> (u & 31) & 1) != 0;
    }
  }
  if (found) s.depths[v] = s.depth;
  unsigned const added = __ballot_sync(~0U, found);
  if (v % 32 == 0 && v < s.graph.vertices) s.next_visited[v >> 5] = word | added;
  int const count = __syncthreads_count(found);
  if (threadIdx.x == 0 && count > 0) atomicAdd(&s.next->size, count);
}

/// Lists what the last bottom-up step found, with a thread for each word.
__global__ void list_frontier(Search s) {
  int const w = blockIdx.x * block + threadIdx.x;
  unsigned const added = 32LL * w < s.graph.vertices ? s.visited[w] ^ s.next_visited[w] : 0;
  unsigned arcs = 0;
  for (unsigned rest = added; rest != 0; rest &= rest - 1)
    arcs += Degree{s.graph.offsets}(32 * w + __ffs(rest) - 1);
  int* slot = s.reserve(__popc(added), arcs);
  for (unsigned rest = added; rest != 0; rest &= rest - 1) *slot++ = 32 * w + __ffs(rest) - 1;
}

unsigned blocks_for(std::int64_t threads) {
  return static_cast<unsigned>((threads + block - 1) / block);
}

/// Four lanes for each vertex, and a barrier for each level. Three sizes take turns.
template <class Group>
__device__ void take_levels(Group const& grid, CsrArrays graph, int source, int* depths,
                            int* queues, int* sizes) {
  if (grid.thread_rank() == 0) {
    depths[source] = 0;
    queues[0] = source;
    sizes[0] = 1;
    sizes[1] = 0;
  }
  grid.sync();
  for (int depth = 0, size = 1; size > 0; size = sizes[++depth % 3]) {
    int const* const queue = queues + depth % 2 * graph.vertices;
    int* const next = queues + (depth + 1) % 2 * graph.vertices;
    if (grid.thread_rank() == 0) sizes[(depth + 2) % 3] = 0;
    for (auto k = grid.thread_rank(); k < 4ULL * size; k += grid.size()) {
      int const v = queue[k / 4];
      for (std::int64_t arc = graph.offsets[v] + k % 4; arc < graph.offsets[v + 1]; arc += 4) {
        int const u = graph.neighbors[arc];
        if (atomicCAS(depths + u, -1, depth + 1) == -1)
          next[atomicAdd(sizes + (depth + 1) % 3, 1)] = u;
      }
    }
    grid.sync();
  }
}

__global__ void all_levels(CsrArrays graph, int source, int* depths, int* queues, int* sizes) {
  take_levels(cooperative_groups::this_grid(), graph, source, depths, queues, sizes);
}

__global__ void all_levels_in_block(CsrArrays graph, int source, int* depths, int* queues) {
  __shared__ int sizes[3];
  take_levels(cooperative_groups::this_thread_block(), graph, source, depths, queues, sizes);
}

}  // namespace

std::function<void(std::int64_t)> one_block_bfs(CsrArrays const& graph, std::int32_t* depths) {
  auto const queues = device_array<int>(2 * graph.vertices);
  return [=](std::int64_t source) {
    check(cudaMemsetAsync(depths, 0xff, graph.vertices * sizeof(int)));
    all_levels_in_block<<<1, block>>>(graph, static_cast<int>(source), depths, queues.get());
    finish();
  };
}

std::function<void(std::int64_t)> cuda_direction_bfs(CsrArrays const& graph, std::int32_t* depths) {
  constexpr int alpha = 15;
  constexpr int beta = 18;
  std::int64_t const words = graph.vertices / 32 + 1;
  auto const queues = device_array<int>(2 * graph.vertices);
  auto const bitmaps = device_array<unsigned>(2 * words);
  auto const ends = device_array<unsigned>(graph.vertices);
  auto const next = device_array<Frontier>(1);
  std::size_t scan_bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, scan_bytes, ends.get(), ends.get(),
                                      static_cast<int>(graph.vertices)));
  auto const scan_storage = device_array<char>(static_cast<std::int64_t>(2 * scan_bytes));
  return [=](std::int64_t source) {
    Search s{graph,         depths,
             queues.get(),  queues.get() + graph.vertices,
             bitmaps.get(), bitmaps.get() + words,
             ends.get(),    next.get()};
    auto const take_frontier = [&] {
      Frontier found{};
      check(cudaMemcpy(&found, s.next, sizeof(found), cudaMemcpyDeviceToHost));
      check(cudaMemsetAsync(s.next, 0, sizeof(found)));
      std::swap(s.queue, s.next_queue);
      return found;
    };
    check(cudaMemsetAsync(depths, 0xff, graph.vertices * sizeof(int)));
    check(cudaMemsetAsync(s.visited, 0, words * sizeof(unsigned)));
    seed<<<1, 1>>>(s, static_cast<int>(source));
    std::int64_t arcs_left = graph.arcs;
    unsigned last = 0;
    for (Frontier now = take_frontier(); now.arcs > 0; now = take_frontier()) {
      if (now.size <= std::exchange(last, now.size) || now.arcs <= arcs_left / alpha + words) {
        ++s.depth;
        arcs_left -= now.arcs;
        std::size_t bytes = 2 * scan_bytes;
        check(cub::DeviceScan::InclusiveSum(
            scan_storage.get(), bytes,
            thrust::make_transform_iterator(s.queue, Degree{graph.offsets}), s.ends,
            static_cast<int>(now.size)));
        top_down<<<blocks_for(now.arcs), block>>>(s, now);
        continue;
      }
      do {
        ++s.depth;
        last = now.size;
        bottom_up<<<blocks_for(graph.vertices), block>>>(s);
        std::swap(s.visited, s.next_visited);
        now = take_frontier();
      } while (now.size > last || now.size > graph.vertices / beta);
      list_frontier<<<blocks_for(words), block>>>(s);
    }
    finish();
  };
}

std::function<void(std::int64_t)> cooperative_bfs(CsrArrays const& graph, std::int32_t* depths) {
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  auto const memory = device_array<int>(2 * graph.vertices + 3);
  return [=](std::int64_t source) {
    CsrArrays arrays = graph;
    auto first = static_cast<int>(source);
    int* result = depths;
    int* queues = memory.get();
    int* sizes = queues + 2 * graph.vertices;
    void* arguments[] = {&arrays, &first, &result, &queues, &sizes};
    check(cudaMemsetAsync(depths, 0xff, graph.vertices * sizeof(int)));
    check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(all_levels), multiprocessors, block,
                                      arguments));
    finish();
  };
}

}  // namespace korral::peers
