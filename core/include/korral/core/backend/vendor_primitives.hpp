// CUB's scans and selections, on Korral's sequences. Each `vendor_` function does the work and
// returns true, or returns false if the pure-Kokkos twin must. CUB scans by looking back, in an
// order that varies, so it gets only integers, for which the order changes nothing.
#pragma once

#include <korral/core/backend/cub_call.hpp>
#include <korral/core/detail/sequences/apply.hpp>
#include <korral/core/detail/sequences/sequence.hpp>
#include <korral/core/functional.hpp>

#if defined(KORRAL_IMPL_CUDA)
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

namespace korral::backend {

/// Reads a sequence as `T`s, or with `Writes`, writes those that it has room for.
template <class Sequence, class T, bool Writes>
struct SequenceIterator {
  struct Slot {
    Sequence const& sequence;
    Index i;

    template <class Value>
    KOKKOS_FORCEINLINE_FUNCTION void operator=(Value const& value) const {
      detail::write_if_room(sequence, i, static_cast<T>(value));
    }
  };

  using value_type = T;
  using reference = std::conditional_t<Writes, Slot, T>;
  using pointer = void;
  using difference_type = Index;
  using iterator_category = std::random_access_iterator_tag;

  Sequence sequence;
  Index at = 0;

  KOKKOS_FORCEINLINE_FUNCTION reference operator[](Index i) const {
    if constexpr (Writes) {
      return {sequence, at + i};
    } else {
      return static_cast<T>(detail::value_at(sequence, at + i));
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION reference operator*() const { return (*this)[0]; }
  KOKKOS_FORCEINLINE_FUNCTION SequenceIterator operator+(Index i) const {
    return {sequence, at + i};
  }
};

template <class T, class Sequence>
auto reader(Sequence const& sequence) {
  if constexpr (detail::is_contiguous<Sequence> &&
                std::is_same_v<typename Sequence::value_type, T>) {
    return static_cast<T const*>(sequence.view.data());
  } else {
    return SequenceIterator<Sequence, T, false>{sequence};
  }
}

template <class T, class Sequence>
SequenceIterator<Sequence, T, true> writer(Sequence const& sequence) {
  return {sequence};
}

/// CUB is tuned for the sum that it knows by name.
template <class T, class Op>
auto cub_operator(Op const& op) {
  if constexpr (std::is_same_v<Op, Plus> && sizeof(T) >= sizeof(int)) {
    return cuda::std::plus<>{};
  } else {
    return op;
  }
}

/// Up to here, CUB uses its faster 32-bit offsets.
inline bool fits_cub(Index count) {
  return count > 0 && count < std::numeric_limits<int>::max() - (1 << 20);
}

template <class T>
inline constexpr bool is_exact = std::is_integral_v<T> && sizeof(T) >= sizeof(int);

template <class T>
inline constexpr bool is_small = sizeof(T) <= 32;

template <class Pred>
struct AsBool {
  Pred pred;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T value) const {
    return static_cast<bool>(pred(value));
  }
};

}  // namespace korral::backend
#endif

namespace korral::backend {

// Without a vendor, these use none of their parameters.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"

/// CUB's reduction has a fixed order, and its wide loads need a plain array.
template <class T, class Exec, class In, class Op, class Result>
bool vendor_reduce(std::string const& label, Exec const& exec, In const& in, T const& init,
                   Op const& op, Result* result, detail::Scratch<Exec>& scratch) {
#if defined(KORRAL_IMPL_CUDA)
  if constexpr (has_vendor_library<Exec> && detail::is_contiguous<In> && std::is_arithmetic_v<T> &&
                sizeof(T) >= sizeof(int) && std::is_same_v<typename In::value_type, T>) {
    if (!fits_cub(in.size())) return false;
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceReduce::Reduce(storage, bytes, reader<T>(in), result,
                                       static_cast<int>(in.size()), cub_operator<T>(op), init,
                                       stream);
    });
    return true;
  }
#endif
  return false;
}

