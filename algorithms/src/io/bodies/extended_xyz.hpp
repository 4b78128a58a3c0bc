// Reads extended XYZ, the text format of ASE and OVITO: github.com/libAtoms/extxyz. A frame is a
// count, a line of key=value pairs, and a row for each atom, whose columns the key Properties
// names.
#pragma once

#include <korral/io/bodies.hpp>

#include "text/text_blocks.hpp"

namespace korral::io::detail {

/// Whether a text begins with a count, and then a line with the key Properties or Lattice.
bool has_xyz_keys(LineReader opening);
/// Whether it begins with a count, any line, and a row such as "Ar 0 0 1".
bool has_atom_rows(LineReader opening);

/// The last frame. Every share reads all of the file, and keeps its own rows.
BodiesFile read_extended_xyz(TextBlocks& blocks, Share const& share,
                             ReadBodiesOptions const& options);

/// An element's standard atomic weight, by its symbol.
std::optional<double> atomic_weight(std::string_view symbol);
/// Empty if there is no such element.
std::string_view element_symbol(Index number);

}  // namespace korral::io::detail
