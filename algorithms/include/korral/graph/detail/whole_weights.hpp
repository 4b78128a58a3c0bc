// Arcs' weights in fixed point, so that their sums don't depend on the order of the terms.
#pragma once

#include <cmath>

#include <korral/core/detail/support/strided.hpp>
#include <korral/core/relaxed.hpp>
#include <korral/core/transform_reduce.hpp>
#include <korral/graph/detail/namespace.hpp>

namespace korral::graph::detail {

/// An array of sums of weights. Where every weight is 1 and they are few enough, it holds counts in
/// half the memory.
struct WholeSums {
  std::int64_t* wide = nullptr;
  std::int32_t* counts = nullptr;
  int unit_bits = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](Index i) const {
    return counts != nullptr ? std::int64_t{counts[i]} << unit_bits : wide[i];
  }
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(Index i) const {
    korral::prefetch(counts != nullptr ? static_cast<void const*>(counts + i) : wide + i);
  }
  KOKKOS_FORCEINLINE_FUNCTION void set(Index i, std::int64_t sum) const {
    if (counts == nullptr) wide[i] = sum;
    if (counts != nullptr) counts[i] = static_cast<std::int32_t>(sum >> unit_bits);
  }
  KOKKOS_FORCEINLINE_FUNCTION void atomic_add(Index i, std::int64_t sum) const {
    if (counts == nullptr) Kokkos::atomic_add(wide + i, sum);
    if (counts != nullptr)
      Kokkos::atomic_add(counts + i, static_cast<std::int32_t>(sum >> unit_bits));
  }

  WholeSums from(Index first) const {
    return counts != nullptr ? WholeSums{nullptr, counts + first, unit_bits}
                             : WholeSums{wide + first};
  }
};

/// It has one of its three arrays. Without any, each weight is 1.
struct WholeWeights {
  WholeSums whole = {};
  Strided<float const> floats = {};
  Strided<double const> doubles = {};
  double scale = 1;       ///< A power of two.
  std::int64_t unit = 1;  ///< A weight of 1, scaled.

  static WholeWeights of(Strided<float const> const& given) { return {.floats = given}; }
  static WholeWeights of(Strided<double const> const& given) { return {.doubles = given}; }

  KOKKOS_FORCEINLINE_FUNCTION bool are_given() const { return floats.size + doubles.size != 0; }
  KOKKOS_FORCEINLINE_FUNCTION double given(Index arc) const {
    return floats.size != 0 ? floats[arc] : doubles[arc];
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](Index arc) const {
    if (whole.wide != nullptr || whole.counts != nullptr) return whole[arc];
    return are_given() ? static_cast<std::int64_t>(given(arc) * scale) : unit;
  }

  /// A loop counts twice, so the sums may reach twice the `arcs`.
  bool fits_counts(Index arcs) const { return !are_given() && arcs < Index{1} << 30; }

  template <class Exec>
  WholeSums take_sums(Exec const& exec, Index arcs, Index count, Scratch<Exec>& scratch) const {
    if (!fits_counts(arcs)) return {scratch.template take<std::int64_t>(exec, count)};
    return {nullptr, scratch.template take<std::int32_t>(exec, count), bits_for(unit) - 1};
  }
};

/// Makes the weights add up to between 2^50 and 2^52, which a double holds exactly. Throws for one
/// that is negative or not finite. Fences `exec`.
template <class Exec>
KORRAL_HOLDS_LAMBDAS void choose_scale(std::string const& name, Exec const& exec, Index arcs,
                                       WholeWeights& weights, Scratch<Exec> scratch) {
  constexpr int sum_bits = 51;
  weights.unit = std::int64_t{1} << (sum_bits - bits_for(arcs));
  if (!weights.are_given()) return;
  WholeWeights rough = weights;
  Index const bad = korral::transform_reduce(
      name + "::check", exec, 0, arcs, arcs, Min{},
      KOKKOS_LAMBDA(Index arc) {
        return rough.given(arc) >= 0 && Kokkos::isfinite(rough.given(arc)) ? arcs : arc;
      },
      scratch);
  if (bad < arcs) fail(name, "the weight of arc ", bad, " must be finite and 0 or more");
  double const largest = korral::transform_reduce(
      name + "::scale", exec, 0, arcs, 0.0, Max{},
      KOKKOS_LAMBDA(Index arc) { return rough.given(arc); }, scratch);
  if (largest == 0) return;
  if (largest < 1e-280)
    fail(name, "the greatest weight is ", largest, ", but must be 0 or at least 1e-280");
  rough.scale = std::ldexp(1.0, 61 - bits_for(arcs) - std::ilogb(largest));
  std::int64_t const sum = korral::transform_reduce(
      name + "::scale", exec, 0, arcs, KOKKOS_LAMBDA(Index arc) { return rough[arc]; }, scratch);
  weights.scale = std::ldexp(rough.scale, sum_bits - bits_for(sum));
}

}  // namespace korral::graph::detail
