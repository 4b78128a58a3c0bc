// Forces for `advance`: gravity, charges, a function of each body, or any code of yours, and sums
// of them. pair_force.hpp adds short-range pairs.
#pragma once

#include <korral/particles/detail/force_terms.hpp>

namespace korral::particles {

/// A force on bodies in float or double, which adds to others with +. Copies share what it keeps
/// between calls, such as a Verlet list, so it serves one host thread at a time. Like a View, it
/// must be gone before Kokkos::finalize.
template <class T, class Exec = DefaultExecutionSpace>
class Force {
 public:
  friend Force operator+(Force a, Force const& b) {
    auto const first = a.sum_.limits();
    auto const second = b.sum_.limits();
    if (first && second && !(first->box == second->box))
      detail::fail("korral::particles::Force", "the forces of a sum must have the same box");
    a.sum_.terms.insert(a.sum_.terms.end(), b.sum_.terms.begin(), b.sum_.terms.end());
    if (a.sum_.ids.size() == 0) a.sum_.ids = b.sum_.ids;
    return a;
  }

  /// The same force, for bodies with these numbers, which must be distinct and not negative. Pairs
  /// are added in their order, so bodies that keep their ids can be sorted, or migrate between
  /// ranks, without changing a bit of a run.
  Force with_ids(Kokkos::View<std::int64_t const*, typename Exec::memory_space> const& ids) const {
    Force numbered = *this;
    numbered.sum_.ids = ids;
    return numbered;
  }

  static Force impl_of(detail::ForceTerm<Exec, T> const& term) { return Force(term); }
  detail::ForceSum<Exec, T> const& impl_sum() const { return sum_; }

 private:
  explicit Force(detail::ForceTerm<Exec, T> const& term) : sum_{{term}} {}

  detail::ForceSum<Exec, T> sum_;
};

/// What the code of a `custom_force` reads and fills. The Views last only for the call.
template <class T, class Exec = DefaultExecutionSpace>
struct ForceState {
  template <class Number>
  using Column = Kokkos::View<Number*, Kokkos::LayoutStride, typename Exec::memory_space>;

  Coordinates<Column<T const>> positions;
  Coordinates<Column<T const>> velocities;  ///< Empty without `uses_velocities`.
  Column<T const> masses;
  double time = 0;
  Coordinates<Column<T>> accelerations;
  /// These two are empty unless they are wanted, and start as 0. The energy is ½ Σ m φ, and the
  /// virial the sum of the bodies'.
  Column<T> potentials;
  Column<T> virials;
};

struct CustomForceOptions {
  bool uses_velocities = false;
};

namespace detail {

template <class Exec, class T>
ForceState<T, Exec> state_for_user(Evaluation<T> const& wanted, bool with_velocities) {
  auto const column = []<class Number>(Strided<Number> const& numbers) {
    return typename ForceState<T, Exec>::template Column<Number>(
        numbers.data, Kokkos::LayoutStride(numbers.size, numbers.stride));
  };
  auto const columns = [&](auto const& all) {
    return Coordinates{column(all.x), column(all.y), column(all.z)};
  };
  return {columns(wanted.bodies.positions),
          columns(with_velocities ? wanted.velocities : Triples<T const>{}),
          column(wanted.bodies.masses),
          wanted.time,
          columns(wanted.fields.accelerations),
          column(wanted.fields.potentials),
          column(wanted.virials)};
}

template <class T, class F>
struct AccelerateEachBody {
  static constexpr bool uses_velocities =
      std::is_invocable_v<F const&, Index, Vector3<T>, Vector3<T>, double>;
  using Result =
      std::conditional_t<uses_velocities, ReturnedBy<F, Index, Vector3<T>, Vector3<T>, double>,
                         ReturnedBy<F, Index, Vector3<T>, double>>;

