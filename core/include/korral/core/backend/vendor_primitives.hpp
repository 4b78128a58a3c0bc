// CUB's reductions, scans, selections and merge sort, on pointers or iterators. They exist only
// where Traits::has_vendor_library holds, and take fewer than 2^31 items.
#pragma once

#include <string>
#include <type_traits>

#include <korral/core/backend/cub_call.hpp>
#include <korral/core/functional.hpp>

#if defined(KORRAL_IMPL_CUDA)
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#endif

namespace korral::backend {

template <class Exec>
struct VendorPrimitives;

#if defined(KORRAL_IMPL_CUDA)

template <>
struct VendorPrimitives<Kokkos::Cuda> {
  std::string const& label;
  Kokkos::Cuda const& exec;
  OptionalWorkspace<Kokkos::Cuda>& scratch;

  template <class In, class Result, class Op, class T>
  void reduce(In in, int count, Result* result, Op const& op, T const& init) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceReduce::Reduce(storage, bytes, in, result, count, tuned<T>(op), init,
                                       stream);
    });
  }

  /// Exclusive if there is an `init`.
  template <class T, class In, class Out, class Op, class... Init>
  void scan(In in, int count, Out out, Op const& op, Init const&... init) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      if constexpr (sizeof...(Init) == 0) {
        return cub::DeviceScan::InclusiveScan(storage, bytes, in, out, tuned<T>(op), count, stream);
      } else {
        return cub::DeviceScan::ExclusiveScan(storage, bytes, in, out, tuned<T>(op), init..., count,
                                              stream);
      }
    });
  }

  template <class In, class Flags, class Out, class Count>
  void select_flagged(In in, Index count, Flags flags, Out out, Count* kept) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceSelect::Flagged(storage, bytes, in, flags, out, kept, count, stream);
    });
  }

  template <class In, class Pred, class Out, class Count>
  void select_if(In in, Index count, Pred const& pred, Out out, Count* kept) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceSelect::If(storage, bytes, in, out, kept, count, pred, stream);
    });
  }

  template <class Data, class Pred, class Count>
  void select_in_place(Data data, Index count, Pred const& pred, Count* kept) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceSelect::If(storage, bytes, data, kept, count, pred, stream);
    });
  }

  template <class Keys, class Compare, class... Values>
  void merge_sort(int count, Compare const& less, Keys keys, Values... values) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      if constexpr (sizeof...(Values) == 0) {
        return cub::DeviceMergeSort::StableSortKeys(storage, bytes, keys, count, less, stream);
      } else {
        return cub::DeviceMergeSort::StableSortPairs(storage, bytes, keys, values..., count, less,
                                                     stream);
      }
    });
  }

  template <class In, class Out, class Count>
  void unique(In in, Index count, Out out, Count* kept) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceSelect::Unique(storage, bytes, in, out, kept, count, stream);
    });
  }

  template <class T, class Keys, class Values, class KeysOut, class ValuesOut, class Op,
            class Count>
  void reduce_by_key(Keys keys, Values values, int count, KeysOut keys_out, ValuesOut values_out,
                     Op const& op, Count* runs) const {
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceReduce::ReduceByKey(storage, bytes, keys, keys_out, values, values_out,
                                            runs, tuned<T>(op), count, stream);
    });
  }

  /// CUB has tuned kernels for its own type of sum.
  template <class T, class Op>
  static auto tuned(Op const& op) {
    if constexpr (std::is_same_v<Op, Plus> && sizeof(T) >= sizeof(int)) {
      return cuda::std::plus<>{};
    } else {
      return op;
    }
  }
};

#endif

}  // namespace korral::backend
