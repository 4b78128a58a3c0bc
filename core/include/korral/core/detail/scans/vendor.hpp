// Hands a scan, reduction, selection or merge sort to the vendor's library (CUB) where that gives
// the same result. Each `vendor_` function does the work and returns true, or returns false to
// leave it to Korral's own kernels. CUB's look-back scans add in an order that varies, so they get
// only integers.
#pragma once

#include <limits>
#include <string>
#include <type_traits>

#include <korral/core/backend/vendor_primitives.hpp>
#include <korral/core/detail/sequences/apply.hpp>
#include <korral/core/detail/sequences/iterators.hpp>

namespace korral::detail {

/// Up to here, CUB uses its faster 32-bit offsets.
inline bool fits_vendor(Index count) {
  return count > 0 && count < std::numeric_limits<int>::max() - (1 << 20);
}

template <class T>
inline constexpr bool is_wide_integer = std::is_integral_v<T> && sizeof(T) >= sizeof(int);

template <class Pred>
struct AsBool {
  Pred pred;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T value) const {
    return static_cast<bool>(pred(value));
  }
};

template <class T, class Pred>
struct FailsTest {
  Pred pred;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T const& value) const {
    return !apply_to(pred, value);
  }
};

/// The vendor may pass stand-ins for the keys, which a user's comparator wouldn't take.
template <class Key, class Compare>
struct CompareAs {
  Compare less;

  KOKKOS_FORCEINLINE_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return static_cast<bool>(less(a, b));
  }
};

// Without a vendor's library, these use none of their parameters.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"

/// CUB's reduction has a fixed order, and its wide loads need a plain array.
template <class T, class Exec, class In, class Op, class Result>
bool vendor_reduce(std::string const& label, Exec const& exec, In const& in, T const& init,
                   Op const& op, Result* result, Scratch<Exec>& scratch) {
  if constexpr (backend::Traits<Exec>::has_vendor_library && is_contiguous<In> &&
                std::is_arithmetic_v<T> && sizeof(T) >= sizeof(int) &&
                std::is_same_v<typename In::value_type, T>) {
    if (!fits_vendor(in.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.reduce(reader<T>(in), static_cast<int>(in.size()), result, op, init);
    return true;
  } else {
    return false;
  }
}

/// Exclusive if there is an `init`.
template <class T, class Exec, class In, class Out, class Op, class... Init>
bool vendor_scan(std::string const& label, Exec const& exec, In const& in, Out const& out,
                 Op const& op, Scratch<Exec>& scratch, Init const&... init) {
  if constexpr (backend::Traits<Exec>::has_vendor_library && is_wide_integer<T>) {
    if (!fits_vendor(in.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.template scan<T>(reader<T>(in), static_cast<int>(in.size()), unchecked_writer<T>(out),
                            op, init...);
    return true;
  } else {
    return false;
  }
}

/// Copies the items whose flag is set.
template <class Exec, class In, class Flags, class Out, class Count>
bool vendor_select(std::string const& label, Exec const& exec, In const& in, Flags const& flags,
                   Out const& out, Count* count, Scratch<Exec>& scratch) {
  using T = typename In::value_type;
  if constexpr (backend::Traits<Exec>::has_vendor_library && sizeof(T) <= 32) {
    if (!fits_vendor(in.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.select_flagged(reader<T>(in), in.size(), reader<bool>(flags), writer<T>(out), count);
    return true;
  } else {
    return false;
  }
}

/// The same for a plain array whose items are tested themselves, so that each is read once.
template <class Exec, class In, class Out, class Pred, class Count>
bool vendor_copy_if(std::string const& label, Exec const& exec, In const& in, Out const& out,
                    Pred const& pred, Count* count, Scratch<Exec>& scratch) {
  using T = typename In::value_type;
  if constexpr (backend::Traits<Exec>::has_vendor_library && is_contiguous<In> &&
                std::is_arithmetic_v<T>) {
    if (!fits_vendor(in.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    if (out.size() >= in.size()) {
      vendor.select_if(reader<T>(in), in.size(), AsBool<Pred>{pred}, unchecked_writer<T>(out),
                       count);
    } else {
      vendor.select_if(reader<T>(in), in.size(), AsBool<Pred>{pred}, writer<T>(out), count);
    }
    return true;
  } else {
    return false;
  }
}

/// Only for a predicate that takes the items as const values.
template <class Exec, class Data, class Pred, class Count>
bool vendor_remove_if(std::string const& label, Exec const& exec, Data const& data,
                      Pred const& pred, Count* count, Scratch<Exec>& scratch) {
  using T = typename Data::value_type;
  if constexpr (backend::Traits<Exec>::has_vendor_library && sizeof(T) <= 32 &&
                takes_element<Pred const&, T const&>()) {
    if (!fits_vendor(data.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.select_in_place(in_place(data), data.size(), FailsTest<T, Pred>{pred}, count);
    return true;
  } else {
    return false;
  }
}

/// Its scratch holds a Tuple for each zipped item, so it gets only rows that those don't pad.
template <Index RowBytes, class Exec, class Compare, class Keys, class... Values>
bool vendor_merge_sort(std::string const& label, Exec const& exec, Compare const& less,
                       Scratch<Exec>& scratch, Keys const& keys, Values const&... values) {
  using Key = typename Keys::value_type;
  if constexpr (backend::Traits<Exec>::has_vendor_library && RowBytes <= 64 &&
                (sizeof(Key) + ... + sizeof(typename Values::value_type)) == RowBytes) {
    if (!fits_vendor(keys.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.merge_sort(static_cast<int>(keys.size()), CompareAs<Key, Compare>{less}, in_place(keys),
                      in_place(values)...);
    return true;
  } else {
    return false;
  }
}

template <class Exec, class In, class Out, class Same, class Count>
bool vendor_unique(std::string const& label, Exec const& exec, In const& in, Out const& out,
                   Same const& /*same*/, Count* count, Scratch<Exec>& scratch) {
  using T = typename In::value_type;
  if constexpr (backend::Traits<Exec>::has_vendor_library && std::is_arithmetic_v<T> &&
                std::is_same_v<Same, Equal>) {
    if (!fits_vendor(in.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.unique(reader<T>(in), in.size(), writer<T>(out), count);
    return true;
  } else {
    return false;
  }
}

template <class T, class Exec, class Keys, class Values, class KeysOut, class ValuesOut, class Op,
          class Same, class Count>
bool vendor_reduce_by_key(std::string const& label, Exec const& exec, Keys const& keys,
                          Values const& values, KeysOut const& keys_out,
                          ValuesOut const& values_out, Op const& op, Same const& /*same*/,
                          Count* count, Scratch<Exec>& scratch) {
  using Key = typename Keys::value_type;
  if constexpr (backend::Traits<Exec>::has_vendor_library && is_wide_integer<T> &&
                std::is_integral_v<Key> && std::is_same_v<Same, Equal>) {
    if (!fits_vendor(keys.size())) return false;
    backend::VendorPrimitives<Exec> const vendor{label, exec, scratch};
    vendor.template reduce_by_key<T>(reader<Key>(keys), reader<T>(values),
                                     static_cast<int>(keys.size()), writer<Key>(keys_out),
                                     writer<T>(values_out), op, count);
    return true;
  } else {
    return false;
  }
}

#pragma GCC diagnostic pop

}  // namespace korral::detail
