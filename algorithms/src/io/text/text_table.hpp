// Reads the rows of a text table, for bodies, clouds and edge lists.
#pragma once

#include <korral/core/share.hpp>

#include "text/table_layout.hpp"

namespace korral::io::detail {

/// The rows of a text table, as people save them. Columns are numbered as in `wanted`.
class TextTable {
 public:
  TextTable(LineReader lines, TableRules rules);

  /// Moves to the next row. Returns false at the end.
  bool next();

  bool has(std::size_t column) const { return layout_.positions[column] >= 0; }
  double real(std::size_t column);
  std::int64_t whole(std::size_t column) const;
  std::string_view text(std::size_t column) const { return fields_[layout_.positions[column]]; }
  /// The row's Python dict, if the rows have one.
  std::string_view attributes() const { return attributes_; }
  /// The rows that the counts so far have promised, less those that have come.
  Index rows_due() const { return rows_due_; }

  LineReader const& lines() const { return lines_; }
  LineReader& lines() { return lines_; }
  char& decimal_mark() { return decimal_mark_; }
  TableLayout const& layout() const { return layout_; }
  /// For a reader that takes the wanted columns alone.
  std::vector<std::string> notes() const;

  /// All of the row's fields, and a number from one of them.
  Fields const& fields() const { return fields_; }
  double read_decimal(std::string_view text, std::string_view what);

 private:
  bool is_row(std::string_view line);
  bool is_count();

  LineReader lines_;
  TableRules rules_;
  TableLayout layout_;
  Fields fields_;
  std::string_view attributes_;
  Index rows_due_ = 0;
  char decimal_mark_ = 0;
};

/// Throws if a counted table has more or fewer rows than it says. `rows_due` is this share's.
void require_counted_rows(Index rows_due, Share const& share, std::string const& name);

/// Throws if the shares of a file have met different decimal marks; 0 is none.
void require_one_decimal_mark(char mark, Share const& share, std::string const& name);

}  // namespace korral::io::detail
