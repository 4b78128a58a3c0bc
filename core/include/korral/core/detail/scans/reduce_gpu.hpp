// The GPU schedule of reduce_indices: each team reduces a strided set of tiles, with coalesced
// loads.
#pragma once

#include <string>

#include <korral/core/backend/team.hpp>

namespace korral::detail {

/// Team t reduces tiles t, t + teams, ... and passes its total to finish(t, total).
template <class T, class Exec, class Load, class Op, class Finish>
struct ReduceTilesGpu {
  using Team = backend::Team<Exec>;
  using Shared = typename Team::template ScanStorage<T>;
  static constexpr int items = backend::items_per_thread(sizeof(T)) + 1;
  static constexpr Index tile = Index{items} * Team::size;

  Index count;
  Index teams;
  Load load;
  Op op;
  Finish finish;

  KOKKOS_FUNCTION void operator()(Team const& team, Shared& shared) const {
    Index const own = team.index() * tile;
    auto const busy = static_cast<int>(Kokkos::min(count - own, Index{Team::size}));
    T total{};
    for (Index first = own; first < count; first += teams * tile) {
      Index const mine = first + team.rank();
      if (mine >= count) break;
      auto partial = static_cast<T>(load(mine));
      if (first + tile <= count) {
        KORRAL_UNROLL(16)
        for (int k = 1; k < items; ++k) {
          partial = op(partial, static_cast<T>(load(mine + Index{k} * Team::size)));
        }
      } else {
        for (Index i = mine + Team::size; i < count; i += Team::size) {
          partial = op(partial, static_cast<T>(load(i)));
        }
      }
      total = first == own ? partial : static_cast<T>(op(total, partial));
    }
    T const before = team.exclusive_scan(total, op, shared);
    if (team.rank() == busy - 1) {
      finish(team.index(), busy == 1 ? total : static_cast<T>(op(before, total)));
    }
  }
};

template <class T, class Exec, class Load, class Op, class Finish>
void reduce_gpu(std::string const& label, Exec const& exec, Index count, Index shares,
                Load const& load, Op const& op, Finish const& finish) {
  using Kernel = ReduceTilesGpu<T, Exec, Load, Op, Finish>;
  backend::for_each_team<typename Kernel::Shared>(label, exec, shares,
                                                  Kernel{count, shares, load, op, finish});
}

}  // namespace korral::detail
