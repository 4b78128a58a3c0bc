// The CPU schedule of merge_sort: a thread writes one tile of each pass.
#pragma once

#include <string>

#include <korral/core/detail/sorting/merge_sort_common.hpp>

namespace korral::detail {

template <class Exec, class Rows, class KeyOf, class Compare>
struct MergeTileCpu {
  static constexpr int tile = 2048;

  MergePass<Rows, KeyOf, Compare> pass;

  KOKKOS_FUNCTION void operator()(Index t) const {
    Index const end = Kokkos::min((t + 1) * tile, pass.count);
    auto const merge = [&](Rows const& source, Rows const& target, Index run) {
      merge_stretch(t * tile, end, run, pass.count, pass.row_order(source),
                    [&](Index out, Index i) { target.put(out, source, i); });
    };
    merge(pass.from, pass.to, Kokkos::max(pass.width, Index{1}));
    // Ten more passes in the cache finish the tile, and leave it in `to`.
    for (Index run = 2; pass.width == 0 && run < tile; run *= 4) {
      merge(pass.to, pass.from, run);
      merge(pass.from, pass.to, 2 * run);
    }
  }

  void launch(std::string const& label, Exec const& exec) const {
    backend::for_each_chunk(label, exec, ceil_div(pass.count, tile), *this);
  }
};

}  // namespace korral::detail
