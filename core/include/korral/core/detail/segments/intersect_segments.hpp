// Counts triangles by hashing each CSR row and probing it with its neighbours' rows. Matches are
// counted beside the hash table, so a vertex's total in main memory is updated once for each arc,
// and not once for each triangle.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/detail/segments/intersect_segments_cpu.hpp>
#include <korral/core/detail/segments/intersect_segments_gpu.hpp>

namespace korral::detail {

/// For each segment s, each item t of s, and each item that s and t share, adds one to the totals
/// of s, t and that item, through calls of add(id, count) from any thread. A segment's items must
/// differ, and be fewer than 2^31.
template <class Exec, class Id, class Offset, class Add>
void intersect_segments(std::string const& label, Exec const& exec, Index segments,
                        Offset const* offsets, Id const* items, Add const& add) {
  Intersections<Id, Offset, Add> const all{segments, offsets, items, add};
  if constexpr (backend::uses_teams<Exec>) {
    using Kernel = IntersectSegmentsGpu<Exec, Id, Offset, Add>;
    Index const teams = std::min(segments, 16 * backend::resident_teams(exec));
    backend::for_each_team<typename Kernel::Shared>(label, exec, teams, Kernel{all, teams});
  } else {
    Index const chunks = std::min<Index>(ceil_div(segments, 64), 256 * exec.concurrency());
    backend::for_each_chunk(label, exec, chunks, [=](Index c) {
      IntersectSegmentsCpu<Id, Offset, Add>(all).run(part_begin(segments, chunks, c),
                                                     part_begin(segments, chunks, c + 1));
    });
  }
}

}  // namespace korral::detail
