// The arguments and the hash table that the two schedules of tally_groups share.
#pragma once

#include <cstdint>

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

/// A weight for a key. It counts for nothing if the key is `none`.
struct KeyWeight {
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t key = none;
  std::int64_t weight = 0;
};

/// Where the search for a key starts, in a table of `slots`, which are fewer than 2^32.
KOKKOS_FORCEINLINE_FUNCTION Index home_slot(std::uint32_t key, Index slots) {
  return static_cast<Index>(std::uint64_t{key * 0x9e3779b1U} * static_cast<std::uint64_t>(slots) >>
                            32);
}

/// A `score` that must be called exactly once for each key, and has no result.
template <class Visit>
struct VisitTally {
  Visit visit;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(Index group, std::int32_t key,
                                             std::int64_t total) const {
    visit(group, key, total);
    return 0;
  }
};

template <class Score>
inline constexpr bool only_visits = false;
template <class Visit>
inline constexpr bool only_visits<VisitTally<Visit>> = true;

/// `groups` has size(), the range places(group), and the CSR row vertex(place).
template <class Offset, class Groups, class Vote, class T, class Op, class Score, class Store>
struct TallyProblem {
  Offset const* offsets;
  Index all_items;  ///< Of all rows, in a group or not.
  Groups groups;
  Index keys;  ///< All lie below this, which is less than 2^31.
  Vote vote;
  T identity;
  Op op;
  Score score;
  Store store;

  KOKKOS_FORCEINLINE_FUNCTION Index row(Index place) const {
    return static_cast<Index>(groups.vertex(place));
  }
  KOKKOS_FORCEINLINE_FUNCTION Index begin(Index r) const { return static_cast<Index>(offsets[r]); }

  KOKKOS_FORCEINLINE_FUNCTION Index items_in(Index first_place, Index end_place) const {
    Index items = 0;
    for (Index place = first_place; place < end_place; ++place)
      items += begin(row(place) + 1) - begin(row(place));
    return items;
  }
};

}  // namespace korral::detail
