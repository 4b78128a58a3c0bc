// The GPU schedule of pairs_between: a warp takes one pair of tiles, as in mutual_pairs_gpu.hpp.
#pragma once

#include <algorithm>
#include <string>

#include <korral/core/detail/pairs/mutual_pairs_gpu.hpp>
#include <korral/core/detail/pairs/pairs_between_common.hpp>

namespace korral::detail {

template <class Exec, class Problem>
struct PairsBetweenGpu {
  MutualPairsGpu<Exec, Problem> tiles;
  TileRounds plan;

  KOKKOS_FUNCTION void operator()(WholeWarp<Exec> const& group) const {
    constexpr Index tile = MutualPairsGpu<Exec, Problem>::tile;
    Index const own = group.index() % plan.first_tiles;
    Index const turn = group.index() / plan.first_tiles;
    Index const other = plan.partner(own, tiles.first_round + turn);
    if (other < 0) return;
    tiles.template interact<false>(group, own * tile, other * tile, false,
                                   tiles.sums + turn * tiles.problem.targets);
  }
};

template <class Exec, class Problem, class Store>
KORRAL_HOLDS_LAMBDAS void pairs_between_gpu(std::string const& label, Exec const& exec,
                                            Index first_size, Problem const& problem,
                                            Store const& store, Scratch<Exec> scratch) {
  using Tiles = MutualPairsGpu<Exec, Problem>;
  using Sum = typename Problem::Sum;
  Index const count = problem.targets;
  TileRounds const plan{first_size / Tiles::tile, (count - first_size) / Tiles::tile};
  Index const at_once =
      std::min(plan.rounds(), ceil_div(2 * exec.concurrency() / Tiles::lanes, plan.rounds()));
  auto* const sources = scratch.template take<typename Tiles::Source>(exec, count);
  auto* const totals = scratch.template take<Sum>(exec, count);
  auto* const sums = scratch.template take<Sum>(exec, at_once * count);
  backend::for_each_index(
      label + "::pack", exec, count, KOKKOS_LAMBDA(Index j) {
        sources[j] = {problem.source(j)};
        totals[j] = {};
      });
  for (Index first = 0; first < plan.rounds(); first += at_once) {
    Index const taken = std::min(at_once, plan.rounds() - first);
    // The two sets' sums don't overlap, so the second's need no offset of tiles.
    backend::for_each_warp<backend::Traits<Exec>::warp_size>(
        label, exec, taken * plan.first_tiles,
        PairsBetweenGpu<Exec, Problem>{{problem, sources, 0, first, sums}, plan});
    backend::for_each_index(
        label + "::add", exec, count, KOKKOS_LAMBDA(Index i) {
          Sum sum{};
          for (Index turn = 0; turn < taken; ++turn) {
            if (plan.partner(i / Tiles::tile, first + turn) >= 0)
              add_to(sum, sums[turn * count + i]);
          }
          add_to(totals[i], sum);
        });
  }
  backend::for_each_index(
      label + "::store", exec, count, KOKKOS_LAMBDA(Index i) { store(i, totals[i]); });
}

}  // namespace korral::detail
