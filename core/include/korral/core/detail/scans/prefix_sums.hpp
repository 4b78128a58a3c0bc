// Where each of some parts begins, if they lie in a row.
#pragma once

#include <korral/core/detail/scans/scan.hpp>

namespace korral::detail {

/// The prefix sums of size(i), with a closing one.
template <class Exec, class Size>
KORRAL_HOLDS_LAMBDAS Index const* prefix_sums(std::string const& label, Exec const& exec,
                                              Index count, Size const& size,
                                              Scratch<Exec>& scratch) {
  auto* const sums = scratch.template take<Index>(exec, count + 1);
  scan_indices<Index>(
      label, exec, count + 1, KOKKOS_LAMBDA(Index i) { return i < count ? size(i) : 0; }, Plus{},
      KOKKOS_LAMBDA(Index i, Index before, Index) { sums[i] = before; }, scratch);
  return sums;
}

}  // namespace korral::detail
