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

/// Groups of CSR rows.
template <class Id, class Offset>
struct RowGroups {
  Offset const* offsets;
  Id const* rows;
  Index count;
  Index const* starts = nullptr;  ///< Where each group begins in `rows`. If null, each row is one.

  KOKKOS_FORCEINLINE_FUNCTION Index first(Index group) const {
    return starts != nullptr ? starts[group] : group;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index begin(Index place) const {
    return static_cast<Index>(offsets[rows[place]]);
  }
  KOKKOS_FORCEINLINE_FUNCTION Index end(Index place) const {
    return static_cast<Index>(offsets[rows[place] + 1]);
  }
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

template <class Id, class Offset, class Vote, class T, class Op, class Score, class Store>
struct TallyProblem {
  using Total = T;

  RowGroups<Id, Offset> groups;
  Index keys;  ///< All lie below this, which is less than 2^31.
  Vote vote;
  T identity;
  Op op;
  Score score;
  Store store;
};

}  // namespace korral::detail
