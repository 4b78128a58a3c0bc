#include "text/column_roles.hpp"

#include <algorithm>

#include "common/file.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {
namespace {

bool stands_for(WantedColumn const& column, std::string_view name) {
  return std::ranges::count(column.names, plain_name(name)) != 0;
}

bool is_same_heading(std::string_view a, std::string_view b) {
  return a.size() == b.size() && lower_case(a) == lower_case(b);
}

}  // namespace

std::vector<int> positions_of(WantedColumn const& column, Names const& names) {
  std::vector<int> found;
  for (std::size_t f = 0; f < names.size(); ++f) {
    if (stands_for(column, names[f])) found.push_back(static_cast<int>(f));
  }
  return found;
}

ColumnRoles::ColumnRoles(std::span<WantedColumn const> wanted, Names const& given,
                         LineReader const& file)
    : wanted_(wanted), required_(std::ranges::count(wanted, true, &WantedColumn::required)) {
  for (std::string_view const entry : given) {
    std::size_t const sign = entry.find('=');
    std::string name(trim(entry.substr(0, sign)));
    if (name == "_") name.clear();
    if (sign == entry.npos) listed_.push_back(name);
    if (sign != entry.npos) renamed_.emplace_back(name, trim(entry.substr(sign + 1)));
  }
  if (!listed_.empty() && renames())
    file.fail("--columns takes a name for each column, or some NAME=HEADING, but not both");
  for (std::size_t c = 0; c < required_ && !listed_.empty(); ++c) {
    if (positions_of(wanted_[c], listed_).empty())
      file.fail("--columns doesn't name ", wanted_[c].names[0], "; it needs ", list_required());
  }
}

std::string ColumnRoles::list_required() const {
  std::string names;
  for (std::size_t c = 0; c < required_; ++c)
    names += concat(c == 0 ? "" : ", ", wanted_[c].names[0]);
  return names;
}

Names ColumnRoles::names_in(TopLine const& header) const {
  Names names;
  for (std::string_view const field : header.fields) {
    std::string const heading = from_cell(field);
    std::string& name = names.emplace_back(heading);
    // A column whose part the user has given to another is left out.
    for (auto const& pair : renamed_) {
      if (std::ranges::any_of(wanted_, [&](WantedColumn const& column) {
            return stands_for(column, pair.first) && stands_for(column, heading);
          })) {
        name.clear();
      }
    }
    for (auto const& [new_name, old_name] : renamed_) {
      if (is_same_heading(old_name, heading)) name = new_name;
    }
  }
  return names;
}

bool ColumnRoles::is_header(TopLine const& line) const {
  for (auto const& pair : renamed_) {
    if (std::ranges::none_of(line.fields, [&](std::string_view field) {
          return is_same_heading(pair.second, from_cell(field));
        })) {
      return false;
    }
  }
  Names const names = names_in(line);
  return std::ranges::none_of(wanted_.first(required_), [&](WantedColumn const& column) {
    return positions_of(column, names).empty();
  });
}

bool ColumnRoles::has_a_role(TopLine const& line) const {
  return std::ranges::any_of(wanted_.first(required_), [&](WantedColumn const& column) {
    return std::ranges::count(line.fields, column.names[0], plain_name) != 0;
  });
}

std::vector<int> ColumnRoles::find(Names const& names, LineReader const& place) const {
  std::vector<int> positions;
  for (WantedColumn const& column : wanted_) {
    auto const found = positions_of(column, names);
    if (found.size() > 1) {
      place.fail("columns ", found[0] + 1, " and ", found[1] + 1, " both stand for ",
                 column.names[0], "; choose with --columns");
    }
    positions.push_back(found.empty() ? -1 : found[0]);
  }
  return positions;
}

}  // namespace korral::io::detail
