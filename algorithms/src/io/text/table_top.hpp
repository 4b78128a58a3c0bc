// Sorts the lines above a table's rows into titles and a header, and finds the first row.
#pragma once

#include "text/table_layout.hpp"

namespace korral::io::detail {

struct TableTop {
  std::vector<TopLine> titles;
  std::optional<TopLine> header;  ///< It names all the required columns, and may be a comment.
  std::optional<TopLine> row;
  LineReader before_rows;
  bool has_words = false;
};

TableTop read_top(LineReader const& start, ColumnRoles const& roles, Words words);

/// Whether a line that opens with a comment's mark could be a row of names, such as "#ash,birch".
bool could_be_named_row(std::string_view line, std::size_t fields, std::size_t width);

}  // namespace korral::io::detail
