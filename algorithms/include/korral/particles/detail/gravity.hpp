// The force between two bodies: fast, for the inner loops of both methods, and with care, for a
// target whose fast sum isn't finite because another body lies at or very near its position.
#pragma once

#include <korral/core/lanes.hpp>
#include <korral/particles/detail/force_problem.hpp>
#include <korral/particles/detail/spline_gravity.hpp>

namespace korral::particles::detail {

/// A target is (x, y, z, ε²) and a source (x, y, z, m).
template <bool WithPotential>
struct Gravity {
  static constexpr bool with_potential = WithPotential;
  template <class Real>
  using Body = Kokkos::Array<Real, 4>;
  template <class Real>
  using Terms = Kokkos::Array<Real, WithPotential ? 4 : 3>;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Terms<Real> operator()(Body<Real> const& target,
                                                     Body<Real> const& source) const {
    auto const [d, squared] = separation(target, source);
    if constexpr (WithPotential) {
      Real const inverse = fast_rsqrt(squared);
      Real const potential = source[3] * inverse;
      return terms(d, potential * (inverse * inverse), potential);
    } else {
      return terms(d, times_rsqrt_cubed(source[3], squared), Real(0));
    }
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Terms<Real>, 2> mutual(Body<Real> const& target_a,
                                                                   Body<Real> const& a,
                                                                   Body<Real> const& /*target_b*/,
                                                                   Body<Real> const& b) const {
    auto const [d, squared] = separation(target_a, b);
    Real const inverse = fast_rsqrt(squared);
    Real const cube =
        WithPotential ? inverse * inverse * inverse : times_rsqrt_cubed(Real(1), squared);
    return {terms(d, b[3] * cube, b[3] * inverse), terms(d, -a[3] * cube, a[3] * inverse)};
  }

  template <class Real>
  struct Separation {
    Vector3<Real> d;
    Real softened_square;
  };

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Separation<Real> separation(Body<Real> const& target,
                                                                 Body<Real> const& source) {
    Vector3<Real> const d{source[0] - target[0], source[1] - target[1], source[2] - target[2]};
    return {d, target[3] + d.x * d.x + d.y * d.y + d.z * d.z};
  }

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static Terms<Real> terms(Vector3<Real> const& d, Real const& pull,
                                                       [[maybe_unused]] Real const& potential) {
    if constexpr (WithPotential) {
      return {pull * d.x, pull * d.y, pull * d.z, potential};
    } else {
      return {pull * d.x, pull * d.y, pull * d.z};
    }
  }
};

/// Without softening, for targets that may well lie on sources: a pair at distance 0 adds nothing.
template <bool WithPotential>
struct GravityApart {
  static constexpr bool with_potential = WithPotential;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(Kokkos::Array<Real, 4> const& target,
                                              Kokkos::Array<Real, 4> const& source) const {
    using Pair = Gravity<WithPotential>;
    auto const [d, squared] = Pair::separation(target, source);
    auto const are_apart = Real(0) < squared;
    if constexpr (WithPotential) {
      Real const inverse = select(are_apart, fast_rsqrt(squared), Real(0));
      Real const potential = source[3] * inverse;
      return Pair::terms(d, potential * (inverse * inverse), potential);
    } else {
      return Pair::terms(d, select(are_apart, times_rsqrt_cubed(source[3], squared), Real(0)),
                         Real(0));
    }
  }
};

/// Calls sum(pair) with the pair function that the problem needs.
template <class T, class Sum>
void with_gravity(ForceProblem<T> const& problem, Sum const& sum) {
  bool const wants_potentials = problem.wants_potentials();
  if (problem.at_sources || problem.options.softening > 0) {
    wants_potentials ? sum(Gravity<true>{}) : sum(Gravity<false>{});
  } else {
    wants_potentials ? sum(GravityApart<true>{}) : sum(GravityApart<false>{});
  }
}

template <class T>
struct LoadTarget {
  Triples<T const> positions;
  Units<T> const* units;
  double softening;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 4> operator()(Index i) const {
    Vector3<T> const p = positions[i] * units->length;
    double const scaled_softening = softening * units->length;
    return {p.x, p.y, p.z,
            Max{}(static_cast<T>(scaled_softening * scaled_softening), units->least_square)};
  }
};

template <class T, std::size_t N>
KOKKOS_FUNCTION FieldSum widened(Kokkos::Array<T, N> const& terms) {
  return {{terms[0], terms[1], terms[2]}, N == 4 ? double{terms[N - 1]} : 0};
}

struct GuardedSum {
  Vector3<double> target;
  double softening;
  FieldSum field = {};

  /// `support` is that of the pair's spline, if it has one.
  KOKKOS_FUNCTION void add(Vector3<double> const& source, double mass, double support = 0) {
    Vector3<double> const d = source - target;
    if (Vector3<double> const u = d / support; dot(u, u) < 1) {
      auto const inside = SplineGravity{}(Kokkos::Array<double, 4>{0, 0, 0, 1},
                                          Kokkos::Array<double, 5>{u.x, u.y, u.z, mass, 1});
      field =
          field + FieldSum{widened(inside).acceleration / support / support, inside[3] / support};
      return;
    }
    double const size = Kokkos::abs(d.x) + Kokkos::abs(d.y) + Kokkos::abs(d.z) + softening;
    if (size == 0) return;
    Vector3<double> const unit = d / size;
    double const soft = softening / size;
    double const inverse = Kokkos::rsqrt(dot(unit, unit) + soft * soft);
    double const potential = mass * inverse / size;
    field.potential += potential;
    field.acceleration = field.acceleration + unit * (potential * inverse * inverse) / size;
  }
};

}  // namespace korral::particles::detail
