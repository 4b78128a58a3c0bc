// The compile-time rules for the arrays of bodies.
#pragma once

#include <type_traits>

#include <korral/core/coordinates.hpp>
#include <korral/particles/detail/namespace.hpp>

namespace korral::particles::detail {

template <class First, class... Others>
struct HaveOneRealType {
  static constexpr bool value =
      (std::is_same_v<ElementOf<First>, float> || std::is_same_v<ElementOf<First>, double>) &&
      (std::is_same_v<ElementOf<First>, ElementOf<Others>> && ...);
  static_assert(value, "korral::particles: a call's arrays must be all float or all double");
};

template <class Exec, class Positions, class Masses>
using InputBodies = All<IsInstance<Exec>, InputTriples<Exec, Positions>, InputArray<Exec, Masses>,
                        HaveOneRealType<Positions, Masses>>;

/// `Potentials` is none or one.
template <class Exec, class Positions, class Masses, class Targets, class Accelerations,
          class... Potentials>
using ForceArrays = All<InputBodies<Exec, Positions, Masses>, InputTriples<Exec, Targets>,
                        OutputTriples<Exec, Accelerations>, OutputArray<Exec, Potentials>...,
                        HaveOneRealType<Positions, Targets, Accelerations, Potentials...>>;

template <class Exec, class Positions, class Velocities, class Masses>
using MovingBodies = All<InputBodies<Exec, Positions, Masses>, InputTriples<Exec, Velocities>,
                         HaveOneRealType<Positions, Velocities>>;

template <class Exec, class Positions, class Velocities, class Masses>
using MovableBodies = All<MovingBodies<Exec, Positions, Velocities, Masses>, IsNotConst<Positions>,
                          IsNotConst<Velocities>>;

template <class Field, class Positions>
struct IsExternalField {
  using Position = Vector3<ElementOf<Positions>>;
  using Result = ReturnedBy<Field, Position, double>;
  // A number, such as a potential, would cast to a vector along x.
  static constexpr bool value = CastsTo<Result, Position> && !std::is_arithmetic_v<Result>;
  static_assert(value,
                "korral::particles::advance: the field must be const, take (position, time), and "
                "return a korral::Vector3");
};

}  // namespace korral::particles::detail
