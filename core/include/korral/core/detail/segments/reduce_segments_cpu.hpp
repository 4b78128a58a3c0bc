// The CPU schedule of reduce_segments: a thread reduces one merge-path tile, segment by segment.
#pragma once

#include <korral/core/detail/scans/scan_cpu.hpp>
#include <korral/core/detail/segments/reduce_segments_common.hpp>

namespace korral::detail {

template <class Reducer>
void reduce_tile_cpu(Reducer const& shared, Index t) {
  // The compiler keeps a local copy in registers, since it knows that no store changes it.
  Reducer reducer = shared;
  using T = decltype(Reducer::identity);
  PathPoint const end = reducer.corners[t + 1];
  Index const first_segment = reducer.corners[t].segment;
  Index item = reducer.corners[t].item;
  auto const fold_until = [&](Index segment, Index stop) {
    T total = reducer.identity;
    for (Index i = item; i < stop; ++i)
      total = reducer.op(total, static_cast<T>(reducer.value(segment, i)));
    item = stop;
    return total;
  };
  typename Reducer::StoreSum stored{};
  for (Index segment = first_segment; segment < end.segment; ++segment) {
    T const total = fold_until(segment, static_cast<Index>(reducer.offset(segment + 1)));
    if (segment == first_segment) {
      reducer.heads[t] = total;
    } else {
      stored = stored + store_segment<typename Reducer::Options>(reducer.store, segment, total);
    }
  }
  reducer.store_sums[t] = stored;
  reducer.tails[t] = {fold_until(end.segment, end.item), end.segment > first_segment};
}

template <class T, class Exec, class Reducer>
void reduce_segments_cpu(std::string const& label, Exec const& exec, Reducer const& reducer,
                         Scratch<Exec> scratch) {
  using Open = SegmentedValue<T>;
  using StoreSum = typename Reducer::StoreSum;
  backend::for_each_index(label + "::cut", exec, reducer.tiles + 1,
                          [=](Index t) { reducer.cut(t); });
  backend::for_each_chunk(label, exec, reducer.tiles,
                          [=](Index t) { reduce_tile_cpu(reducer, t); });
  scan_cpu<Open>(
      label + "::join", exec, reducer.tiles, ReadArray<Open>{reducer.tails},
      SegmentedOp<decltype(reducer.op)>{reducer.op},
      [=](Index t, Open const& before, Open const& /*through*/) { reducer.join(t, before.value); },
      scratch);
  if constexpr (Reducer::Options::sums_stores) {
    reduce_indices(label + "::tally", exec, reducer.tiles, StoreSum{}, Plus{},
                   ReadArray<StoreSum>{reducer.store_sums}, reducer.store.total, scratch);
  }
}

}  // namespace korral::detail
