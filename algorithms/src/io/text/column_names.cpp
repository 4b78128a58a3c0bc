#include "text/column_names.hpp"

#include <algorithm>

namespace korral::io::detail {
namespace {

/// A spreadsheet that expects the other separator ignores our quotes, so a cell may start at
/// either.
bool may_start_cell(std::string_view text, std::size_t at) {
  return at == 0 || text[at - 1] == ',' || text[at - 1] == ';';
}

/// Apostrophes are passed over, so that a name which has its own reads back with them.
bool looks_like_formula(std::string_view text) {
  std::size_t const first = text.find_first_not_of(" '\"");
  return first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
}

}  // namespace

std::string printable_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 127; }, '_');
  return name;
}

std::string column_name_as_text(std::string const& name) {
  std::string const plain = printable_name(name);
  std::string text;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    if (may_start_cell(plain, at) && looks_like_formula(std::string_view(plain).substr(at)))
      text += '\'';
    text.append(plain[at] == '"' ? 2 : 1, plain[at]);
  }
  return plain.find_first_of(",; \"#") == plain.npos ? text : '"' + text + '"';
}

std::string column_name_from_text(std::string_view field) {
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
