// Takes block steps for as long as each has few active bodies, without the host. Whatever the run's
// method, their forces are summed directly, which costs less than fitting a tree to all the bodies.
// A tight binary's millions of steps then cost no wait, and in a small cluster no launch either.
#pragma once

#include <korral/core/detail/support/step_chain.hpp>
#include <korral/particles/detail/block_steps/block_state.hpp>

namespace korral::particles::detail {

struct SmallSteps {
  using Column = BlockColumns;
  using Sums = Kokkos::Array<double, 7>;  ///< As GravityAndJerk has them.
  static constexpr int most_active = 128;
  enum : std::uint8_t { find_soonest, predict, sum_parts, correct, phases };

  struct State {
    double now = 0;
    int count = 0;
    Index active[most_active] = {};
  };
  using Room = ChainRoom<State>;

  BlockScheme scheme;
  double G;
  double softening;
  bool has_splines;
  Index* evaluated;  ///< It counts active bodies.
  int active_limit;
  /// The bodies are divided into `slices`, but for their sums into `parts`, which are each shared
  /// among `ways` groups of the active ones.
  int slices;
  int parts;
  int ways;
  Index slice_rows = ceil_div(scheme.bodies.rows, Index{slices} * most_lanes) * most_lanes;
  Index part_rows = ceil_div(scheme.bodies.rows, Index{parts} * most_lanes) * most_lanes;

  /// Each slice's soonest time, and then each part's sums for each active body.
  KOKKOS_FUNCTION Index numbers() const { return slices + Index{parts} * 7 * active_limit; }
  KOKKOS_FUNCTION double* sums_of(Room const& room, int k, int c) const {
    return room.numbers + slices + Index{parts} * (7 * k + c);
  }

  KOKKOS_FUNCTION int tasks(int phase) const {
    return phase == correct ? active_limit : phase == sum_parts ? parts * ways : slices;
  }

  /// The step that ends a `dt` is always the host's, so that a resumed run sums it alike.
  KOKKOS_FUNCTION bool has_ended(State const& state) const {
    double const now = backend::load_relaxed(&state.now);
    return now < 0 || now >= 1 || backend::load_relaxed(&state.count) > active_limit;
  }

  template <int Phase, class Group>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(StaticInt<Phase> /*phase*/, Group const& group,
                                              int task, Room const& room) const {
    if (group.ballot(has_ended(*room.state)) != 0) return;
    if constexpr (Phase == find_soonest) {
      find_soonest_in(group, task, room);
    } else if constexpr (Phase == predict) {
      predict_and_list(group, task, room);
    } else if constexpr (Phase == sum_parts) {
      for (int k = task / parts; k < room.state->count; k += ways)
        sum_part(group, task % parts, k, room);
    } else if (task < room.state->count) {
      correct_body(group, task, room);
    }
  }

  /// Calls visit(i) for the first body of each vector in a slice or part.
  template <class Group, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_vectors_in(int part, Index rows, Visit const& visit) const {
    Index const end = Kokkos::min((part + 1) * rows, scheme.bodies.rows);
    for (Index i = part * rows; i < end; i += Group::lanes) visit(i);
  }

  template <class Group>
  KOKKOS_FUNCTION void find_soonest_in(Group const& group, int slice, Room const& room) const {
    typename Group::Real soonest(double{Column::finished});
    for_vectors_in<Group>(slice, slice_rows, [&](Index i) {
      soonest = backend::lesser(soonest, group.load(scheme.bodies[Column::due] + i));
    });
    double const least = group.least(soonest);
    if (group.thread() != 0) return;
    room.numbers[slice] = least;
    if (slice == 0) backend::store_relaxed(&room.state->count, 0);
  }

  template <class Group>
  KOKKOS_FUNCTION void predict_and_list(Group const& group, int slice, Room const& room) const {
    using Real = typename Group::Real;
    BlockScheme const own = scheme;
    Real soonest(double{Column::finished});
    for (int p = 0; p < slices; p += Group::lanes) {
      soonest = backend::lesser(
          soonest, group.make([&](int lane) { return room.numbers[Min{}(p + lane, slices - 1)]; }));
    }
    double const now = group.least(soonest);
    if (slice == 0 && group.thread() == 0) backend::store_relaxed(&room.state->now, now);
    if (now < 0 || now >= 1) return;
    for_vectors_in<Group>(slice, slice_rows, [&](Index i) {
      auto const load = [&](int column) { return group.load(own.bodies[column] + i); };
      auto const store = [&](int column, Vector3<Real> const& vector) {
        group.store(vector.x, own.bodies[column] + i);
        group.store(vector.y, own.bodies[column + 1] + i);
        group.store(vector.z, own.bodies[column + 2] + i);
      };
      auto const is_due = load(Column::due) <= Real(now);
      auto const next = own.predict(now, load);
      store(Column::predicted_position, next.x);
      if (own.is_hermite) store(Column::predicted_velocity, next.v);
      group.for_lanes_with(is_due, [&](int lane) {
        int const place = Kokkos::atomic_fetch_add(&room.state->count, 1);
        if (place < most_active) room.state->active[place] = i + lane;
      });
    });
  }

