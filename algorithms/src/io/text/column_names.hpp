// Escapes a column's name for the header of a text table, where it must stay one cell and no
// formula.
#pragma once

#include <string>
#include <string_view>

#include "common/namespace.hpp"

namespace korral::io::detail {

/// The name with `_` for each control character.
std::string printable_name(std::string name);

/// Quoted if it has a separator, and with an apostrophe wherever a spreadsheet could see a formula.
std::string column_name_as_text(std::string const& name);

/// The reverse, for a field that has lost its outer quotes.
std::string column_name_from_text(std::string_view field);

}  // namespace korral::io::detail
