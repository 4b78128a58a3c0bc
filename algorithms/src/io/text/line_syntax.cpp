#include "text/line_syntax.hpp"

#include <algorithm>

#include "text/numbers.hpp"

namespace korral::io::detail {

bool is_number(std::string_view field) {
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  return parse_number<double>(text).has_value();
}

char guess_separator(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (char const c : line) {
    quoted = quoted != (c == '"');
    if (!quoted) unquoted += c;
  }
  auto const has = [&](std::string_view part) { return unquoted.find(part) != std::string::npos; };
  if (has("\t") && !has(",\t") && !has(";\t")) return '\t';
  if (has(";")) return ';';
  return has(",") ? ',' : ' ';
}

std::optional<std::string_view> comment_text(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#') && !line.starts_with('%') && !line.starts_with("//")) return {};
  // A spreadsheet's error in the first cell must not pass for a comment and take its row with it.
  for (std::string_view const error :
       {"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (line.starts_with(error)) return {};
  }
  return line.substr(std::min(line.find_first_not_of("#%/"), line.size()));
}

std::size_t filled_width(Fields const& fields) {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

bool holds_fields(std::string_view line, char separator) {
  return !comment_text(line) && std::ranges::any_of(line, [=](char c) {
    return c != separator && c != ' ' && c != '\t' && c != '"';
  });
}

}  // namespace korral::io::detail
