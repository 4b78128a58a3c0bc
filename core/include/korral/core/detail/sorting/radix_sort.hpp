// Stable radix sort of a table by one column. It picks the vendor's sort where that applies, and
// otherwise the GPU or CPU schedule.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include <korral/core/detail/sorting/radix_sort_cpu.hpp>
#include <korral/core/detail/sorting/radix_sort_gpu.hpp>
#include <korral/core/detail/sorting/radix_sort_vendor.hpp>

namespace korral::detail {

/// Sorts the rows stably by `bits` of one column of numbers. The result is in `current`.
template <std::size_t KeyColumn, class Exec, class Rows>
void radix_sort_rows(std::string const& label, Exec const& exec, Index count, Buffers<Rows>& rows,
                     BitField bits, Scratch<Exec> scratch) {
  using Key = KeyOfColumn<KeyColumn, Rows>;
  if (count <= 1 || bits.width() <= 0) return;
  constexpr bool by_vendor =
      backend::Traits<Exec>::has_vendor_library && suits_vendor<KeyColumn, Rows>;
  if constexpr (by_vendor && std::is_integral_v<Key>) {
    radix_sort_vendor<KeyColumn>(label, exec, count, rows, bits, scratch);
  } else if constexpr (backend::uses_teams<Exec>) {
    if constexpr (by_vendor) {
      // The vendor numbers a float's bits in another way, so it gets only whole ones.
      if (bits.width() == 8 * sizeof(Key))
        return radix_sort_vendor<KeyColumn>(label, exec, count, rows, bits, scratch);
    }
    radix_sort_gpu<KeyColumn>(label, exec, count, rows, bits, scratch);
  } else {
    radix_sort_cpu<KeyColumn>(label, exec, count, rows, bits, scratch);
  }
}

/// The same for arrays that the algorithms own: keys, and values that move with them.
template <class Exec, class Key, class... Values>
void radix_sort(std::string const& label, Exec const& exec, Index count, BitField bits,
                Scratch<Exec> scratch, DoubleBuffer<Key>& keys, DoubleBuffer<Values>&... values) {
  Buffers<Table<Key*, Values*...>> rows{{{keys.current, values.current...}},
                                        {{keys.spare, values.spare...}}};
  radix_sort_rows<0>(label, exec, count, rows, bits, scratch);
  if (korral::get<0>(rows.current.columns) == keys.current) return;
  keys.flip();
  (values.flip(), ...);
}

}  // namespace korral::detail
