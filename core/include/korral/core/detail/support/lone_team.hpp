// Runs a chain of small dependent steps in one launch, where a launch for each would cost more than
// its work. The team is a GPU's thread block, or one CPU thread with SIMD vectors of doubles. Every
// thread must make each call.
#pragma once

#include <string>

#include <korral/core/backend/team.hpp>
#include <korral/core/detail/pairs/all_pairs_common.hpp>
#include <korral/core/functional.hpp>
#include <korral/core/lanes.hpp>

namespace korral::detail {

/// A team's lanes divide this, so arrays that are padded to it can be loaded whole.
inline constexpr int most_team_lanes = 256;

template <std::size_t N>
struct LoneTeamCpu {
  using Real = backend::Lanes<double>;
  static constexpr int threads = 1;
  static constexpr int lanes = backend::lane_count<Real>();

  static int thread() { return 0; }
  static void barrier() {}
  static Real load(double const* first) { return backend::load_lanes<Real>(first); }
  static void store(Real const& values, double* first) { backend::store_lanes(values, first); }

  static Kokkos::Array<double, N> sum(Kokkos::Array<Real, N> const& values) {
    Kokkos::Array<double, N> sums;
    for (std::size_t k = 0; k < N; ++k) sums[k] = backend::lane_sum(values[k]);
    return sums;
  }

  static double least(Real const& values) {
    double found = backend::lane_of(values, 0);
    for (int k = 1; k < lanes; ++k) found = Min{}(found, double{backend::lane_of(values, k)});
    return found;
  }

  /// Calls visit(lane) for this thread's lanes in which `condition` holds.
  template <class Mask, class Visit>
  static void for_lanes_with(Mask const& condition, Visit const& visit) {
    for (auto bits = backend::lane_bits<double>(condition); bits != 0; bits &= bits - 1)
      visit(Kokkos::Experimental::countr_zero_builtin(bits));
  }
};

template <std::size_t N, class Exec>
struct LoneTeamGpu {
  using Real = double;
  using Team = backend::Team<Exec>;
  using Sums = Kokkos::Array<double, N>;
  static constexpr int threads = Team::size;
  static constexpr int lanes = threads;

  template <class Value>
  struct Reduction {
    typename Team::template ScanStorage<Value> scan;
    Value total;
  };
  struct Shared {
    Reduction<Sums> sums;
    Reduction<double> least;
  };
  struct AddSums {
    KOKKOS_FUNCTION Sums operator()(Sums a, Sums const& b) const {
      add_to(a, b);
      return a;
    }
  };

  Team const& team;
  Shared& shared;

  KOKKOS_FUNCTION int thread() const { return team.rank(); }
  KOKKOS_FUNCTION void barrier() const { team.barrier(); }
  KOKKOS_FUNCTION double load(double const* first) const { return first[thread()]; }
  KOKKOS_FUNCTION void store(double value, double* first) const { first[thread()] = value; }
  KOKKOS_FUNCTION Sums sum(Sums const& own) const { return reduce(own, AddSums{}, shared.sums); }
  KOKKOS_FUNCTION double least(double own) const { return reduce(own, Min{}, shared.least); }

  template <class Visit>
  KOKKOS_FUNCTION void for_lanes_with(bool condition, Visit const& visit) const {
    if (condition) visit(thread());
  }

  template <class Value, class Op>
  KOKKOS_FUNCTION Value reduce(Value const& own, Op const& op, Reduction<Value>& room) const {
    Value const before = team.exclusive_scan(own, op, room.scan);
    if (thread() == threads - 1) room.total = op(before, own);
    barrier();
    return room.total;
  }
};

template <std::size_t N, class Exec, class Body>
struct LoneTeamKernel {
  using Team = LoneTeamGpu<N, Exec>;

  Body body;

  KOKKOS_FUNCTION void operator()(typename Team::Team const& team,
                                  typename Team::Shared& shared) const {
    body(Team{team, shared});
  }
};

/// Calls body(team), whose sums have `N` components.
template <std::size_t N, class Exec, class Body>
void run_lone_team(std::string const& label, Exec const& exec, Body const& body) {
  if constexpr (backend::uses_teams<Exec>) {
    backend::for_each_team<typename LoneTeamGpu<N, Exec>::Shared>(
        label, exec, 1, LoneTeamKernel<N, Exec, Body>{body});
  } else {
    backend::for_each_index(label, exec, 1, [=](Index) { body(LoneTeamCpu<N>{}); });
  }
}

}  // namespace korral::detail
