#pragma once

#include <korral/core/backend/vendor_sort.hpp>
#include <korral/core/detail/radix_sort_chunks.hpp>
#include <korral/core/detail/radix_sort_teams.hpp>

namespace korral::detail {

template <class T, class Exec>
DoubleBuffer<T> take_double_buffer(Exec const& exec, Index count, Scratch<Exec>& scratch) {
  T* const current = scratch.template take<T>(exec, count);
  return {current, scratch.template take<T>(exec, count)};
}

/// Sorts integer keys stably by `bits`, and their values with them. The result is in `current`.
template <class Exec, class Key, class Value>
void radix_sort(std::string const& label, Exec const& exec, Index count, DoubleBuffer<Key>& keys,
                DoubleBuffer<Value>& values, BitField bits, Scratch<Exec> scratch) {
  if (count <= 1 || bits.width() <= 0) return;
  if constexpr (backend::has_vendor_library<Exec>) {
    backend::vendor_radix_sort(label, exec, count, keys, values, bits, scratch);
  } else if constexpr (backend::uses_teams<Exec>) {
    radix_sort_in_teams(label, exec, count, keys, values, bits, scratch);
  } else {
    radix_sort_in_chunks(label, exec, count, keys, values, bits, scratch);
  }
}

template <class Exec, class Key>
void radix_sort(std::string const& label, Exec const& exec, Index count, DoubleBuffer<Key>& keys,
                BitField bits, Scratch<Exec> scratch) {
  DoubleBuffer<NoValue> none;
  radix_sort(label, exec, count, keys, none, bits, scratch);
}

}  // namespace korral::detail
