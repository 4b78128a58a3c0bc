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

/// Sources, or targets without masses.
template <class T>
struct Sources {
  Triples<T const> positions;
  Strided<T const> masses;
  Strided<T const> softenings = {};  ///< Empty, unless each has its own.
};

template <class T>
struct Fields {
  Triples<T> accelerations;
  Strided<T> potentials;  ///< Empty if they aren't wanted.
};

/// An acceleration and a potential. Until they are stored they lack G, and the potential its sign.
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
  Strided<T const> target_softenings = {};  ///< Of targets that aren't the sources.
  /// Then only the sources that `is_active` marks are targets, and the other results stay.
  bool is_subset = false;
  std::uint8_t const* is_active = nullptr;
  /// What is already known of each target's result, such as the pull of a box's far images.
  Kokkos::Array<T, 4> const* known = nullptr;

  KOKKOS_FUNCTION bool wants(Index i) const { return !is_subset || is_active[i] != 0; }

  KOKKOS_FUNCTION void store(Index i, FieldSum const& sum) const {
    store_result(i, {sum.acceleration * options.G, 0 - options.G * sum.potential});
  }

  KOKKOS_FUNCTION void store_result(Index i, FieldSum result) const {
    if (!wants(i)) return;
    if (known != nullptr) result = result + known_at(i);
    fields.accelerations.set(i, static_cast<Vector3<T>>(result.acceleration));
    if (fields.potentials.size != 0) fields.potentials[i] = static_cast<T>(result.potential);
  }

  KOKKOS_FUNCTION FieldSum known_at(Index i) const {
    if (known == nullptr) return {};
    return {{known[i][0], known[i][1], known[i][2]}, known[i][3]};
  }

  KOKKOS_FUNCTION FieldSum stored(Index i) const {
    return {static_cast<Vector3<double>>(fields.accelerations[i]),
            fields.potentials.size != 0 ? double{fields.potentials[i]} : 0};
  }

  KOKKOS_FUNCTION Strided<T const> softenings_of_targets() const {
    return at_sources ? sources.softenings : target_softenings;
  }

  KOKKOS_FUNCTION T softening_of_target(Index i) const {
    return softenings_of_targets().size != 0 ? softenings_of_targets()[i] : 0;
  }

  bool has_own_softenings() const { return sources.softenings.size != 0; }
  bool wants_potentials() const { return fields.potentials.size != 0; }
};

template <class T, class Exec>
Triples<T> take_triples(Exec const& exec, Index count, Scratch<Exec>& scratch) {
  T* const buffer = scratch.template take<T>(exec, 3 * count);
  return {{buffer, count}, {buffer + count, count}, {buffer + 2 * count, count}};
}

inline bool is_periodic(ForceOptions const& options) { return options.box[0] > 0; }

/// The box as the bodies' type holds it.
template <class T>
Vector3<T> box_of(ForceOptions const& options) {
  return static_cast<Vector3<T>>(Vector3<double>{options.box[0], options.box[1], options.box[2]});
}

template <class T>
struct Magnitudes {
  T length;
  T mass;
  T least_length = Kokkos::Experimental::infinity_v<T>;  ///< Of the coordinates that aren't 0.

  friend KOKKOS_FUNCTION Magnitudes operator+(Magnitudes const& a, Magnitudes const& b) {
    return {Max{}(a.length, b.length), Max{}(a.mass, b.mass),
            Min{}(a.least_length, b.least_length)};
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

  bool scales_like(Units const& other) const {
    return length == other.length && mass == other.mass;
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
      Magnitudes<T>{static_cast<T>(
                        std::max(problem.options.softening, std::ranges::max(problem.options.box))),
                    0},
      Plus{},
      KOKKOS_LAMBDA(Index i) {
        bool const is_source = i < sources.masses.size;
        Vector3<T> const p = is_source ? sources.positions[i] : targets[i - sources.masses.size];
        // A NaN counts as 0.
        auto const size = [](T x) { return Max{}(T(0), Kokkos::abs(x)); };
        auto const least = [&](T x) {
          return size(x) > 0 ? size(x) : Kokkos::Experimental::infinity_v<T>;
        };
        return Magnitudes<T>{Max{}(size(p.x), Max{}(size(p.y), size(p.z))),
                             is_source ? size(sources.masses[i]) : 0,
                             Min{}(least(p.x), Min{}(least(p.y), least(p.z)))};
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
