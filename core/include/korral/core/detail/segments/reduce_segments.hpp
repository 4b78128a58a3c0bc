// A load-balanced reduction of each segment, on the tiles of merge_path.hpp. A tile finishes the
// segments that lie within it. The first one to end in it may have begun earlier, so a scan over
// what each tile leaves open completes those.
#pragma once

#include <korral/core/detail/scans/scan.hpp>
#include <korral/core/detail/segments/reduce_segments_cpu.hpp>
#include <korral/core/detail/segments/reduce_segments_gpu.hpp>

namespace korral::detail {

/// Calls store(s, total) for each segment s in [0, segments), with the total, in order, of
/// value(s, i) over i in [offset(s), offset(s + 1)). `most_items` bounds the items of all segments.
/// value may be called more than once for an item.
template <class Options = SegmentOptions, class T, class Exec, class Offset, class Value, class Op,
          class Store>
void reduce_segments(std::string const& label, Exec const& exec, Index segments, Index most_items,
                     Offset const& offset, T const& identity, Op const& op, Value const& value,
                     Store const& store, Scratch<Exec> scratch) {
  if (segments <= 0) return;
  using Reducer = SegmentReducer<Options, T, Exec, Offset, Value, Op, Store>;
  constexpr Index tile = path_tile<Exec, Reducer::steps>;
  Index const tiles = ceil_div(segments + most_items, tile);
  auto* const corners = scratch.template take<PathPoint>(exec, tiles + 1);
  auto* const heads = scratch.template take<T>(exec, tiles);
  auto* const tails = scratch.template take<SegmentedValue<T>>(exec, tiles);
  using StoreSum = typename Reducer::StoreSum;
  auto* const store_sums = scratch.template take<StoreSum>(exec, tiles);
  Reducer const reducer{offset, value,   op,    identity, store,     segments,
                        tiles,  corners, heads, tails,    store_sums};
  if constexpr (backend::uses_teams<Exec>) {
    reduce_segments_gpu<T>(label, exec, reducer, most_items, scratch);
  } else {
    reduce_segments_cpu<T>(label, exec, reducer, scratch);
  }
}

template <class Body>
struct CallForEffect {
  Body body;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index segment, Index item) const {
    body(segment, item);
    return 0;
  }
};

struct StoreNothing {
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index /*segment*/, int /*total*/) const {}
};

/// Calls body(s, i), at least once, for each item i of each segment s.
template <class Exec, class Offset, class Body>
void for_each_item(std::string const& label, Exec const& exec, Index segments, Index items,
                   Offset const* offsets, Body const& body, Scratch<Exec> scratch) {
  reduce_segments(label, exec, segments, items, ReadArray<Offset>{offsets}, 0, Plus{},
                  CallForEffect<Body>{body}, StoreNothing{}, scratch);
}

}  // namespace korral::detail
