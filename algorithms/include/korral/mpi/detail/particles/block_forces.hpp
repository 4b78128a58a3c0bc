// Computes the forces between two ranks' blocks of bodies, on both at once.
#pragma once

#include <korral/core/detail/pairs/pairs_between.hpp>
#include <korral/mpi/detail/particles/body_blocks.hpp>
#include <korral/particles/detail/direct_sum.hpp>

namespace korral::mpi::detail {

using particles::detail::Gravity;
using particles::detail::StoreDirectSum;
using particles::detail::Units;

/// Two blocks as one list. Each is padded with bodies of no mass, outside all the others.
template <class T, bool AsTargets>
struct LoadTwoBlocks {
  BodyBlock<T> first;
  BodyBlock<T> second;
  Index first_size;
  Units<T> units;
  T softening_squared;

  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<T, 4> operator()(Index i) const {
    constexpr T outside = T{8} * (1 << Units<T>::length_exponent);
    bool const is_first = i < first_size;
    Index const k = is_first ? i : i - first_size;
    if (k >= (is_first ? first.count : second.count)) return {outside, outside, outside, 0};
    Packed<T, 4> const body = (is_first ? first.bodies : second.bodies)[k];
    return {body.values[0] * units.length, body.values[1] * units.length,
            body.values[2] * units.length,
            AsTargets ? softening_squared : body.values[3] * units.mass};
  }
};

template <class T>
struct StoreTwoBlocks {
  StoreDirectSum<T> first;
  StoreDirectSum<T> second;
  Index first_size;

  template <class Sum>
  KOKKOS_FUNCTION void operator()(Index i, Sum const& sum) const {
    if (i < first.problem.targets.size()) first(i, sum);
    if (i >= first_size && i - first_size < second.problem.targets.size())
      second(i - first_size, sum);
  }
};

/// Writes the fields that each block gives at the other.
template <class Exec, class T>
void sum_between_blocks(Exec const& exec, BodyBlock<T> const& a, BodyBlock<T> const& b,
                        SystemTotals<T> const& system, Units<T> const* units_there,
                        particles::ForceOptions const& options, Scratch<Exec> scratch) {
  if (a.count == 0 || b.count == 0) return;
  auto const padded = [](Index count) {
    return ceil_div(count, pair_set_multiple) * pair_set_multiple;
  };
  Units<T> const units(system.largest);
  double const softening = options.softening * units.length;
  auto const sum = [&](auto const& pair) {
    pairs_between(
        "korral::mpi::forces::pairs", exec, padded(a.count), padded(b.count),
        LoadTwoBlocks<T, true>{a, b, padded(a.count), units, static_cast<T>(softening * softening)},
        LoadTwoBlocks<T, false>{a, b, padded(a.count), units, 0}, pair,
        StoreTwoBlocks<T>{{a.forces_from(b, system.wants_potentials, options), units_there},
                          {b.forces_from(a, system.wants_potentials, options), units_there},
                          padded(a.count)},
        scratch);
  };
  if (system.wants_potentials) {
    sum(Gravity<true>{});
  } else {
    sum(Gravity<false>{});
  }
}

}  // namespace korral::mpi::detail
