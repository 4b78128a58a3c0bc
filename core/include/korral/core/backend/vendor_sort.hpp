// Declares the vendor's radix sort (CUB's), which exists where Traits::has_vendor_library holds.
#pragma once

#include <string>

#include <korral/core/workspace.hpp>

namespace korral::backend {

/// Keys and values, each with a second array as long. `Value` is void for keys alone.
template <class Key, class Value>
struct VendorSortJob {
  Index count;
  int begin_bit;
  int end_bit;
  Key* keys;
  Key* spare_keys;
  Value* values = nullptr;
  Value* spare_values = nullptr;
  bool descending = false;
};

/// Returns whether the result is in the spare arrays. It is slow to compile, so korral::core holds
/// it compiled: for 32- and 64-bit numbers with no values or unsigned 32- or 64-bit ones, and for
/// ascending 16-bit keys with three floats.
template <class Exec, class Key, class Value>
bool vendor_radix_sort(std::string const& label, Exec const& exec,
                       VendorSortJob<Key, Value> const& job, OptionalWorkspace<Exec> scratch);

}  // namespace korral::backend