  F f;
  Evaluation<T> wanted;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Vector3<T> const x = wanted.bodies.positions[i];
    if constexpr (uses_velocities) {
      wanted.fields.accelerations.set(
          i, static_cast<Vector3<T>>(f(i, x, wanted.velocities[i], wanted.time)));
    } else {
      wanted.fields.accelerations.set(i, static_cast<Vector3<T>>(f(i, x, wanted.time)));
    }
  }
};

template <class T, class Result>
struct IsAcceleration {
  static constexpr bool value = CastsTo<Result, Vector3<T>> && !std::is_arithmetic_v<Result>;
  static_assert(
      value,
      "korral::particles::body_force: the function must be const, take (index, position, time) or "
      "(index, position, velocity, time), and return a korral::Vector3");
};

template <class Exec, class T, class Code>
struct IsForceCode {
  static constexpr bool value = std::is_invocable_v<Code&, Exec const&, ForceState<T, Exec> const&>;
  static_assert(value, "korral::particles::custom_force: the code must take (exec, state)");
};

template <class Positions, class T>
struct HasPrecisionOfForce {
  static constexpr bool value = std::is_same_v<ElementOf<Positions>, T>;
  static_assert(value, "korral::particles: the Force must have the bodies' precision");
};

template <class Exec, class T, class Positions, class Velocities, class Masses>
Evaluation<T> checked_evaluation(char const* name, Positions const& positions,
                                 Velocities const& velocities, Masses const& masses, double time) {
  Evaluation<T> wanted;
  wanted.bodies = checked_sources<Exec>(name, positions, masses);
  wanted.velocities = triples<Exec>(name, "velocities", velocities).as_const();
  wanted.time = time;
  require_size(name, "velocities", wanted.velocities.size(), wanted.size());
  return wanted;
}

template <class Exec, class T, class Positions, class Velocities, class Masses, class Accelerations,
          class Potentials>
void evaluate_views(Exec const& exec, Positions const& positions, Velocities const& velocities,
                    Masses const& masses, ForceSum<Exec, T> const& force,
                    Accelerations const& result, Potentials const& potentials, double time,
                    WholeSystem<Exec, T> const& system, Scratch<Exec> scratch) {
  char const* const name = "korral::particles::evaluate_force";
  Evaluation<T> wanted = checked_evaluation<Exec, T>(name, positions, velocities, masses, time);
  Index const count = wanted.size();
  wanted.fields.accelerations = writable_triples<Exec>(name, "accelerations", result);
  require_size(name, "accelerations", wanted.fields.accelerations.size(), count);
  if constexpr (!std::is_same_v<Potentials, Omitted>) {
    wanted.fields.potentials = writable<Exec>(potentials);
    require_size(name, "potentials", wanted.fields.potentials.size, count);
    wanted.virials = {scratch.template take<T>(exec, count), count};
    wanted.has_energies = true;
  }
  require_valid_bodies(name, "body", exec, wanted.bodies, wanted.velocities, scratch);
  require_fitting_bodies(name, exec, force, wanted.bodies.masses, scratch);
  sum_terms(exec, force, wanted, system, scratch);
  exec.fence(name);
}

template <class Exec, class T, class Positions, class Velocities, class Masses, class Accelerations,
          class... Potentials>
using EvaluatesForce =
    All<MovingBodies<Exec, Positions, Velocities, Masses>, HasPrecisionOfForce<Positions, T>,
        ForceArrays<Exec, Positions, Masses, Positions, Accelerations, Potentials...>>;

}  // namespace detail

/// The bodies' own gravity, as `accelerations` gives it.
template <class T, class Exec = DefaultExecutionSpace>
Force<T, Exec> gravity(ForceOptions const& options = {}) {
  detail::check_force_options("korral::particles::gravity", options);
  return Force<T, Exec>::impl_of(detail::gravity_term<Exec, T>(options));
}

/// The same for bodies with their own softenings, which are read at each evaluation. A pair takes
/// the greater, as the ε of Gadget's cubic spline, and is Newtonian beyond 2.8 ε.
template <class T, class Exec = DefaultExecutionSpace>
Force<T, Exec> gravity(ForceOptions const& options,
                       std::type_identity_t<detail::BodyNumbers<T, Exec>> const& softenings) {
  detail::check_force_options("korral::particles::gravity", options);
  detail::require_one_softening("korral::particles::gravity", options);
  return Force<T, Exec>::impl_of(detail::gravity_term<Exec, T>(options, softenings));
}

