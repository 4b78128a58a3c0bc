// A line near the top of a text table, split as if nothing were known of the others.
#pragma once

#include <span>

#include "text/line_syntax.hpp"

namespace korral::io::detail {

/// "Pos X [m]" becomes "posx".
std::string plain_name(std::string_view field);

struct TopLine {
  LineReader place;
  bool is_comment = false;
  bool has_attributes = false;
  std::string_view text;  ///< Without a comment's mark, or NetworkX's attributes.
  char separator = ' ';
  Fields fields;  ///< Without the empty ones at the end.

  /// `lines` stands at the line.
  explicit TopLine(LineReader const& lines);

  /// The same line where the separator is known, and a comment's mark would be part of a field.
  TopLine split_at(char known) const;

  std::size_t numbers() const;
  /// Whether the fields from `first` on are 0, 1 and so on, as pandas names columns by default.
  bool counts_from(std::size_t first) const;
  /// Whether the first field is what pandas and R put above the rows' own numbers.
  bool heads_an_index() const;
};

/// The next lines that are neither comments nor empty: enough to judge a table by.
std::vector<TopLine> sample_lines(LineReader lines);

}  // namespace korral::io::detail
