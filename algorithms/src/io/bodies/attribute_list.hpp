// Looks up and sets a snapshot's attributes.
#pragma once

#include <algorithm>

#include <korral/io/snapshot_info.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

using Attributes = std::vector<SnapshotAttribute>;
using Reals = std::vector<double>;
using Wholes = std::vector<std::int64_t>;

inline constexpr char const* header_group = "/Header";

/// Gadget's and AREPO's names for the units of length, mass and velocity, and for G.
inline constexpr char const* length_name = "UnitLength_in_cm";
inline constexpr char const* mass_name = "UnitMass_in_g";
inline constexpr char const* velocity_name = "UnitVelocity_in_cm_per_s";
inline constexpr char const* gravity_name = "GravityConstantInternal";

template <class List>
auto* find_attribute(List& all, std::string_view owner, std::string_view name) {
  auto const found = std::ranges::find_if(
      all, [&](auto const& one) { return one.owner == owner && one.name == name; });
  return found == all.end() ? nullptr : &*found;
}

/// None if it is missing or text.
inline Reals numbers_of(Attributes const& all, std::string_view owner, std::string_view name) {
  auto const* const found = find_attribute(all, owner, name);
  if (found == nullptr) return {};
  if (auto const* const wholes = std::get_if<Wholes>(&found->value))
    return {wholes->begin(), wholes->end()};
  auto const* const reals = std::get_if<Reals>(&found->value);
  return reals == nullptr ? Reals{} : *reals;
}

/// Its first number, in the first of the groups that has it.
inline std::optional<double> number_in(Attributes const& all,
                                       std::initializer_list<char const*> groups,
                                       std::string_view name) {
  for (char const* const group : groups) {
    if (Reals const numbers = numbers_of(all, group, name); !numbers.empty()) return numbers[0];
  }
  return {};
}

/// One that is there keeps its shape.
inline void set_attribute(Attributes& all, char const* owner, char const* name,
                          decltype(SnapshotAttribute::value) value) {
  auto* const found = find_attribute(all, owner, name);
  if (found == nullptr) return all.push_back({owner, name, std::move(value)});
  found->value = std::move(value);
}

}  // namespace korral::io::detail
