// A short-range force from a function of two bodies, over a Verlet list.
#pragma once

#include <korral/particles/detail/pair_evaluation.hpp>
#include <korral/particles/force.hpp>

namespace korral::particles {

struct PairOptions {
  double cutoff = 0;  ///< Pairs interact if they are nearer than this.
  /// As in spatial::VerletOptions.
  std::optional<double> skin = {};
  /// The sides of a periodic box that starts at the origin, with 0 for an open axis. `advance`
  /// keeps the bodies inside it.
  double box[3] = {0, 0, 0};
  /// A body that moves further in one step has blown up, and ends the run. The default is the
  /// cutoff.
  std::optional<double> longest_move = {};
};

/// What a pair function returns: the force on the first body, and the pair's energy.
template <class Real>
struct PairTerm {
  Vector3<Real> force;
  Real energy{};
};

namespace detail {

/// These stand for the properties of a pair function that takes none, or two indices.
struct NoProperties {};
struct OwnNumbers {};

template <class T, class Properties>
struct LoadProperties {
  static constexpr bool uses_velocities = std::is_invocable_v<Properties const&, Index, Vector3<T>>;
  /// A number is held as two halves, each of which a float holds exactly.
  static constexpr int half_bits = 24;

  Properties properties;
  Evaluation<T> wanted;
  PropertyRows<T> rows;
  Index first_body;

  KOKKOS_FORCEINLINE_FUNCTION auto of([[maybe_unused]] Index i) const {
    if constexpr (std::is_same_v<Properties, NoProperties>) {
      return Kokkos::Array<T, 0>{};
    } else if constexpr (std::is_same_v<Properties, OwnNumbers>) {
      Index const number = wanted.ids.size == 0 ? first_body + i : wanted.ids[i];
      return Kokkos::Array<T, 2>{static_cast<T>(number >> half_bits),
                                 static_cast<T>(number & low_bits(half_bits))};
    } else if constexpr (uses_velocities) {
      return properties(i, wanted.velocities[i]);
    } else {
      return properties(i);
    }
  }

  KOKKOS_FUNCTION void operator()(Index i) const {
    auto const numbers = of(i);
    for (std::size_t c = 0; c < numbers.size(); ++c)
      rows.first[i * rows.stride + static_cast<Index>(c)] = numbers[c];
  }
};

template <class T, std::size_t N>
struct ReadProperties {
  PropertyRows<T> rows;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, N> operator()([[maybe_unused]] Index i) const {
    Kokkos::Array<T, N> numbers{};
    if constexpr (N > 0) {
      for (std::size_t c = 0; c < N; ++c)
        numbers[c] = rows.first[i * rows.stride + static_cast<Index>(c)];
    }
    return numbers;
  }
};

template <class Pair, class Real, class... Bodies>
concept GivesPairTerm =
    std::is_same_v<ReturnedBy<Pair, Bodies const&..., Vector3<Real> const&, Real const&>,
                   PairTerm<Real>>;

template <class Properties, class Pair, class Real, std::size_t N>
concept IsPairOf =
    (std::is_same_v<Properties, NoProperties> && GivesPairTerm<Pair, Real>) ||
    (std::is_same_v<Properties, OwnNumbers> && std::is_arithmetic_v<Real> &&
     GivesPairTerm<Pair, Real, Index, Index>) ||
    (!std::is_same_v<Properties, NoProperties> && !std::is_same_v<Properties, OwnNumbers> &&
     GivesPairTerm<Pair, Real, Kokkos::Array<Real, N>, Kokkos::Array<Real, N>>);

/// Gives every form of a pair function that of pairs_in_list.
template <class T, class Properties, class Pair, bool WithEnergies>
struct PairAsSums {
  Pair pair;

