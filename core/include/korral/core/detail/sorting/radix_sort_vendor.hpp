// Hands a radix sort to the vendor's library (CUB), for the tables that it can take.
#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include <korral/core/backend/vendor_sort.hpp>
#include <korral/core/detail/sorting/radix_sort_common.hpp>

namespace korral::detail {

template <class T>
inline constexpr bool is_word = (sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T);

/// The vendor sorts one plain array of words, and moves at most one other with it.
template <std::size_t KeyColumn, class Rows>
inline constexpr bool suits_vendor = false;

template <std::size_t KeyColumn, class... Cells>
inline constexpr bool suits_vendor<KeyColumn, Table<Cells*...>> =
    sizeof...(Cells) <= 2 && (is_word<Cells> && ...);

template <class Key>
using VendorKey = std::conditional_t<
    std::is_floating_point_v<Key>, Key,
    std::conditional_t<std::is_signed_v<Key>, std::make_signed_t<BitsOf<Key>>, BitsOf<Key>>>;

/// To the vendor, NaNs with the sign bit are least. If there are any, this rotates them to the
/// other end.
template <std::size_t KeyColumn, class Rows>
struct RotateNans {
  static constexpr Index threads = 1 << 15;

  Rows sorted;
  Rows spare;
  Index count;
  bool descending;
  Index* leading;  ///< How many rows go from the front to the back.
  int phase;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    if (phase == 0) {
      *leading =
          partition_point(Index{0}, count,
                          [&](Index i) {
                            auto const key = sorted.template cell<KeyColumn>(i);
                            return (Kokkos::isnan(key) && Kokkos::signbit(key)) != descending;
                          }) %
          count;
      return;
    }
    for (Index i = thread; *leading != 0 && i < count; i += threads) {
      if (phase == 1) spare.put(i, sorted, (i + *leading) % count);
      if (phase == 2) sorted.put(i, spare, i);
    }
  }
};

template <std::size_t KeyColumn, class Exec, class Rows>
void radix_sort_vendor(std::string const& label, Exec const& exec, Index count, Buffers<Rows>& rows,
                       BitField bits, Scratch<Exec> scratch) {
  auto const column = [&]<std::size_t C, class As>() {
    return DoubleBuffer<As>{reinterpret_cast<As*>(korral::get<C>(rows.current.columns)),
                            reinterpret_cast<As*>(korral::get<C>(rows.spare.columns))};
  };
  using Key = VendorKey<KeyOfColumn<KeyColumn, Rows>>;
  auto const keys = column.template operator()<KeyColumn, Key>();
  auto job = [&] {
    if constexpr (Rows::width == 1) {
      return backend::VendorSortJob<Key, void>{count, bits.begin, bits.end, keys.current,
                                               keys.spare};
    } else {
      using Value = BitsOf<KeyOfColumn<1 - KeyColumn, Rows>>;
      auto const values = column.template operator()<1 - KeyColumn, Value>();
      return backend::VendorSortJob<Key, Value>{
          count, bits.begin, bits.end, keys.current, keys.spare, values.current, values.spare};
    }
  }();
  job.descending = bits.descending;
  if (backend::vendor_radix_sort(label, exec, job, scratch)) rows.flip();
  if constexpr (std::is_floating_point_v<Key>) {
    using Rotate = RotateNans<KeyColumn, Rows>;
    auto* const leading = scratch.template take<Index>(exec, 1);
    for (int phase = 0; phase < 3; ++phase) {
      backend::for_each_index(
          label + "::nans", exec, phase == 0 ? 1 : Rotate::threads,
          Rotate{rows.current, rows.spare, count, bits.descending, leading, phase});
    }
  }
}

}  // namespace korral::detail