/// Exclusive if there is an `init`.
template <class T, class Exec, class In, class Out, class Op, class... Init>
bool vendor_scan(std::string const& label, Exec const& exec, In const& in, Out const& out,
                 Op const& op, detail::Scratch<Exec>& scratch, Init const&... init) {
#if defined(KORRAL_IMPL_CUDA)
  if constexpr (has_vendor_library<Exec> && is_exact<T>) {
    if (!fits_cub(in.size())) return false;
    auto const count = static_cast<int>(in.size());
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      auto const target = [&] {
        if constexpr (detail::is_contiguous<Out> && std::is_same_v<typename Out::value_type, T>) {
          return out.view.data();
        } else {
          return writer<T>(out);
        }
      }();
      if constexpr (sizeof...(Init) == 0) {
        return cub::DeviceScan::InclusiveScan(storage, bytes, reader<T>(in), target,
                                              cub_operator<T>(op), count, stream);
      } else {
        return cub::DeviceScan::ExclusiveScan(storage, bytes, reader<T>(in), target,
                                              cub_operator<T>(op), init..., count, stream);
      }
    });
    return true;
  }
#endif
  return false;
}

/// Copies the items whose flag is set.
template <class Exec, class In, class Flags, class Out, class Count>
bool vendor_select(std::string const& label, Exec const& exec, In const& in, Flags const& flags,
                   Out const& out, Count* count, detail::Scratch<Exec>& scratch) {
#if defined(KORRAL_IMPL_CUDA)
  using T = typename In::value_type;
  if constexpr (has_vendor_library<Exec> && is_small<T>) {
    if (!fits_cub(in.size())) return false;
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceSelect::Flagged(storage, bytes, reader<T>(in), reader<bool>(flags),
                                        writer<T>(out), count, in.size(), stream);
    });
    return true;
  }
#endif
  return false;
}

/// Where the items of a plain array are their own stencil, each is read once.
template <class Exec, class In, class Out, class Pred, class Count>
bool vendor_copy_if(std::string const& label, Exec const& exec, In const& in, Out const& out,
                    Pred const& pred, Count* count, detail::Scratch<Exec>& scratch) {
#if defined(KORRAL_IMPL_CUDA)
  using T = typename In::value_type;
  if constexpr (has_vendor_library<Exec> && detail::is_contiguous<In> && std::is_arithmetic_v<T>) {
    if (!fits_cub(in.size())) return false;
    auto const select_into = [&](auto target) {
      call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
        return cub::DeviceSelect::If(storage, bytes, reader<T>(in), target, count, in.size(),
                                     AsBool<Pred>{pred}, stream);
      });
      return true;
    };
    // An output that can't overflow needs no check at each write.
    if constexpr (detail::is_contiguous<Out> && std::is_same_v<typename Out::value_type, T>) {
      if (out.size() >= in.size()) return select_into(out.view.data());
    }
    return select_into(writer<T>(out));
  }
#endif
  return false;
}

template <class Exec, class In, class Out, class Same, class Count>
bool vendor_unique(std::string const& label, Exec const& exec, In const& in, Out const& out,
                   Same const& /*same*/, Count* count, detail::Scratch<Exec>& scratch) {
#if defined(KORRAL_IMPL_CUDA)
  using T = typename In::value_type;
  if constexpr (has_vendor_library<Exec> && std::is_arithmetic_v<T> &&
                std::is_same_v<Same, Equal>) {
    if (!fits_cub(in.size())) return false;
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceSelect::Unique(storage, bytes, reader<T>(in), writer<T>(out), count,
                                       in.size(), stream);
    });
    return true;
  }
#endif
  return false;
}

template <class T, class Exec, class Keys, class Values, class KeysOut, class ValuesOut, class Op,
          class Same, class Count>
bool vendor_reduce_by_key(std::string const& label, Exec const& exec, Keys const& keys,
                          Values const& values, KeysOut const& keys_out,
                          ValuesOut const& values_out, Op const& op, Same const& /*same*/,
                          Count* count, detail::Scratch<Exec>& scratch) {
#if defined(KORRAL_IMPL_CUDA)
  using Key = typename Keys::value_type;
  if constexpr (has_vendor_library<Exec> && is_exact<T> && std::is_integral_v<Key> &&
                std::is_same_v<Same, Equal>) {
    if (!fits_cub(keys.size())) return false;
    call_cub(label, exec, scratch, [&](void* storage, std::size_t& bytes, cudaStream_t stream) {
      return cub::DeviceReduce::ReduceByKey(
          storage, bytes, reader<Key>(keys), writer<Key>(keys_out), reader<T>(values),
          writer<T>(values_out), count, cub_operator<T>(op), static_cast<int>(keys.size()), stream);
    });
    return true;
  }
#endif
  return false;
}

#pragma GCC diagnostic pop

}  // namespace korral::backend
