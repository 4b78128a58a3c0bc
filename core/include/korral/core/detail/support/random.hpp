// Counter-based random numbers, for the generators and for shuffled loops.
#pragma once

#include <cstdint>

#include <Kokkos_Macros.hpp>

#include <korral/core/detail/support/arithmetic.hpp>

namespace korral::detail {

/// Random numbers that depend on (seed, index) alone, so that any thread or rank can make any
/// item. SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014.
class RandomStream {
 public:
  KOKKOS_FUNCTION constexpr RandomStream(std::uint64_t seed, Index index)
      : state_(mix(mix(seed + increment) ^ static_cast<std::uint64_t>(index))) {}

  KOKKOS_FUNCTION constexpr std::uint64_t bits() { return mix(state_ += increment); }

  /// Uniform in [0, 1).
  KOKKOS_FUNCTION constexpr double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  KOKKOS_FUNCTION static constexpr std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

/// Where a seeded permutation of [0, 2^bits) sends `value`. Each step can be undone modulo 2^bits.
KOKKOS_INLINE_FUNCTION constexpr std::uint64_t permute_bits(std::uint64_t value, int bits,
                                                            std::uint64_t seed) {
  RandomStream keys(seed, -1);
  for (int round = 0; round < 4; ++round) {
    std::uint64_t const key = keys.bits();
    value = (value * (key | 1) + (key >> 32)) & low_bits(bits);
    value ^= value >> (bits / 2 + 1);
  }
  return value;
}

}  // namespace korral::detail
