// The CPU schedule of pairs_between: a thread takes one pair of tiles, as in mutual_pairs_cpu.hpp.
#pragma once

#include <string>

#include <korral/core/detail/pairs/mutual_pairs_cpu.hpp>
#include <korral/core/detail/pairs/pairs_between_common.hpp>

namespace korral::detail {

template <class Exec, class Problem, class Store>
void pairs_between_cpu(std::string const& label, Exec const& exec, Index first_size,
                       Problem const& problem, Store const& store, Scratch<Exec> scratch) {
  using Tiles = MutualPairsCpu<Problem>;
  Index const count = problem.targets;
  auto* const sources = scratch.template take<typename Problem::Source>(exec, count);
  backend::for_each_index(label + "::pack", exec, count,
                          [=](Index j) { sources[j] = problem.source(j); });
  Tiles tiles{problem, sources};
  tiles.cover(label, exec, count / Tiles::tile, scratch);
  TileRounds const plan{first_size / Tiles::tile, (count - first_size) / Tiles::tile};
  for (Index round = 0; round < plan.rounds(); ++round) {
    backend::for_each_chunk(label, exec, plan.first_tiles, [=](Index a) {
      if (Index const b = plan.partner(a, round); b >= 0) tiles.interact_tiles(a, b);
    });
  }
  backend::for_each_index(label + "::store", exec, count,
                          [=](Index i) { store(i, tiles.sum_of(i)); });
}

}  // namespace korral::detail