  template <class Group>
  KOKKOS_FUNCTION void sum_part(Group const& group, int part, int k, Room const& room) const {
    using Real = typename Group::Real;
    BlockColumns const bodies = scheme.bodies;
    Index const i = room.state->active[k];
    auto const own = [&](int c) { return Real(bodies[Column::predicted_position + c][i]); };
    // It keeps the first `components` of pair(load), where load(column) gives the sources'.
    auto const sum = [&](auto components, auto const& pair) {
      Real sums[7];
      repeat(components, [&](int c) { sums[c] = 0.0; });
      for_vectors_in<Group>(part, part_rows, [&](Index j) {
        auto const terms = pair([&](int column) { return group.load(bodies[column] + j); });
        repeat(components, [&](int c) { sums[c] = sums[c] + terms[c]; });
      });
      double totals[7];
      repeat(components, [&](int c) { totals[c] = group.sum(sums[c]); });
      if (group.thread() == 0)
        repeat(components, [&](int c) { sums_of(room, k, c)[part] = totals[c]; });
    };
    constexpr int x = Column::predicted_position;
    Real const square(softening * softening);
    if (scheme.is_hermite) {
      Kokkos::Array<Real, 7> const target{own(0), own(1), own(2), own(3), own(4), own(5), square};
      sum(StaticInt<7>{}, [&](auto const& load) {
        return GravityAndJerk{}(
            target, Kokkos::Array<Real, 7>{load(x), load(x + 1), load(x + 2), load(x + 3),
                                           load(x + 4), load(x + 5), load(Column::mass)});
      });
    } else if (has_splines) {
      Kokkos::Array<Real, 4> const target{own(0), own(1), own(2),
                                          Real(bodies[Column::inverse_support][i])};
      sum(StaticInt<3>{}, [&](auto const& load) {
        return SplineGravity{}(
            target, Kokkos::Array<Real, 5>{load(x), load(x + 1), load(x + 2), load(Column::mass),
                                           load(Column::inverse_support)});
      });
    } else {
      Kokkos::Array<Real, 4> const target{own(0), own(1), own(2), square};
      sum(StaticInt<3>{}, [&](auto const& load) {
        return unscaled_pull(
            target, Kokkos::Array<Real, 4>{load(x), load(x + 1), load(x + 2), load(Column::mass)});
      });
    }
  }

  /// The bodies are in the caller's units, so no power of a distance above the second may appear.
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Kokkos::Array<Real, 3> unscaled_pull(
      Kokkos::Array<Real, 4> const& target, Kokkos::Array<Real, 4> const& source) {
    auto const [d, square] = Gravity<false>::separation(target, source);
    Real const inverse = korral::select(Real(0.0) < square, fast_rsqrt(square), Real(0.0));
    Vector3<Real> const pull = d * inverse * (source[3] * inverse * inverse);
    return {pull.x, pull.y, pull.z};
  }

  template <class Group>
  KOKKOS_FUNCTION void correct_body(Group const& group, int k, Room const& room) const {
    Sums sum{};
    // Adding across lanes would take longer than a few parts do.
    bool const shares = Group::threads > 1 && parts > Group::threads;
    repeat(StaticInt<7>{}, [&](int c) {
      if (c >= 3 && !scheme.is_hermite) return;
      for (int p = shares ? group.thread() : 0; p < parts; p += shares ? Group::threads : 1)
        sum[c] += sums_of(room, k, c)[p];
      if (shares) sum[c] = group.sum(sum[c]);
    });
    if (group.thread() != 0) return;
    scheme.correct(
        room.state->active[k],
        {Vector3<double>{sum[0], sum[1], sum[2]} * G, Vector3<double>{sum[3], sum[4], sum[5]} * G,
         Kokkos::Experimental::epsilon_v<double> * Kokkos::abs(G * sum[6])});
    if (k == 0) Kokkos::atomic_add(evaluated, Index{room.state->count});
  }
};

}  // namespace korral::particles::detail
