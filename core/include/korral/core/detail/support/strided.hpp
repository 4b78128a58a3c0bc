// Users' Views reach the kernels as a pointer and a stride. One compiled kernel then serves every
// layout and memory trait, which is what lets the algorithms come compiled.
#pragma once

#include <string_view>
#include <type_traits>

#include <korral/core/backend/traits.hpp>
#include <korral/core/detail/support/rules.hpp>
#include <korral/core/error.hpp>
#include <korral/core/index.hpp>

namespace korral::detail {

template <class T>
struct Strided {
  T* data = nullptr;
  Index size = 0;
  Index stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](Index i) const { return data[i * stride]; }
  KOKKOS_FUNCTION Strided<T const> as_const() const { return {data, size, stride}; }
};

// Public functions have applied these rules already.

template <class Exec, class View>
Strided<typename View::value_type> strided(View const& view) {
  static_assert(accepts<InputArray<Exec, View>>);
  return {view.data(), static_cast<Index>(view.extent(0)), static_cast<Index>(view.stride(0))};
}

template <class Exec, class View>
Strided<typename View::non_const_value_type> writable(View const& view) {
  static_assert(accepts<OutputArray<Exec, View>>);
  return strided<Exec>(view);
}

/// Column `c` of a two-dimensional View.
template <class View>
Strided<typename View::value_type> column(View const& view, int c) {
  if (view.extent(0) == 0) return {};
  return {view.data() + c * view.stride(1), static_cast<Index>(view.extent(0)),
          static_cast<Index>(view.stride(0))};
}

inline void require_size(std::string_view function, std::string_view name, Index size,
                         Index expected) {
  if (size != expected) fail(function, name, " has ", size, " entries, but needs ", expected);
}

}  // namespace korral::detail
