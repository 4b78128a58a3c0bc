// The one form in which the integrators take any force: a sum of terms, each of which fills the
// accelerations. Being std::functions lets the integrators come compiled.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <korral/particles/detail/whole_system.hpp>

namespace korral::particles::detail {

template <class T>
struct Evaluation {
  Sources<T> bodies;
  Triples<T const> velocities;
  double time = 0;
  Fields<T> fields;
  Strided<T> virials;
  bool has_energies = false;  ///< Whether potentials and virials are wanted. They start as 0.
  Strided<std::int64_t const> ids;

  Index size() const { return bodies.masses.size; }
};

template <class T>
struct ClearEnergies {
  Evaluation<T> wanted;

  KOKKOS_FUNCTION void operator()(Index i) const {
    wanted.fields.potentials[i] = wanted.virials[i] = 0;
  }
};

/// What a pair force or a periodic box asks of the integrators.
template <class T>
struct MotionLimits {
  Vector3<T> box;  ///< 0 on an open axis.
  T longest_move = Kokkos::Experimental::infinity_v<T>;
};

template <class Exec, class T>
struct ForceTerm {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double>,
                "korral: a Force is in float or double");

  std::function<void(Exec const&, Evaluation<T> const&, WholeSystem<Exec, T> const&, Scratch<Exec>)>
      evaluate;
  bool uses_velocities = false;
  /// Otherwise it may be called before the host has learnt that a run has broken down.
  bool needs_finite_bodies = false;
  std::optional<ForceOptions> gravity = {};
  std::optional<MotionLimits<T>> limits = {};
  bool needs_masses = false;         ///< It divides by them.
  Strided<T const> softenings = {};  ///< Gravity's, if the bodies have their own.
};

/// A number for each body, from a View of any layout.
template <class T, class Exec>
using BodyNumbers = Kokkos::View<T const*, Kokkos::LayoutStride, typename Exec::memory_space>;

template <class T>
std::optional<MotionLimits<T>> limits_of(ForceOptions const& options) {
  if (!is_periodic(options)) return {};
  return MotionLimits<T>{box_of<T>(options)};
}

template <class Exec, class T>
struct ForceSum {
  std::vector<ForceTerm<Exec, T>> terms;
  Kokkos::View<std::int64_t const*, typename Exec::memory_space> ids = {};

  bool any(bool ForceTerm<Exec, T>::* property) const {
    return std::ranges::any_of(terms, property);
  }

  std::optional<MotionLimits<T>> limits() const {
    std::optional<MotionLimits<T>> all;
    for (auto const& term : terms) {
      if (term.limits && (!all || term.limits->longest_move < all->longest_move)) all = term.limits;
    }
    return all;
  }
};

/// Such a sum would refuse a bad position itself, but without the step.
inline bool checks_bodies(ForceOptions const& options) {
  return options.method != Method::direct || is_periodic(options);
}

template <class Exec, class T>
ForceTerm<Exec, T> gravity_term(ForceOptions const& options,
                                std::optional<BodyNumbers<T, Exec>> const& softenings = {}) {
  Strided<T const> const own = softenings ? strided<Exec>(*softenings) : Strided<T const>{};
  auto const evaluate = [options, softenings, own](Exec const& exec, Evaluation<T> const& wanted,
                                                   WholeSystem<Exec, T> const& system,
                                                   Scratch<Exec> scratch) {
    if (softenings)
      require_size("korral::particles::gravity", "softenings", own.size, wanted.size());
    Sources<T> const bodies{wanted.bodies.positions, wanted.bodies.masses, own};
    system.find_forces(exec, {bodies, bodies.positions, true, wanted.fields, options}, nullptr,
                       scratch);
  };
  return {evaluate, false, softenings || checks_bodies(options), options, limits_of<T>(options),
          false,    own};
}

/// Turns a field E and a potential φ into what `Evaluation` holds.
template <class T>
struct ActOnCharge {
  Evaluation<T> wanted;
  Strided<T const> charges;

  KOKKOS_FUNCTION void operator()(Index i) const {
    T const ratio = charges[i] / wanted.bodies.masses[i];
    wanted.fields.accelerations.set(i, wanted.fields.accelerations[i] * ratio);
    if (!wanted.has_energies) return;
    wanted.virials[i] = charges[i] * wanted.fields.potentials[i] / 2;  // For 1/r it is the energy.
    wanted.fields.potentials[i] *= ratio;
  }
};

