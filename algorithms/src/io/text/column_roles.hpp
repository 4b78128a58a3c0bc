// Matches a header's names, or those that the user gives, with the columns that a reader wants.
#pragma once

#include "text/top_line.hpp"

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

using Names = std::vector<std::string>;

std::vector<int> positions_of(WantedColumn const& column, Names const& names);

class ColumnRoles {
 public:
  /// `given` is what --columns says: a name for each column in turn, or some NAME=HEADING.
  ColumnRoles(std::span<WantedColumn const> wanted, Names const& given, LineReader const& file);

  /// The required columns come first among the wanted.
  std::size_t required() const { return required_; }
  std::string list_required() const;

  /// The user's name for each column, if that is what was given. One to skip is empty.
  Names const& listed() const { return listed_; }
  bool renames() const { return !renamed_.empty(); }

  /// The names of a header's columns, after any renaming.
  Names names_in(TopLine const& header) const;
  bool is_header(TopLine const& line) const;
  /// Whether a field is the usual name of a required column.
  bool has_a_role(TopLine const& line) const;
  /// Each wanted column's place, or -1. Two places for one are an error at `place`.
  std::vector<int> find(Names const& names, LineReader const& place) const;

 private:
  std::span<WantedColumn const> wanted_;
  std::size_t required_;
  Names listed_;
  std::vector<std::pair<std::string, std::string>> renamed_;  ///< The name, and its heading.
};

}  // namespace korral::io::detail
