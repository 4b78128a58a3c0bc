// Classifies one line of a text table: its separator, and whether it is a comment or a row.
#pragma once

#include <optional>

#include "text/line_reader.hpp"

namespace korral::io::detail {

/// With a decimal point or a decimal comma.
bool is_number(std::string_view field);

/// Empty, or what R, pandas, SQL or a spreadsheet writes for no value.
bool is_missing(std::string_view field);

/// The Python dict that NetworkX puts at the end of a row, such as {'weight': 2.5}, or nothing.
std::string_view attributes_of(std::string_view line);

/// A key's value in such a dict.
std::optional<std::string_view> attribute_value(std::string_view attributes, std::string_view key);

/// A tab, a semicolon, a comma, or ' ' for blanks.
char guess_separator(std::string_view line);

/// What follows the mark, if the line is a comment.
std::optional<std::string_view> comment_text(std::string_view line);

/// The number of fields, not counting empty ones at the end.
std::size_t filled_width(Fields const& fields);

/// Whether a line is neither a comment nor a row of empty fields.
bool holds_fields(std::string_view line, char separator);

}  // namespace korral::io::detail
