#include "text/text_cells.hpp"

#include <algorithm>

namespace korral::io::detail {
namespace {

/// A spreadsheet that expects another separator ignores our quotes, so a cell may start at any.
bool may_start_cell(std::string_view text, std::size_t at) {
  return at == 0 || text[at - 1] == ',' || text[at - 1] == ';' || text[at - 1] == '\t';
}

/// Apostrophes are passed over, so that a name which has its own reads back with them.
bool looks_like_formula(std::string_view text) {
  std::size_t const first = text.find_first_not_of(" \t'\"");
  return first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
}

}  // namespace

std::string printable_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 127; }, '_');
  return name;
}

std::string as_cell(std::string_view name) {
  std::string text;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (may_start_cell(name, at) && looks_like_formula(name.substr(at))) text += '\'';
    text.append(name[at] == '"' ? 2 : 1, name[at]);
  }
  bool const is_plain = name.find_first_of(",; \t\"#}") == name.npos && !name.starts_with('%') &&
                        !name.starts_with("//");
  return is_plain ? text : '"' + text + '"';
}

std::string from_cell(std::string_view field) {
  std::string name;
  for (std::size_t at = 0; at < field.size(); ++at) {
    if (field[at] == '\'' && may_start_cell(field, at) && looks_like_formula(field.substr(at)))
      continue;
    name += field[at];
    if (field.substr(at).starts_with("\"\"")) ++at;
  }
  return name;
}

}  // namespace korral::io::detail
