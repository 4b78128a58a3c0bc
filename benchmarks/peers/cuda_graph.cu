#include <bit>

#include <cusparse.h>
#include <thrust/copy.h>
#include <thrust/fill.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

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

/// A loop becomes the key 0.
struct PackArc {
  std::int32_t const* ends;
  int bits;

  __device__ std::uint64_t operator()(std::int64_t i) const {
    return ends[i] == ends[i ^ 1] ? 0 : static_cast<std::uint64_t>(ends[i]) << bits | ends[i ^ 1];
  }
};

void check_sparse(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

class SparseProduct {
 public:
  SparseProduct(CsrArrays const& graph, cusparseSpMVAlg_t algorithm, float* result)
      : algorithm_(algorithm),
        offsets_(device_array<int>(graph.vertices + 1)),
        ones_(device_array<float>(graph.arcs)),
        degrees_(device_array<float>(graph.vertices)) {
    auto const n = graph.vertices;
    thrust::copy_n(thrust::device, graph.offsets, n + 1, offsets_.get());
    thrust::fill_n(thrust::device, ones_.get(), graph.arcs, 1.0F);
    thrust::transform(thrust::device, offsets_.get() + 1, offsets_.get() + n + 1, offsets_.get(),
                      degrees_.get(), thrust::minus<int>{});
    check_sparse(cusparseCreate(&handle_));
    check_sparse(cusparseCreateConstCsr(&matrix_, n, n, graph.arcs, offsets_.get(), graph.neighbors,
                                        ones_.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                        CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    check_sparse(cusparseCreateConstDnVec(&x_, n, degrees_.get(), CUDA_R_32F));
    check_sparse(cusparseCreateDnVec(&y_, n, result, CUDA_R_32F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    buffer_ = device_array<char>(static_cast<std::int64_t>(bytes) + 1);
    call(cusparseSpMV_preprocess, buffer_.get());
  }

  SparseProduct(SparseProduct const&) = delete;
  SparseProduct& operator=(SparseProduct const&) = delete;

  ~SparseProduct() {
    cusparseDestroyDnVec(y_);
    cusparseDestroyDnVec(x_);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(handle_);
  }

  void multiply() const { call(cusparseSpMV, buffer_.get()); }

 private:
  template <class Function, class Last>
  void call(Function function, Last last) const {
    float const one = 1;
    float const zero = 0;
    check_sparse(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_,
                          CUDA_R_32F, algorithm_, last));
  }

  cusparseSpMVAlg_t algorithm_;
  std::shared_ptr<int> offsets_;
  std::shared_ptr<float> ones_;
  std::shared_ptr<float> degrees_;
  std::shared_ptr<char> buffer_;
  cusparseHandle_t handle_ = nullptr;
  cusparseConstSpMatDescr_t matrix_ = nullptr;
  cusparseConstDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
};

}  // namespace

std::function<void()> cusparse_neighbor_degrees(CsrArrays const& graph, int algorithm,
                                                float* sums) {
  auto const product = std::make_shared<SparseProduct>(
      graph, algorithm == 1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2, sums);
  return [product] {
    product->multiply();
    finish();
  };
}

ArcSort cub_sorted_arcs(std::int64_t vertices, std::int64_t edges, std::int32_t const* ends) {
  auto const arcs = static_cast<int>(2 * edges);
  auto const bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(vertices - 1)));
  auto const keys = device_array<std::uint64_t>(4 * edges);
  auto const count = device_array<int>(1);
  auto const memory = std::make_shared<ReusedMemory>();
  auto const pack = [=] {
    thrust::counting_iterator<std::int64_t> const arc(0);
    thrust::transform(thrust::device, arc, arc + arcs, keys.get(), PackArc{ends, bits});
  };
  auto const sort = [=] {
    cub::DoubleBuffer<std::uint64_t> buffer(keys.get(), keys.get() + arcs);
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, buffer, arcs, 0, 2 * bits);
    });
    memory->call_cub([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceSelect::Unique(scratch, bytes, buffer.Current(), buffer.Alternate(),
                                       count.get(), arcs);
    });
    int distinct = 0;
    std::uint64_t first = 0;
    check(cudaMemcpy(&distinct, count.get(), sizeof(int), cudaMemcpyDeviceToHost));
    check(cudaMemcpy(&first, buffer.Alternate(), sizeof(first), cudaMemcpyDeviceToHost));
    return std::int64_t{distinct} - (first == 0 ? 1 : 0);
  };
  pack();
  sort();  // It takes its scratch memory.
  return {pack, sort};
}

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
