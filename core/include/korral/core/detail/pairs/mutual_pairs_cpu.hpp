// The CPU schedule of all_pairs under Newton's third law: each pair is evaluated once, for both of
// its members. The set is cut into tiles, which are paired in a round robin. In a round each tile
// has one partner, so no two threads write to one sum, and the order of the additions is fixed.
// Pairs within a tile, and the last few items, are left to all_pairs_cpu.hpp.
#pragma once

#include <korral/core/backend/launch.hpp>
#include <korral/core/detail/pairs/simd_arrays.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class Problem>
struct MutualPairsCpu {
  using Vectors = SimdArrays<Problem>;
  using Sum = typename Problem::Sum;
  static constexpr int width = Vectors::width;
  static constexpr int per_thread = Vectors::per_thread;
  static constexpr Index tile = 512;
  /// The broadcast items whose sums are kept as vectors at one time, in the first-level cache.
  static constexpr int batch = 64;

  /// `width` items, one in each SIMD lane.
  struct Group {
    typename Vectors::Targets targets;
    typename Vectors::Sources sources;
    typename Vectors::Sums sums;
  };

  /// An item that is broadcast to all lanes.
  struct Single {
    typename Problem::Target target;
    Sum sum;
  };

  Problem problem;
  typename Problem::Source const* sources;
  Index tiles = 0;
  Group* groups = nullptr;
  Single* singles = nullptr;

  Index covered() const { return tiles * tile; }

  Sum sum_of(Index i) const {
    Sum sum = Vectors::lane(groups[i / width].sums, static_cast<int>(i % width));
    add_to(sum, singles[i].sum);
    return sum;
  }

  /// Covers nothing unless the two sets are one, with enough tiles to keep the threads busy.
  template <class Exec>
  void run(std::string const& label, Exec const& exec, Scratch<Exec>& scratch) {
    if (!problem.skip_diagonal || problem.targets != problem.sources ||
        problem.targets / tile < 4 * exec.concurrency()) {
      return;
    }
    cover(label, exec, problem.targets / tile, scratch);
    for (Index round = 0; round < tiles; ++round) {
      backend::for_each_chunk(label, exec, tiles, [*this, round](Index a) {
        if (Index const b = (round + tiles - a) % tiles; a < b) interact_tiles(a, b);
      });
    }
  }

  template <class Exec>
  void cover(std::string const& label, Exec const& exec, Index count, Scratch<Exec>& scratch) {
    tiles = count;
    groups = scratch.template take<Group>(exec, covered() / width);
    singles = scratch.template take<Single>(exec, covered());
    backend::for_each_index(label + "::pack", exec, covered() / width,
                            [*this](Index g) { pack(g); });
  }

  void interact_tiles(Index a, Index b) const {
    for (Index first = b * tile; first < (b + 1) * tile; first += batch) interact(a, first);
  }

  void pack(Index g) const {
    for (Index i = g * width; i < (g + 1) * width; ++i) singles[i] = {problem.target(i), {}};
    groups[g] = {Vectors::gather([&](int k) { return singles[g * width + k].target; }),
                 Vectors::gather([&](int k) { return sources[g * width + k]; }),
                 Vectors::broadcast(Sum{})};
  }

  /// All pairs of tile `a` with the batch that starts at `first`.
  [[gnu::flatten]] void interact(Index a, Index first) const {
    typename Vectors::Sums reactions[batch];
    std::fill_n(reactions, batch, Vectors::broadcast(Sum{}));
    for (Index g = a * tile / width; g < (a + 1) * tile / width; g += per_thread) {
      auto const own = make_array<per_thread>([&](Index v) { return groups[g + v]; });
      auto sums = Vectors::template zeros<per_thread>();
      for (int j = 0; j < batch; ++j) {
        auto const target = Vectors::broadcast(singles[first + j].target);
        auto const source = Vectors::broadcast(sources[first + j]);
        auto reaction = reactions[j];
        for (int v = 0; v < per_thread; ++v) {
          auto const both = problem.pair.mutual(own[v].targets, own[v].sources, target, source);
          add_to(sums[v], both[0]);
          add_to(reaction, both[1]);
        }
        reactions[j] = reaction;
      }
      for (int v = 0; v < per_thread; ++v) add_to(groups[g + v].sums, sums[v]);
    }
    for (int j = 0; j < batch; ++j) {
      add_to(singles[first + j].sum, make_array<Sum::size()>([&](std::size_t c) {
               return backend::lane_sum(reactions[j][c]);
             }));
    }
  }
};

}  // namespace korral::detail
