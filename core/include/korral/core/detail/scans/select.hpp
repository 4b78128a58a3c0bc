// Stream compaction: a prefix sum over the kept items gives each its place in the output.
#pragma once

#include <korral/core/detail/scans/scan.hpp>

namespace korral::detail {

template <class Keep>
struct CountKept {
  Keep keep;

  KOKKOS_FORCEINLINE_FUNCTION Index operator()(Index i) const { return keep(i) ? 1 : 0; }
};

template <class Place, class Count>
struct PlaceKept {
  Place place;
  Index last;
  Count* kept;

  bool wants(Index i, Index before, Index through) const {
    return (through - before) + Index{i == last} != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Index i, Index before, Index through) const {
    if (through != before) place(i, before);
    if (i == last) *kept = static_cast<Count>(through);
  }
};

template <class Count>
struct ClearCount {
  static_assert(std::is_integral_v<Count>,
                "korral: a View that takes a count must hold an integer");
  Count* count;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const { *count = 0; }
};

template <class Exec, class Count>
void clear_count(std::string const& label, Exec const& exec, Count* count) {
  backend::for_each_index(label, exec, 1, ClearCount<Count>{count});
}

/// Calls place(i, rank) for each i in [0, count) with keep(i), ranked in order, and writes how many
/// there are to `kept`, in the memory of `exec`.
template <class Exec, class Keep, class Place, class Count>
void select_indices(std::string const& label, Exec const& exec, Index count, Keep const& keep,
                    Place const& place, Count* kept, Scratch<Exec> scratch) {
  if (count <= 0) clear_count(label, exec, kept);
  scan_indices<Index>(label, exec, count, CountKept<Keep>{keep}, Plus{},
                      PlaceKept<Place, Count>{place, count - 1, kept}, scratch);
}

/// The same, but returns how many. Fences `exec`.
template <class Exec, class Keep, class Place>
Index select_indices(std::string const& label, Exec const& exec, Index count, Keep const& keep,
                     Place const& place, Scratch<Exec> scratch) {
  auto* const kept = scratch.template take<Index>(exec, 1);
  select_indices(label, exec, count, keep, place, kept, scratch);
  return read_back(label, exec, kept);
}

}  // namespace korral::detail