  template <class Real, std::size_t N>
    requires IsPairOf<Properties, Pair, Real, N>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()([[maybe_unused]] Kokkos::Array<Real, N> const& a,
                                              [[maybe_unused]] Kokkos::Array<Real, N> const& b,
                                              Vector3<Real> const& displacement,
                                              Real const& distance_squared) const {
    PairTerm<Real> term;
    if constexpr (std::is_same_v<Properties, NoProperties>) {
      term = pair(displacement, distance_squared);
    } else if constexpr (std::is_same_v<Properties, OwnNumbers>) {
      term = pair(number_in(a), number_in(b), displacement, distance_squared);
    } else {
      term = pair(a, b, displacement, distance_squared);
    }
    Vector3<Real> const& f = term.force;
    if constexpr (WithEnergies) {
      return Kokkos::Array<Real, 5>{f.x, f.y, f.z, term.energy, Real(T(0)) - dot(displacement, f)};
    } else {
      return Kokkos::Array<Real, 3>{f.x, f.y, f.z};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Index number_in(Kokkos::Array<T, 2> const& halves) {
    return static_cast<Index>(halves[0]) << LoadProperties<T, OwnNumbers>::half_bits |
           static_cast<Index>(halves[1]);
  }
};

template <class T, class Properties>
struct GivesProperties {
  using Result =
      std::conditional_t<LoadProperties<T, Properties>::uses_velocities,
                         ReturnedBy<Properties, Index, Vector3<T>>, ReturnedBy<Properties, Index>>;
  static constexpr bool value = is_real_array<Result> && requires {
    requires std::is_same_v<typename Result::value_type, T>;
  };
  static_assert(value,
                "korral::particles::pair_force: properties must take (index) or (index, velocity), "
                "and return a "
                "Kokkos::Array in the force's precision");
};

template <class T, class Properties>
inline constexpr std::size_t property_count =
    decltype(std::declval<LoadProperties<T, Properties>>().of(0))::size();

template <class T, class Properties, class Pair>
struct IsPairForce {
  static constexpr bool value = IsPairOf<Properties, Pair, T, property_count<T, Properties>>;
  static_assert(value,
                "korral::particles::pair_force: pair must be const, take (displacement, "
                "distance_squared), after two "
                "indices or two bodies' properties if it likes, and return a PairTerm in the "
                "force's precision");
};

template <class T, class Exec, class Properties, class Pair>
ForceTerm<Exec, T> pair_term(Properties const& properties, Pair const& pair,
                             PairOptions const& options) {
  char const* const name = "korral::particles::pair_force";
  constexpr std::size_t count = property_count<T, Properties>;
  auto const state = std::make_shared<PairState<Exec, T>>();
  spatial::detail::set_up_list(
      name, "the cutoff",
      {options.cutoff, options.skin, {options.box[0], options.box[1], options.box[2]}},
      state->list);
  double const longest_move = options.longest_move.value_or(options.cutoff);
  if (!(longest_move > 0)) fail(name, "longest_move is ", longest_move, ", but must be above 0");

  state->properties = count;
  state->load = [properties](
                    [[maybe_unused]] Exec const& exec, [[maybe_unused]] Evaluation<T> const& wanted,
                    [[maybe_unused]] PropertyRows<T> rows, [[maybe_unused]] Index first_body) {
    if constexpr (count > 0) {
      backend::for_each_index("korral::particles::pair_force::properties", exec, wanted.size(),
                              LoadProperties<T, Properties>{properties, wanted, rows, first_body});
    } else {
      static_cast<void>(properties);
    }
  };
  state->sum = [pair](Exec const& exec, spatial::detail::VerletState<T, Exec> const& list,
                      PropertyRows<T> rows, StorePairSums<T> const& store, Scratch<Exec> scratch) {
    std::string const label = "korral::particles::pair_force::sum";
    ReadProperties<T, count> const read{rows};
    T const reach = std::nextafter(list.radius * list.radius, T(0));
    if (store.virials.size == 0) {
      spatial::detail::sum_over_list(label, exec, list, reach, read, read,
                                     PairAsSums<T, Properties, Pair, false>{pair}, store, scratch);
    } else {
      spatial::detail::sum_over_list(label, exec, list, reach, read, read,
                                     PairAsSums<T, Properties, Pair, true>{pair}, store, scratch);
    }
  };
  auto const evaluate = [state](Exec const& exec, Evaluation<T> const& wanted,
                                WholeSystem<Exec, T> const& system, Scratch<Exec> scratch) {
    sum_pairs(exec, *state, wanted, system, scratch);
  };
  return {evaluate,
          LoadProperties<T, Properties>::uses_velocities,
          false,
          {},
          MotionLimits<T>{state->list.index.box, static_cast<T>(longest_move)},
          true};
}

}  // namespace detail

/// pair(displacement, distance_squared) returns a `PairTerm`, where the displacement leads from the
/// first body to the nearest image of the second. If it is a template on its number type, it gets
/// SIMD vectors on a CPU, and its results beyond the cutoff are dropped.
///
/// It may instead take (i, j, displacement, distance_squared), without SIMD. Those are the bodies'
/// ids, or else their numbers through all ranks.
template <class T, class Exec = DefaultExecutionSpace, class Pair>
Force<T, Exec> pair_force(Pair const& pair, PairOptions const& options) {
  using Properties = std::conditional_t<detail::GivesPairTerm<Pair, T, Index, Index>,
                                        detail::OwnNumbers, detail::NoProperties>;
  if constexpr (detail::accepts<detail::IsPairForce<T, Properties, Pair>>) {
    return Force<T, Exec>::impl_of(detail::pair_term<T, Exec>(Properties{}, pair, options));
  } else {
    return Force<T, Exec>::impl_of({});
  }
}

/// The same for bodies that differ. At each evaluation properties(index) or properties(index,
/// velocity) gives a body's charge, radius or the like, as a `Kokkos::Array`. Then
/// pair(a, b, displacement, distance_squared) gets those of two bodies, from whichever ranks.
template <class T, class Exec = DefaultExecutionSpace, class Properties, class Pair>
Force<T, Exec> pair_force(Properties const& properties, Pair const& pair,
                          PairOptions const& options) {
  if constexpr (detail::accepts<detail::GivesProperties<T, Properties>,
                                detail::IsPairForce<T, Properties, Pair>>) {
    return Force<T, Exec>::impl_of(detail::pair_term<T, Exec>(properties, pair, options));
  } else {
    return Force<T, Exec>::impl_of({});
  }
}

}  // namespace korral::particles
