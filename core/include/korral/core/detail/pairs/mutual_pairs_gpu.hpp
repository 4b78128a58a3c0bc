// The GPU schedule of all_pairs under Newton's third law: each pair is evaluated once, for both of
// its members. A warp keeps one tile in registers and pairs it with another. Its lanes take that
// tile's items in rotation, and shuffle each item's sum on to the next lane. Every pair of tiles
// writes sums of its own, which a second kernel adds in a fixed order.
#pragma once

#include <korral/core/backend/team.hpp>
#include <korral/core/backend/warp.hpp>
#include <korral/core/detail/pairs/all_pairs_common.hpp>
#include <korral/core/detail/support/arithmetic.hpp>
#include <korral/core/workspace.hpp>

namespace korral::detail {

template <class Exec>
using WholeWarp = backend::Warp<Exec, backend::Traits<Exec>::warp_size>;

template <class Exec, class Problem>
struct MutualPairsGpu {
  using Sum = typename Problem::Sum;
  using Source = Packed<typename Problem::Real, Problem::Source::size()>;
  static constexpr int lanes = backend::Traits<Exec>::warp_size;
  static constexpr int per_thread = sizeof(typename Problem::Real) == 4 ? 8 : 4;
  static constexpr int tile = per_thread * lanes;

  Problem problem;
  Source const* sources;
  Index tiles;
  Index first_round;  ///< In round r, each tile is paired with the one r places on.
  Sum* sums;          ///< For each round of the launch, the first tiles' and then their partners'.

  KOKKOS_FUNCTION void operator()(WholeWarp<Exec> const& group) const {
    Index const own = group.index() % tiles;
    Index const round = first_round + group.index() / tiles;
    Index const other = (own + round) % tiles;
    Sum* const out = sums + 2 * (round - first_round) * tiles * tile;
    // A tile that is paired with itself, or twice with one partner, keeps only its own sums.
    bool const one_sided = round == 0 || 2 * round == tiles;
    if (one_sided || own == tiles - 1 || other == tiles - 1) {
      interact<true>(group, own * tile, other * tile, one_sided, out);
    } else {
      interact<false>(group, own * tile, other * tile, false, out);
    }
  }

  template <bool Guarded>
  KOKKOS_FORCEINLINE_FUNCTION void interact(WholeWarp<Exec> const& group, Index own, Index other,
                                            bool one_sided, Sum* out) const {
    int const lane = group.lane();
    Index const last = problem.targets - 1;
    typename Problem::Target targets[per_thread];
    typename Problem::Source as_sources[per_thread];
    Sum totals[per_thread] = {};
    KORRAL_UNROLL(8)
    for (int k = 0; k < per_thread; ++k) {
      Index const i = Kokkos::min(own + k * lanes + lane, last);
      targets[k] = problem.target(i);
      as_sources[k] = problem.source(i);
    }
    KORRAL_UNROLL(1)
    for (Index first = other; first < other + tile; first += lanes) {
      Sum reaction{};
      KORRAL_UNROLL(2)
      for (int step = 0; step < lanes; ++step) {
        Index const j = first + ((lane + step) & (lanes - 1));
        Index const present = Guarded ? Kokkos::min(j, last) : j;
        Source const source = sources[present];
        KORRAL_UNROLL(8)
        for (int k = 0; k < per_thread; ++k) {
          Index const i = own + k * lanes + lane;
          if (Guarded && (i > last || j > last || i == j)) continue;
          auto const both = problem.pair.mutual(targets[k], as_sources[k], problem.target(present),
                                                source.values);
          add_to(totals[k], both[0]);
          add_to(reaction, both[1]);
        }
        reaction = group.from_next_lane(reaction);
      }
      out[tiles * tile + first + lane] = one_sided ? Sum{} : reaction;
    }
    KORRAL_UNROLL(8)
    for (int k = 0; k < per_thread; ++k) out[own + k * lanes + lane] = totals[k];
  }
};

/// With fewer items than this, the pairs of tiles are too few to fill the device.
inline constexpr Index mutual_pairs_gpu_threshold = 1 << 15;

template <class Exec, class Problem, class Store>
KORRAL_HOLDS_LAMBDAS void mutual_pairs_gpu(std::string const& label, Exec const& exec,
                                           Problem const& problem, Store const& store,
                                           Scratch<Exec> scratch) {
  using Kernel = MutualPairsGpu<Exec, Problem>;
  using Sum = typename Problem::Sum;
  Index const count = problem.targets;
  Index const tiles = ceil_div(count, Kernel::tile);
  Index const padded = tiles * Kernel::tile;
  Index const rounds = tiles / 2 + 1;
  Index const at_once = std::min(rounds, ceil_div(2 * exec.concurrency() / Kernel::lanes, tiles));
  auto* const sources = scratch.template take<typename Kernel::Source>(exec, count);
  auto* const totals = scratch.template take<Sum>(exec, count);
  auto* const sums = scratch.template take<Sum>(exec, 2 * at_once * padded);
  backend::for_each_index(
      label + "::pack", exec, count, KOKKOS_LAMBDA(Index j) {
        sources[j] = {problem.source(j)};
        totals[j] = {};
      });
  for (Index first = 0; first < rounds; first += at_once) {
    Index const taken = std::min(at_once, rounds - first);
    backend::for_each_warp<backend::Traits<Exec>::warp_size>(
        label, exec, taken * tiles, Kernel{problem, sources, tiles, first, sums});
    backend::for_each_index(
        label + "::add", exec, count, KOKKOS_LAMBDA(Index i) {
          Sum sum{};
          KORRAL_UNROLL(8)
          for (Index part = 0; part < 2 * taken; ++part) add_to(sum, sums[part * padded + i]);
          add_to(totals[i], sum);
        });
  }
  backend::for_each_index(
      label + "::store", exec, count, KOKKOS_LAMBDA(Index i) { store(i, totals[i]); });
}

}  // namespace korral::detail
