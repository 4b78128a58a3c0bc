// Makes Views, and copies between them and the host vectors that readers and writers use. Both
// copies fence `exec`.
#pragma once

#include <concepts>
#include <vector>

#include <korral/core/detail/support/rules.hpp>
#include <korral/core/error.hpp>
#include <korral/core/workspace.hpp>

namespace korral {

/// A new, uninitialised View in the memory of `exec`, allocated as Korral allocates its own: on
/// huge pages where the host has them, and with a `MemoryError` that names the size if it doesn't
/// fit.
template <class View, class Exec, std::integral... Columns>
View uninitialized_view(std::string const& label, Exec const& exec, Index rows,
                        Columns... columns) {
  if (rows < 0 || ((columns < 0) || ...)) detail::fail(label, "an extent is negative");
  return detail::allocate<View>(label, exec, rows, static_cast<Index>(columns)...);
}

/// A new View of `values` in the memory of `exec`: a list, or with `Columns` > 1 a table, row by
/// row.
template <std::size_t Columns = 1, class Exec, class T>
auto to_device(Exec const& exec, std::vector<T> const& values) {
  using Shape = std::conditional_t<Columns == 1, T*, T* [Columns]>;
  if (values.size() % Columns != 0) {
    detail::fail("korral::to_device", values.size(), " values don't make rows of ", Columns);
  }
  auto view =
      detail::allocate<Kokkos::View<Shape, Kokkos::LayoutRight, typename Exec::memory_space>>(
          "korral::core::to_device::result", exec, static_cast<Index>(values.size() / Columns));
  Kokkos::deep_copy(
      exec, view,
      typename Kokkos::View<Shape, Kokkos::LayoutRight, Kokkos::HostSpace>::const_type(
          values.data(), view.extent(0)));
  exec.fence("korral::core::to_device::copy");
  return view;
}

/// The values of a contiguous View, row by row.
template <class Exec, class View>
std::vector<typename View::non_const_value_type> to_host(Exec const& exec, View const& view) {
  static_assert(View::rank <= 1 || std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>,
                "korral::to_host: a View of several dimensions must be LayoutRight");
  using T = typename View::non_const_value_type;
  // Not by span(), which in Kokkos 4 counts the gap after the last row.
  std::size_t dense = 1;
  for (std::size_t d = View::rank; d-- > 0 && view.size() != 0; dense *= view.extent(d)) {
    if (view.extent(d) > 1 && view.stride(d) != dense) {
      detail::fail("korral::to_host", "the View has gaps: its dimension ", d, " has stride ",
                   view.stride(d), ", not ", dense, "; copy it into a contiguous one first");
    }
  }
  std::vector<T> values(view.size());
  Kokkos::deep_copy(exec, Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()),
                    Kokkos::View<T const*, typename View::memory_space>(view.data(), view.size()));
  exec.fence("korral::core::to_host::copy");
  return values;
}

KORRAL_IMPL_USAGE(to_device, "to_device(exec, std_vector)");
KORRAL_IMPL_USAGE(to_host, "to_host(exec, view)");

}  // namespace korral
