#include "text/line_syntax.hpp"

#include <algorithm>
#include <array>

#include "common/file.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {

bool is_number(std::string_view field) {
  if (field.find(',') == field.npos) return parse_number<double>(field).has_value();
  std::string text(field);
  std::ranges::replace(text, ',', '.');
  return parse_number<double>(text).has_value();
}

bool is_missing(std::string_view field) {
  if (field.empty() || field.size() > 4 || (field[0] != '#' && field[0] != '<' && field[0] < 'A'))
    return field.empty();
  static constexpr std::array words{"na", "n/a", "#n/a", "<na>", "null", "none"};
  return std::ranges::count(words, lower_case(field)) != 0;
}

std::string_view attributes_of(std::string_view line) {
  line = trim(line);
  if (!line.ends_with('}')) return {};
  std::size_t const open = std::min(line.find("{'"), line.find("{\""));
  if (open != line.npos) return line.substr(open);
  return line.ends_with("{}") ? line.substr(line.size() - 2) : std::string_view{};
}

std::optional<std::string_view> attribute_value(std::string_view attributes, std::string_view key) {
  int depth = 0;
  char quote = 0;
  std::size_t start = 1;  // Of the current key or value.
  bool is_wanted = false;
  for (std::size_t at = 0; at < attributes.size(); ++at) {
    char const c = attributes[at];
    if (quote != 0) {
      if (c == '\\') ++at;
      if (c == quote) quote = 0;
    } else if (c == '\'' || c == '"') {
      quote = c;
    } else if (depth == 1 && (c == ':' || c == ',' || c == '}')) {
      std::string_view text = trim(attributes.substr(start, at - start));
      // NumPy 2 writes np.float64(2.5).
      if (text.starts_with("np.") && text.ends_with(')')) {
        text.remove_suffix(1);
        text.remove_prefix(text.find('(') + 1);
      }
      if (text.size() >= 2 && (text[0] == '\'' || text[0] == '"'))
        text = text.substr(1, text.size() - 2);
      if (is_wanted) return text;
      is_wanted = c == ':' && lower_case(text) == key;
      start = at + 1;
    } else {
      depth += int{c == '{' || c == '[' || c == '('} - int{c == '}' || c == ']' || c == ')'};
    }
  }
  return {};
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
