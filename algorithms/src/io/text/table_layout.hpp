// Works out how a text table is laid out, from its first lines. No reader does so by itself.
#pragma once

#include "text/column_roles.hpp"

namespace korral::io::detail {

/// Whether the required columns hold text, as an edge list's may.
enum class Words : std::uint8_t { never, if_most_are, always };

/// What a reader asks of a table.
struct TableRules {
  std::vector<WantedColumn> wanted;
  Names columns = {};  ///< What --columns says.
  /// If the columns have no usual order, an example of --columns for a table without a header.
  std::string_view needs_names = {};
  bool may_be_counted = false;  ///< A line with one number may count the rows below it.
  Words words = Words::never;
};

struct TableLayout {
  char separator = ' ';
  std::size_t width = 0;       ///< The number of fields in a row.
  std::vector<int> positions;  ///< Each wanted column's field, or -1.
  Names names;                 ///< From the header or the user, or none.
  char const* width_source = "the first row has";
  std::size_t first_field = 0;  ///< 1 where the rows open with their own numbers.
  bool has_words = false;
  bool has_attributes = false;  ///< A Python dict ends each row, and isn't among its fields.
  bool is_counted = false;
  /// The name of a column of numbers that isn't wanted and doesn't number the rows, if any.
  std::string other_numbers;
  std::string unused_note;  ///< Names the columns that aren't wanted, if there are any.
  std::vector<std::string> notes;
};

/// Leaves `lines` before the first row. Without names, the required columns come first, in order.
TableLayout find_layout(LineReader& lines, TableRules const& rules);

}  // namespace korral::io::detail