/// The force between charges, which are read at each evaluation: a = q E / m, where E = -∇φ and
/// φ = G Σ q / r. So `options.G` is Coulomb's constant.
template <class T, class Exec = DefaultExecutionSpace>
Force<T, Exec> coulomb(ForceOptions const& options,
                       std::type_identity_t<detail::BodyNumbers<T, Exec>> const& charges) {
  detail::check_force_options("korral::particles::coulomb", options);
  return Force<T, Exec>::impl_of(detail::coulomb_term<Exec, T>(charges, options));
}

/// A wall, a field or a drag. f(index, position, time) or f(index, position, velocity, time) runs
/// in a kernel, and returns that body's acceleration as a `Vector3`. It has no part in the energy.
template <class T, class Exec = DefaultExecutionSpace, class F>
Force<T, Exec> body_force(F const& f) {
  using Kernel = detail::AccelerateEachBody<T, F>;
  detail::ForceTerm<Exec, T> term;
  if constexpr (detail::accepts<detail::IsAcceleration<T, typename Kernel::Result>>) {
    term.uses_velocities = Kernel::uses_velocities;
    term.evaluate = [f](Exec const& exec, detail::Evaluation<T> const& wanted,
                        detail::WholeSystem<Exec, T> const&, detail::Scratch<Exec>) {
      korral::parallel_for("korral::particles::body_force::evaluate", exec, 0, wanted.size(),
                           Kernel{f, wanted});
    };
  }
  return Force<T, Exec>::impl_of(term);
}

/// Any force. code(exec, state) runs on the host, and launches on `exec` whatever fills all of
/// `state.accelerations`.
template <class T, class Exec = DefaultExecutionSpace, class Code>
Force<T, Exec> custom_force(Code code, CustomForceOptions const& options = {}) {
  detail::ForceTerm<Exec, T> term{{}, options.uses_velocities, true};
  if constexpr (detail::accepts<detail::IsForceCode<Exec, T, Code>>) {
    term.evaluate = [shared = std::make_shared<Code>(std::move(code)), options](
                        Exec const& exec, detail::Evaluation<T> const& wanted,
                        detail::WholeSystem<Exec, T> const&, detail::Scratch<Exec>) {
      (*shared)(exec, detail::state_for_user<Exec>(wanted, options.uses_velocities));
    };
  }
  return Force<T, Exec>::impl_of(term);
}

/// Writes the accelerations that `force` gives at `time`. Fences `exec`.
template <class Exec, class Positions, class Velocities, class Masses, class T, class Accelerations>
void evaluate_force(Exec const& exec, Positions const& positions, Velocities const& velocities,
                    Masses const& masses, Force<T, Exec> const& force, Accelerations const& result,
                    double time = 0, OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::EvaluatesForce<Exec, T, Positions, Velocities, Masses,
                                                       Accelerations>>) {
    detail::evaluate_views(exec, positions, velocities, masses, force.impl_sum(), result,
                           detail::Omitted{}, time, {}, workspace);
  }
}

/// And the potentials, such that the energy is ½ Σ m φ.
template <class Exec, class Positions, class Velocities, class Masses, class T, class Accelerations,
          class Potentials>
  requires Kokkos::is_view_v<Potentials>
void evaluate_force(Exec const& exec, Positions const& positions, Velocities const& velocities,
                    Masses const& masses, Force<T, Exec> const& force, Accelerations const& result,
                    Potentials const& potentials, double time = 0,
                    OptionalWorkspace<Exec> workspace = {}) {
  if constexpr (detail::accepts<detail::EvaluatesForce<Exec, T, Positions, Velocities, Masses,
                                                       Accelerations, Potentials>>) {
    detail::evaluate_views(exec, positions, velocities, masses, force.impl_sum(), result,
                           potentials, time, {}, workspace);
  }
}

KORRAL_IMPL_USAGE(
    evaluate_force,
    "evaluate_force(exec, positions, velocities, masses, force, result[, potentials][, time])");

}  // namespace korral::particles
