// Classifies one line of a text table: its separator, and whether it is a comment or a row.
#pragma once

#include <optional>

#include "text/line_reader.hpp"

namespace korral::io::detail {

/// With a decimal point or a decimal comma.
bool is_number(std::string_view field);

/// A tab, a semicolon, a comma, or ' ' for blanks.
char guess_separator(std::string_view line);

/// What follows the mark, if the line is a comment.
std::optional<std::string_view> comment_text(std::string_view line);

/// The number of fields, not counting empty ones at the end.
std::size_t filled_width(Fields const& fields);

/// Whether a line is neither a comment nor a row of empty fields.
bool holds_fields(std::string_view line, char separator);

}  // namespace korral::io::detail
