// Holds a snapshot's periodic box, pair force and species' names as the attributes of one group.
#pragma once

#include <korral/io/limits.hpp>

#include "bodies/attribute_list.hpp"
#include "bodies/body_extras.hpp"

namespace korral::io::detail {

inline constexpr char const* molecular_group = "/MolecularDynamics";
inline constexpr char const* species_dataset = "Species";

/// One word, which a row of text holds without quotes.
inline bool is_species_name(std::string_view name) {
  return !name.empty() && std::ssize(name) <= limits::species_name_bytes && name[0] != '#' &&
         std::ranges::none_of(name,
                              [](unsigned char c) { return c <= ' ' || c == '"' || c == '\''; });
}

void add_molecular_settings(SnapshotInfo const& info, Attributes& all);

/// Moves them from `info.attributes` to their own fields. Throws, with the file's `name`, if they
/// are damaged.
void take_molecular_settings(std::string const& name, SnapshotInfo& info);

}  // namespace korral::io::detail
