// The arguments of a force evaluation, and the scaled units in which it works. The inner loops have
// no guards. Instead, lengths and masses are first scaled by powers of two, which is exact, so that
// no units make a term overflow or vanish.
#pragma once

#include <korral/core/coordinates.hpp>
#include <korral/core/detail/scans/reduce.hpp>
#include <korral/core/functional.hpp>
#include <korral/particles/detail/namespace.hpp>
#include <korral/particles/options.hpp>

namespace korral::particles::detail {

template <class T>
struct Sources {
  Triples<T const> positions;
  Strided<T const> masses;
};

template <class T>
struct Fields {
  Triples<T> accelerations;
  Strided<T> potentials;  ///< Empty if they aren't wanted.
};

/// An acceleration, and the potential's magnitude, without G.
struct FieldSum {
  Vector3<double> acceleration;
  double potential = 0;

  friend KOKKOS_FUNCTION FieldSum operator+(FieldSum const& a, FieldSum const& b) {
    return {a.acceleration + b.acceleration, a.potential + b.potential};
  }

  KOKKOS_FUNCTION bool is_finite() const {
    return Kokkos::isfinite(acceleration.x + acceleration.y + acceleration.z + potential);
  }
};

template <class T>
struct ForceProblem {
  Sources<T> sources;
  Triples<T const> targets;
  bool at_sources;  ///< Target i is source i, and feels only the others.
  Fields<T> fields;
  ForceOptions options;

  KOKKOS_FUNCTION void store(Index i, FieldSum const& sum) const {
    fields.accelerations.set(i, static_cast<Vector3<T>>(sum.acceleration * options.G));
    if (fields.potentials.size != 0)
      fields.potentials[i] = static_cast<T>(0 - options.G * sum.potential);
  }
};

template <class T>
struct Magnitudes {
  T length;
  T mass;
  T least_length = Kokkos::Experimental::infinity_v<T>;  ///< Of the coordinates that aren't 0.

  friend KOKKOS_FUNCTION Magnitudes operator+(Magnitudes const& a, Magnitudes const& b) {
    return {Kokkos::fmax(a.length, b.length), Kokkos::fmax(a.mass, b.mass),
            Kokkos::fmin(a.least_length, b.least_length)};
  }
};

/// The powers of two by which lengths and masses are multiplied.
template <class T>
struct Units {
  /// In float, m/d³ then stays normal for masses down to 2^-90 of the largest, and finite for
  /// distances down to 2^-49 of the largest coordinate.
  static constexpr int length_exponent = 20;
  static constexpr int mass_exponent = 40;

  int length_shift;
  int mass_shift;
  T length;
  T mass;
  /// 0, unless two different positions may be so near that the square of their distance would be.
  T least_square = 0;

  Units() = default;
  KOKKOS_FUNCTION explicit Units(Magnitudes<T> const& largest)
      : length_shift(shift(largest.length, length_exponent)),
        mass_shift(shift(largest.mass, mass_exponent)),
        length(static_cast<T>(Kokkos::exp2(static_cast<double>(length_shift)))),
        mass(static_cast<T>(Kokkos::exp2(static_cast<double>(mass_shift)))) {
    constexpr T tiny = Kokkos::Experimental::norm_min_v<T>;
    T const step = largest.least_length * length * Kokkos::Experimental::epsilon_v<T> / 2;
    if (step * step < tiny) least_square = tiny;
  }

  KOKKOS_FUNCTION FieldSum unscaled(FieldSum const& sum) const {
    // Half the power at a time, since the whole may overflow where the result doesn't.
    int const power = 2 * length_shift - mass_shift;
    int const half = power / 2;
    return {sum.acceleration * Kokkos::exp2(static_cast<double>(half)) *
                Kokkos::exp2(static_cast<double>(power - half)),
            sum.potential * length / mass};
  }

  KOKKOS_FUNCTION static int shift(T largest, int exponent) {
    constexpr int limit = sizeof(T) == 4 ? 126 : 1022;
    if (largest == 0 || !Kokkos::isfinite(largest)) return 0;
    return Kokkos::clamp(exponent - static_cast<int>(Kokkos::logb(largest)), -limit, int{limit});
  }
};

/// Writes the largest coordinate and mass to `result`, or what can be made from them.
template <class Exec, class T, class Result>
KORRAL_HOLDS_LAMBDAS void find_magnitudes(Exec const& exec, ForceProblem<T> const& problem,
                                          Result* result, Scratch<Exec> scratch) {
  auto const sources = problem.sources;
  auto const targets = problem.targets;
  reduce_indices(
      "korral::particles::accelerations::units", exec,
      sources.masses.size + (problem.at_sources ? 0 : targets.size()),
      Magnitudes<T>{static_cast<T>(problem.options.softening), 0}, Plus{},
      KOKKOS_LAMBDA(Index i) {
        bool const is_source = i < sources.masses.size;
        Vector3<T> const p = is_source ? sources.positions[i] : targets[i - sources.masses.size];
        auto const size = [](T x) {
          return x == 0 ? Kokkos::Experimental::infinity_v<T> : Kokkos::abs(x);
        };
        return Magnitudes<T>{Max{}(Kokkos::abs(p.x), Max{}(Kokkos::abs(p.y), Kokkos::abs(p.z))),
                             is_source ? Kokkos::abs(sources.masses[i]) : 0,
                             Min{}(size(p.x), Min{}(size(p.y), size(p.z)))};
      },
      result, scratch);
}

/// Returns the units, in the memory of `exec`.
template <class Exec, class T>
Units<T> const* choose_units(Exec const& exec, ForceProblem<T> const& problem,
                             Scratch<Exec>& scratch) {
  auto* const units = scratch.template take<Units<T>>(exec, 1);
  find_magnitudes(exec, problem, units, scratch);
  return units;
}

}  // namespace korral::particles::detail