template <class Exec, class T>
ForceTerm<Exec, T> coulomb_term(BodyNumbers<T, Exec> const& charges, ForceOptions options) {
  options.G = -options.G;
  auto const evaluate = [charges, options](Exec const& exec, Evaluation<T> const& wanted,
                                           WholeSystem<Exec, T> const& system,
                                           Scratch<Exec> scratch) {
    Sources<T> const bodies{wanted.bodies.positions, strided<Exec>(charges)};
    require_size("korral::particles::coulomb", "charges", bodies.masses.size, wanted.size());
    system.find_forces(exec, {bodies, bodies.positions, true, wanted.fields, options}, nullptr,
                       scratch);
    backend::for_each_index("korral::particles::coulomb::act", exec, wanted.size(),
                            ActOnCharge<T>{wanted, bodies.masses});
  };
  return {evaluate, false, checks_bodies(options), {}, limits_of<T>(options), true};
}

template <class Exec, class T>
ForceTerm<Exec, T> field_term(ExternalField<Exec, T> const& field) {
  return {[field](Exec const& exec, Evaluation<T> const& wanted, WholeSystem<Exec, T> const&,
                  Scratch<Exec>) {
    field(exec, wanted.bodies.positions, wanted.time, wanted.fields.accelerations);
  }};
}

/// Throws if the force can't act on these bodies. Fences `exec` if it needs masses.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void require_fitting_bodies(std::string_view function, Exec const& exec,
                                                 ForceSum<Exec, T> const& force,
                                                 Strided<T const> const& masses,
                                                 Scratch<Exec> scratch) {
  if (force.ids.size() != 0)
    require_size(function, "ids", static_cast<Index>(force.ids.size()), masses.size);
  if (!force.any(&ForceTerm<Exec, T>::needs_masses)) return;
  Index const first = korral::transform_reduce(
      "korral::particles::bodies::check", exec, 0, masses.size, masses.size, Min{},
      KOKKOS_LAMBDA(Index i) { return masses[i] > 0 ? masses.size : i; }, scratch);
  if (first < masses.size) fail(function, "body ", first, " has no mass, which a pair force needs");
}

/// Fills in the fields and the virials. It doesn't fence, unless a term does.
template <class Exec, class T>
KORRAL_HOLDS_LAMBDAS void sum_terms(Exec const& exec, ForceSum<Exec, T> const& force,
                                    Evaluation<T> wanted, WholeSystem<Exec, T> const& system,
                                    Scratch<Exec> scratch) {
  Index const count = wanted.size();
  Index const energies = wanted.fields.potentials.size;
  wanted.ids = {force.ids.data(), static_cast<Index>(force.ids.size())};
  auto const evaluate = [&](ForceTerm<Exec, T> const& term, Evaluation<T> const& part) {
    backend::for_each_index("korral::particles::force::clear", exec, energies,
                            ClearEnergies<T>{part});
    term.evaluate(exec, part, system, scratch);
  };
  evaluate(force.terms.front(), wanted);
  if (force.terms.size() == 1) return;
  Evaluation<T> more = wanted;
  more.fields = {take_triples<T>(exec, count, scratch),
                 {scratch.template take<T>(exec, energies), energies}};
  more.virials = {scratch.template take<T>(exec, energies), energies};
  for (std::size_t k = 1; k < force.terms.size(); ++k) {
    evaluate(force.terms[k], more);
    korral::parallel_for(
        "korral::particles::force::add", exec, 0, count, KOKKOS_LAMBDA(Index i) {
          wanted.fields.accelerations.set(
              i, wanted.fields.accelerations[i] + more.fields.accelerations[i]);
          if (i >= energies) return;
          wanted.fields.potentials[i] += more.fields.potentials[i];
          wanted.virials[i] += more.virials[i];
        });
  }
}

/// What an integrator works on. All of it must outlive the integrator.
template <class Exec, class T>
struct Run {
  Exec const& exec;
  Motion<T> bodies;
  StepOptions const& options;
  ForceSum<Exec, T> const& force;
  ExternalField<Exec, T> const& external;  ///< It is in `force` too, but hermite4 takes it apart.
  WholeSystem<Exec, T> const& system;
  Scratch<Exec>& scratch;
};

}  // namespace korral::particles::detail
