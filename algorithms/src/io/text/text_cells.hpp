// Escapes a column's or a vertex's name for a text table, where it must stay one cell and no
// formula.
#pragma once

#include <string>
#include <string_view>

#include "common/namespace.hpp"

namespace korral::io::detail {

/// The name with `_` for each control character.
std::string printable_name(std::string name);

/// Quoted if it has a separator or could open a comment or a dict, and with an apostrophe wherever
/// a spreadsheet could see a formula.
std::string as_cell(std::string_view name);

/// The reverse, for a field that has lost its outer quotes.
std::string from_cell(std::string_view field);

}  // namespace korral::io::detail
