// Segmented sort in place, which orders a graph's CSR rows. It takes the segments in batches, so
// that scratch memory is a small part of the array's size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <korral/core/detail/sorting/sort_segments_cpu.hpp>
#include <korral/core/detail/sorting/sort_segments_gpu.hpp>

namespace korral::detail {

/// Orders each segment by key, and equal keys by value, which must not be NaN. Fences `exec`.
template <class Exec, class Offset, class Key, class Value>
KORRAL_HOLDS_LAMBDAS void sort_segments(std::string const& label, Exec const& exec,
                                        SegmentedItems<Offset, Key, Value> const& all,
                                        bool mark_duplicates, Scratch<Exec> scratch) {
  constexpr int most_batches = 32;
  using Cuts = Kokkos::Array<PathPoint, most_batches + 1>;
  Index const batches = std::clamp<Index>(all.items >> 17, 1, most_batches);
  auto* const device_cuts = scratch.template take<Cuts>(exec, 1);
  backend::for_each_index(
      label + "::cut", exec, most_batches + 1, KOKKOS_LAMBDA(Index k) {
        Index const item = part_begin(all.items, batches, Kokkos::min(k, batches));
        Index const segment = partition_point(Index{0}, all.segments, [&](Index s) {
          return static_cast<Index>(all.offsets[s]) < item;
        });
        (*device_cuts)[k] = {segment, static_cast<Index>(all.offsets[segment])};
      });
  Cuts const cuts = read_back(label, exec, device_cuts);
  Index longest = 0;
  for (Index k = 0; k < batches; ++k) longest = std::max(longest, cuts[k + 1].item - cuts[k].item);

  for (Index k = 0; k < batches; ++k) {
    Scratch<Exec> buffer = scratch;
    SegmentBatch const batch{cuts[k], cuts[k + 1]};
    Index const values = has_values<Value> ? longest : 0;
    if constexpr (backend::uses_teams<Exec>) {
      auto const keys = take_double_buffer<std::uint64_t>(exec, longest, buffer);
      auto const moved = take_double_buffer<Value>(exec, values, buffer);
      sort_segments_gpu(label, exec, batch, all, mark_duplicates, keys, moved, buffer);
    } else {
      auto* const keys = buffer.template take<Key>(exec, longest);
      sort_segments_cpu(label, exec, batch, all, mark_duplicates, keys,
                        buffer.template take<Value>(exec, values));
    }
  }
}

}  // namespace korral::detail
