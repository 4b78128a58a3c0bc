// Two types for numbers of shortest paths and their reciprocals. Those across a large grid outgrow
// a double. A stored number has a tag in its sign and its last bit, which are no part of its value.
#pragma once

#include <korral/core/functional.hpp>
#include <korral/graph/detail/namespace.hpp>

#include <Kokkos_Core.hpp>

namespace korral::graph::detail {

struct CountTag {
  static constexpr std::uint64_t odd = 1;
  static constexpr std::uint64_t share = std::uint64_t{1} << 63;
  static constexpr std::uint64_t bits = odd | share;

  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t of(double value) {
    return Kokkos::bit_cast<std::uint64_t>(value) & bits;
  }
  KOKKOS_FORCEINLINE_FUNCTION static double set(double value, std::uint64_t tag) {
    return Kokkos::bit_cast<double>((Kokkos::bit_cast<std::uint64_t>(value) & ~bits) | tag);
  }
  /// The value if it has this tag, and otherwise 0. A branch would be mispredicted.
  KOKKOS_FORCEINLINE_FUNCTION static double keep(double value, std::uint64_t tag) {
    std::uint64_t const rest = Kokkos::bit_cast<std::uint64_t>(value) ^ tag;
    return Kokkos::bit_cast<double>(rest & (0 - std::uint64_t{(rest & bits) == 0}));
  }
};

struct PlainCount {
  double value = 0;

  KOKKOS_FUNCTION static PlainCount one() { return {1}; }
  KOKKOS_FUNCTION bool is_too_large() const { return !(Kokkos::abs(value) < 0x1p960); }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t tag() const { return CountTag::of(value); }
  KOKKOS_FORCEINLINE_FUNCTION PlainCount if_tagged(std::uint64_t wanted) const {
    return {CountTag::keep(value, wanted)};
  }
  KOKKOS_FORCEINLINE_FUNCTION PlainCount tagged(std::uint64_t with) const {
    return {CountTag::set(value, with)};
  }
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

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t tag() const { return CountTag::of(value); }
  KOKKOS_FORCEINLINE_FUNCTION WideCount if_tagged(std::uint64_t wanted) const {
    double const kept = CountTag::keep(value, wanted);
    return kept > 0 ? WideCount{kept, scale} : WideCount{};
  }
  KOKKOS_FORCEINLINE_FUNCTION WideCount tagged(std::uint64_t with) const {
    return value < 0x1p256 ? WideCount{CountTag::set(value, with), scale}
                           : WideCount{CountTag::set(value * 0x1p-256, with), scale + 1};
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
