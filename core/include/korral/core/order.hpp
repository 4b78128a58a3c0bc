// The orders in which `ordered_for` can run a loop, for debugging it.
#pragma once

#include <cstdint>
#include <string>

namespace korral {

/// How a loop runs its indices. All but `parallel` run them one at a time, and alike on every
/// backend.
struct Order {
  enum class Kind : std::uint8_t { parallel, sequential, reversed, shuffled };

  Kind kind = Kind::parallel;
  std::uint64_t seed = 0;

  static constexpr Order parallel() { return {Kind::parallel}; }
  static constexpr Order sequential() { return {Kind::sequential}; }
  static constexpr Order reversed() { return {Kind::reversed}; }
  static constexpr Order shuffled(std::uint64_t shuffle_seed) {
    return {Kind::shuffled, shuffle_seed};
  }

  friend constexpr bool operator==(Order const&, Order const&) = default;
};

inline std::string to_string(Order const& order) {
  if (order.kind == Order::Kind::shuffled) return "shuffled(" + std::to_string(order.seed) + ")";
  if (order.kind == Order::Kind::reversed) return "reversed";
  return order.kind == Order::Kind::parallel ? "parallel" : "sequential";
}

}  // namespace korral
