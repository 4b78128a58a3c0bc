// Works out how a text table is laid out, from the lines up to its first row.
#pragma once

#include <span>

#include "text/line_syntax.hpp"

namespace korral::io::detail {

/// A column that a reader wants. Names are in lower case, without punctuation; errors use the
/// first.
struct WantedColumn {
  std::vector<std::string_view> names;
  bool required = true;
  bool follows_required = false;  ///< Without a header, it is the next column, if there is one.
};

/// The first three columns of a table of bodies or points.
inline std::vector<WantedColumn> position_columns() {
  return {{{"x", "posx", "positionx"}}, {{"y", "posy", "positiony"}}, {{"z", "posz", "positionz"}}};
}

struct TableLayout {
  char separator = ' ';
  std::size_t width = 0;       ///< The number of fields in a row.
  std::vector<int> positions;  ///< Each wanted column's field, or -1.
  bool has_header = false;
  /// The header's name for a column of numbers that isn't wanted and doesn't number the rows, if
  /// any.
  std::string other_numbers;
  std::vector<std::string> names;  ///< The header's, if there is one.
  std::string unused_note;         ///< Names the columns that aren't wanted, if there are any.
  std::vector<std::string> notes;
};

/// Leaves `lines` before the first row. Without a header, the required columns come first, in
/// order, unless `needs_header` makes that an error.
TableLayout find_layout(LineReader& lines, std::span<WantedColumn const> wanted, bool needs_header);

}  // namespace korral::io::detail
