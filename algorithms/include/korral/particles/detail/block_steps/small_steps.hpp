// Takes block steps in one launch, by direct summation, for as long as each has few active bodies.
// A tight binary's millions of steps then cost no launch, and no wait for the host.
#pragma once

#include <korral/particles/detail/block_steps/block_state.hpp>

namespace korral::particles::detail {

struct SmallSteps {
  using Column = BlockColumns;
  static constexpr int most_active = 32;
  static constexpr int steps_per_launch = 1 << 16;

  struct Room {
    AccelerationAndJerk fields[most_active];
    Index active[most_active];
    int count;
    Index evaluated;  ///< Bodies, in all the launches so far.
  };

  BlockScheme scheme;
  int active_limit;
  double G;
  double softening;
  Room* room;

  /// With more, the whole machine makes up for its launches.
  static int active_limit_for(Index bodies) {
    return static_cast<int>(std::min<Index>(65536 / (bodies + 1024), most_active));
  }

  template <class Team>
  [[gnu::flatten]] KOKKOS_FUNCTION void operator()(Team const& team) const {
    for (int step = 0; step < steps_per_launch; ++step) {
      if (team.thread() == 0) room->count = 0;
      team.barrier();
      double const now = list_active(team);
      team.barrier();
      int const count = room->count;
      // The step that ends a `dt` is always the host's, so that a resumed run sums it alike.
      if (now < 0 || now >= 1 || count > active_limit) return;
      predict_all(team, now);
      team.barrier();
      for (int k = 0; k < count; ++k) sum_field(team, k);
      team.barrier();
      for (int k = team.thread(); k < count; k += Team::threads)
        scheme.correct(room->active[k], room->fields[k]);
      if (team.thread() == 0) room->evaluated += count;
    }
  }

  template <class Team>
  KOKKOS_FUNCTION double list_active(Team const& team) const {
    using Real = typename Team::Real;
    double const* const due = scheme.bodies[Column::due];
    Real soonest(double{Column::finished});
    for (Index i = 0; i < scheme.bodies.rows; i += Team::lanes)
      soonest = backend::lesser(soonest, team.load(due + i));
    double const now = team.least(soonest);
    for (Index i = 0; i < scheme.bodies.rows && now < 1; i += Team::lanes) {
      team.for_lanes_with(team.load(due + i) <= Real(now), [&](int lane) {
        int const place = Kokkos::atomic_fetch_add(&room->count, 1);
        if (place < most_active) room->active[place] = i + lane;
      });
    }
    return now;
  }

  template <class Team>
  KOKKOS_FUNCTION void predict_all(Team const& team, double now) const {
    BlockScheme const own = scheme;
    for (Index i = 0; i < own.bodies.rows; i += Team::lanes) {
      auto const next =
          own.predict(now, [&](int column) { return team.load(own.bodies[column] + i); });
      auto const store = [&](int column, auto const& vector) {
        team.store(vector.x, own.bodies[column] + i);
        team.store(vector.y, own.bodies[column + 1] + i);
        team.store(vector.z, own.bodies[column + 2] + i);
      };
      store(Column::predicted_position, next.x);
      store(Column::predicted_velocity, next.v);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void sum_field(Team const& team, int k) const {
    using Real = typename Team::Real;
    using Seven = Kokkos::Array<Real, 7>;
    BlockColumns const bodies = scheme.bodies;
    Seven target;
    Seven sums;
    for (int c = 0; c < 7; ++c) {
      target[c] =
          c < 6 ? bodies[Column::predicted_position + c][room->active[k]] : softening * softening;
      sums[c] = 0.0;
    }
    for (Index j = 0; j < bodies.rows; j += Team::lanes) {
      auto const phase = [&](int c) {
        return team.load(bodies[Column::predicted_position + c] + j);
      };
      add_to(sums, GravityAndJerk{}(target, Seven{phase(0), phase(1), phase(2), phase(3), phase(4),
                                                  phase(5), team.load(bodies[Column::mass] + j)}));
    }
    auto const sum = team.sum(sums);
    if (team.thread() != 0) return;
    room->fields[k] = {
        Vector3<double>{sum[0], sum[1], sum[2]} * G,
        scheme.is_hermite ? Vector3<double>{sum[3], sum[4], sum[5]} * G : Vector3<double>{},
        Kokkos::Experimental::epsilon_v<double> * Kokkos::abs(G * sum[6])};
  }
};

}  // namespace korral::particles::detail
