// The GPU schedule of all_pairs where the pairs are so few that only latency counts. Several
// threads share each target's sources, so one short kernel does it all.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/pairs/all_pairs_common.hpp>

namespace korral::detail {

template <class Exec, class Problem, class Store>
struct FewPairsGpu {
  using Team = backend::Team<Exec>;
  using Sum = typename Problem::Sum;
  static constexpr int lanes = std::min(Team::size, 32);
  static constexpr int targets_per_team = Team::size / lanes;
  static constexpr Index most_items = Index{8} * Team::size;

  struct Shared {
    Sum sums[lanes][targets_per_team];
  };

  Problem problem;
  Store store;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    int const own = team.rank() % targets_per_team;
    int const lane = team.rank() / targets_per_team;
    Index const i = team.index() * targets_per_team + own;
    auto const target = problem.target(Kokkos::min(i, problem.targets - 1));
    Sum sum{};
    KORRAL_UNROLL(8)
    for (Index j = lane; j < problem.sources; j += lanes) {
      auto const source = problem.source(j);
      if (!problem.skip_diagonal || j != i) add_to(sum, problem.pair(target, source));
    }
    shared.sums[lane][own] = sum;
    team.barrier();
    if (lane != 0 || i >= problem.targets) return;
    KORRAL_UNROLL(lanes)
    for (int other = 1; other < lanes; ++other) add_to(sum, shared.sums[other][own]);
    store(i, sum);
  }
};

}  // namespace korral::detail
