// The bodies under block steps, and the two schemes that move one. Both predict a body from the
// start of its own step and correct it at the end: leapfrog is Hermite's scheme without the jerk.
// Times are shares of the run's `dt`, and exact, since steps are powers of two.
#pragma once

#include <korral/particles/detail/hermite.hpp>

namespace korral::particles::detail {

/// A column of doubles for each quantity, padded with bodies that have no mass and are never due.
struct BlockColumns {
  enum : std::uint8_t {
    position = 0,
    velocity = 3,
    acceleration = 6,
    jerk = 9,
    noise = 12,
    mass,
    start,
    due,  ///< The end of the body's step, or one of the values below.
    softening,
    inverse_support,
    predicted_position,
    predicted_velocity = predicted_position + 3,
    count = predicted_velocity + 3,
  };
  static constexpr double finished = 2;
  static constexpr double collided = -1;
  static constexpr double not_finite = -2;

  double* values;
  Index rows;

  KOKKOS_FUNCTION double* operator[](int column) const { return values + column * rows; }
  KOKKOS_FUNCTION Vector3<double> get(int column, Index i) const {
    return {(*this)[column][i], (*this)[column + 1][i], (*this)[column + 2][i]};
  }
  KOKKOS_FUNCTION void set(int column, Index i, Vector3<double> const& value) const {
    (*this)[column][i] = value.x;
    (*this)[column + 1][i] = value.y;
    (*this)[column + 2][i] = value.z;
  }
};

template <class Real>
struct Prediction {
  Vector3<Real> x;
  Vector3<Real> v;
};

struct BlockScheme {
  using Column = BlockColumns;

  BlockColumns bodies;
  bool is_hermite;
  double dt;
  double eta;
  double mean_pull;  ///< G times the mean mass.
  double largest;    ///< The greatest number of the bodies' type.

  /// load(column) gives one body's value, or a vector of several.
  template <class Load>
  KOKKOS_FORCEINLINE_FUNCTION auto predict(double now, Load const& load) const {
    using Real = decltype(load(0));
    auto const vector = [&](int c) { return Vector3<Real>{load(c), load(c + 1), load(c + 2)}; };
    Real const h = (Real(now) - load(Column::start)) * Real(dt);
    Real const half = h * Real(0.5);
    Vector3<Real> const v = vector(Column::velocity);
    Vector3<Real> const a = vector(Column::acceleration);
    Vector3<Real> const j = is_hermite ? vector(Column::jerk) : a * Real(0.0);
    return Prediction<Real>{
        vector(Column::position) + (v + (a + j * (h * Real(1.0 / 3))) * half) * h,
        v + (a + j * half) * h};
  }

  KOKKOS_FUNCTION Prediction<double> predicted(double now, Index i) const {
    return predict(now, [&](int column) { return bodies[column][i]; });
  }

  /// Starts a body's first step of a `dt`. Hermite's has no higher derivatives to go by yet, and
  /// can't be taken back, so it is a cautious one.
  KOKKOS_FUNCTION void begin(Index i, AccelerationAndJerk const& field) const {
    double length = leapfrog_step(i, size_of(field.a));
    if (is_hermite) {
      double const pulls = field.noise / Kokkos::Experimental::epsilon_v<double>;
      length = Kokkos::fmin(leapfrog_step(i, pulls) / 2,
                            Kokkos::sqrt(eta) / 4 * pulls / size_of(field.jerk));
    }
    start_step(i, 0, field, length / Kokkos::abs(dt));
  }

  /// Ends a body's step, and starts its next.
  KOKKOS_FUNCTION void correct(Index i, AccelerationAndJerk const& end) const {
    double const now = bodies[Column::due][i];
    double const share = now - bodies[Column::start][i];
    double const h = share * dt;
    AccelerationAndJerk const start{bodies.get(Column::acceleration, i),
                                    bodies.get(Column::jerk, i), bodies[Column::noise][i]};
    Vector3<double> const v = bodies.get(Column::velocity, i);
    Vector3<double> const next_v =
        v + (start.a + end.a + (start.jerk - end.jerk) * (h / 6)) * (h / 2);
    Vector3<double> const next_x =
        is_hermite
            ? bodies.get(Column::position, i) + (v + next_v + (start.a - end.a) * (h / 6)) * (h / 2)
            : bodies.get(Column::predicted_position, i);
    bodies.set(Column::position, i, next_x);
    bodies.set(Column::velocity, i, next_v);
    start_step(i, now, end,
               is_hermite
                   ? share * Kokkos::fmin(aarseth_ratio(start, end, h, eta), double{hermite_growth})
                   : leapfrog_step(i, size_of(end.a)) / Kokkos::abs(dt));
    if (!fits(next_x) || !fits(next_v)) bodies[Column::due][i] = Column::not_finite;
  }

  KOKKOS_FUNCTION bool fits(Vector3<double> const& v) const {
    return Kokkos::abs(v.x) <= largest && Kokkos::abs(v.y) <= largest &&
           Kokkos::abs(v.z) <= largest;
  }

  KOKKOS_FUNCTION static double size_of(Vector3<double> const& v) {
    return Kokkos::sqrt(dot(v, v));
  }

  /// Gadget's sqrt(2 η ε / |a|). In place of a smaller ε it takes the distance from which a body of
  /// the mean mass pulls so hard, since hardly any can be nearer. It is NaN if nothing sets a
  /// limit.
  KOKKOS_FUNCTION double leapfrog_step(Index i, double pull) const {
    double const length = Max{}(bodies[Column::softening][i], Kokkos::sqrt(mean_pull / pull));
    return length > 0 ? Kokkos::sqrt(2 * eta * length / pull)
                      : Kokkos::Experimental::quiet_NaN_v<double>;
  }

  /// The step is the longest power of two within `wanted` that divides the time so far.
  KOKKOS_FUNCTION void start_step(Index i, double now, AccelerationAndJerk const& field,
                                  double wanted) const {
    bodies.set(Column::acceleration, i, field.a);
    bodies.set(Column::jerk, i, field.jerk);
    bodies[Column::noise][i] = field.noise;
    bodies[Column::start][i] = now;
    constexpr std::uint64_t exponent_bits = std::uint64_t{0x7ff} << 52;
    constexpr double shortest = 0x1p-50;
    auto const ticks = static_cast<std::uint64_t>((1 + now) / shortest);
    double share = static_cast<double>(ticks & (0 - ticks)) * shortest;
    if (eta > 0 && wanted < share)
      share = Kokkos::bit_cast<double>(Kokkos::bit_cast<std::uint64_t>(wanted) & exponent_bits);
    double due = share < shortest ? Column::collided : now + share;
    if (now == 1) due = Column::finished;
    bodies[Column::due][i] = is_finite(field.a) && is_finite(field.jerk) ? due : Column::not_finite;
  }
};

}  // namespace korral::particles::detail
