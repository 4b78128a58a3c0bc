// The state of the bodies and the external field, as all the integrators take them.
#pragma once

#include <korral/core/loops.hpp>
#include <korral/particles/detail/checks.hpp>

namespace korral::particles::detail {

template <class T>
struct Motion {
  Triples<T> positions;
  Triples<T> velocities;
  Strided<T const> masses;

  Index size() const { return masses.size; }
  Sources<T> sources() const { return {positions.as_const(), masses}; }
};

/// Writes a user's field at some positions and a time. It is empty if there is none. Being a
/// std::function lets the integrators come compiled.
template <class Exec, class T>
using ExternalField =
    std::function<void(Exec const&, Triples<T const> const&, double, Triples<T> const&)>;

template <class T, class Field>
struct EvaluateField {
  Field field;

  template <class Exec>
  void operator()(Exec const& exec, Triples<T const> const& positions, double time,
                  Triples<T> const& result) const {
    korral::parallel_for("korral::particles::advance::external", exec, 0, positions.size(),
                         AtEachBody{field, positions, time, result});
  }

  struct AtEachBody {
    Field field;
    Triples<T const> positions;
    double time;
    Triples<T> result;

    KOKKOS_FUNCTION void operator()(Index i) const {
      result.set(i, static_cast<Vector3<T>>(field(positions[i], time)));
    }
  };
};

inline constexpr char const* non_finite_cause = "stopped being finite";
inline constexpr char const* collision_cause = "needed ever shorter steps, as in a collision,";

}  // namespace korral::particles::detail
