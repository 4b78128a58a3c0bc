// Two types for numbers of shortest paths and their reciprocals. Those across a large grid outgrow
// a double. A stored number carries a sign that is no part of its value.
#pragma once

#include <korral/core/functional.hpp>
#include <korral/graph/detail/namespace.hpp>

#include <Kokkos_Core.hpp>

namespace korral::graph::detail {

struct PlainCount {
  double value = 0;

  KOKKOS_FUNCTION static PlainCount one() { return {1}; }
  KOKKOS_FUNCTION bool is_too_large() const { return !(Kokkos::abs(value) < 0x1p960); }

  /// Its size if it has this sign, and otherwise 0. A branch would be mispredicted.
  KOKKOS_FORCEINLINE_FUNCTION PlainCount if_signed(double sign) const {
    return {(Kokkos::abs(value) + sign * value) / 2};
  }
  KOKKOS_FORCEINLINE_FUNCTION PlainCount stored(double sign) const { return {sign * value}; }
  KOKKOS_FORCEINLINE_FUNCTION double times(PlainCount const& other) const {
    return value * other.value;
  }
  KOKKOS_FORCEINLINE_FUNCTION PlainCount dividing(double dividend) const {
    return {dividend / value};
  }

  friend KOKKOS_FORCEINLINE_FUNCTION PlainCount operator+(PlainCount const& a,
                                                          PlainCount const& b) {
    return {a.value + b.value};
  }
};

/// value × 2^(256 scale).
struct WideCount {
  static constexpr int nothing = -(1 << 30);  ///< The scale of 0.

  double value = 0;
  int scale = nothing;

  KOKKOS_FUNCTION static WideCount one() { return {1, 0}; }
  KOKKOS_FUNCTION static bool is_too_large() { return false; }

  KOKKOS_FORCEINLINE_FUNCTION WideCount if_signed(double sign) const {
    double const size = sign * value;
    return size > 0 ? WideCount{size, scale} : WideCount{};
  }
  KOKKOS_FORCEINLINE_FUNCTION WideCount stored(double sign) const {
    return value < 0x1p256 ? WideCount{sign * value, scale}
                           : WideCount{sign * value * 0x1p-256, scale + 1};
  }
  KOKKOS_FORCEINLINE_FUNCTION double times(WideCount const& other) const {
    return value * other.in_scale(-scale);
  }
  KOKKOS_FORCEINLINE_FUNCTION WideCount dividing(double dividend) const {
    return {dividend / value, -scale};
  }

  KOKKOS_FORCEINLINE_FUNCTION double in_scale(int other) const {
    return other == scale || scale == nothing ? value
                                              : Kokkos::exp2(256.0 * (scale - other)) * value;
  }

  friend KOKKOS_FORCEINLINE_FUNCTION WideCount operator+(WideCount const& a, WideCount const& b) {
    int const common = Max{}(a.scale, b.scale);
    return {a.in_scale(common) + b.in_scale(common), common};
  }
};

}  // namespace korral::graph::detail
