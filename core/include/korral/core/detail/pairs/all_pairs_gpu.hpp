// The GPU schedule of all_pairs. A team stages a tile of sources in shared memory, and each thread
// applies every source to several targets that it holds in registers. The sources are also cut into
// slices, so that few targets still fill the device; a second kernel adds the slices in order.
// Nyland, Harris and Prins, "Fast N-body simulation with CUDA", 2007.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/pairs/few_pairs_gpu.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class Exec, class Problem, int PerThread>
struct AllPairsGpu {
  using Team = backend::Team<Exec>;
  using Sum = typename Problem::Sum;
  static constexpr int per_thread = PerThread;
  static constexpr int target_tile = per_thread * Team::size;

  struct alignas(16) Shared {
    typename Problem::Source sources[Team::size];
  };

  Problem problem;
  Index slices;
  Sum* slice_sums;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const slice = team.index() % slices;
    Index const first_target = team.index() / slices * target_tile;
    auto const target_of = [&](int k) {
      return first_target + Index{k} * Team::size + team.rank();
    };
    typename Problem::Target targets[per_thread];
    Sum totals[per_thread] = {};
    KORRAL_UNROLL(4)
    for (int k = 0; k < per_thread; ++k) {
      targets[k] = problem.target(Kokkos::min(target_of(k), problem.targets - 1));
    }

    Index const source_tiles = ceil_div(problem.sources, Team::size);
    Index const end = part_begin(source_tiles, slices, slice + 1) * Team::size;
    for (Index first = part_begin(source_tiles, slices, slice) * Team::size; first < end;
         first += Team::size) {
      auto const count = static_cast<int>(Kokkos::min(problem.sources - first, Index{Team::size}));
      if (team.rank() < count) shared.sources[team.rank()] = problem.source(first + team.rank());
      team.barrier();
      Sum sums[per_thread] = {};  // Summing tile by tile keeps a long sum accurate.
      bool const on_diagonal =
          problem.skip_diagonal && first >= first_target && first < first_target + target_tile;
      if (count == Team::size && !on_diagonal) {
        KORRAL_UNROLL(8)
        for (int j = 0; j < Team::size; ++j) {
          auto const source = shared.sources[j];
          KORRAL_UNROLL(4)
          for (int k = 0; k < per_thread; ++k) add_to(sums[k], problem.pair(targets[k], source));
        }
      } else {
        int const own = on_diagonal ? static_cast<int>(target_of(0) - first) : Team::size;
        KORRAL_UNROLL(4)
        for (int j = 0; j < count; ++j) {
          auto const source = shared.sources[j];
          KORRAL_UNROLL(4)
          for (int k = 0; k < per_thread; ++k) {
            if (j != own + k * Team::size) add_to(sums[k], problem.pair(targets[k], source));
          }
        }
      }
      KORRAL_UNROLL(4)
      for (int k = 0; k < per_thread; ++k) add_to(totals[k], sums[k]);
      team.barrier();
    }

    KORRAL_UNROLL(4)
    for (int k = 0; k < per_thread; ++k) {
      if (target_of(k) < problem.targets) {
        slice_sums[slice * problem.targets + target_of(k)] = totals[k];
      }
    }
  }
};

template <int PerThread, class Exec, class Problem, class Store>
KORRAL_HOLDS_LAMBDAS void all_pairs_tiled(std::string const& label, Exec const& exec,
                                          Problem const& problem, Store const& store,
                                          Scratch<Exec> scratch) {
  using Kernel = AllPairsGpu<Exec, Problem, PerThread>;
  using Sum = typename Problem::Sum;
  Index const targets = problem.targets;
  Index const target_tiles = ceil_div(targets, Kernel::target_tile);
  Index const slices = std::max<Index>(1, std::min(2 * backend::resident_teams(exec) / target_tiles,
                                                   ceil_div(problem.sources, Kernel::Team::size)));
  auto* const slice_sums = scratch.template take<Sum>(exec, slices * targets);
  backend::for_each_team<typename Kernel::Shared>(label, exec, target_tiles * slices,
                                                  Kernel{problem, slices, slice_sums});
  backend::for_each_index(
      label + "::store", exec, targets, KOKKOS_LAMBDA(Index i) {
        Sum total = slice_sums[i];
        KORRAL_UNROLL(8)
        for (Index slice = 1; slice < slices; ++slice) {
          add_to(total, slice_sums[slice * targets + i]);
        }
        store(i, total);
      });
}

/// Threads hold several targets only where there are enough to fill a team, and then the device.
template <class Exec, class Problem, class Store>
void all_pairs_gpu(std::string const& label, Exec const& exec, Problem const& problem,
                   Store const& store, Scratch<Exec> scratch) {
  constexpr int size = backend::Traits<Exec>::team_size;
  constexpr int several = sizeof(typename Problem::Real) == 4 ? 4 : 2;
  using Few = FewPairsGpu<Exec, Problem, Store>;
  if constexpr (sizeof(typename Problem::Sum) <= 128) {
    if (std::max(problem.targets, problem.sources) <= Few::most_items) {
      backend::for_each_team<typename Few::Shared>(
          label, exec, ceil_div(problem.targets, Few::targets_per_team), Few{problem, store});
      return;
    }
  }
  if (2 * problem.targets <= several * size ||
      ceil_div(problem.targets, several * size) * ceil_div(problem.sources, size) <
          backend::resident_teams(exec) / 2) {
    all_pairs_tiled<1>(label, exec, problem, store, scratch);
  } else {
    all_pairs_tiled<several>(label, exec, problem, store, scratch);
  }
}

}  // namespace korral::detail
