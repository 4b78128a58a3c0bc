// A row of numbers stands out from the lines above it. A row of words doesn't, so it is known by
// having the separator and the width that most of the first lines have.
#include "text/table_top.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace korral::io::detail {
namespace {

struct WordRows {
  char separator;
  std::size_t width;
  Index header_line;  ///< 0 if only a comment can be the header.
};

bool is_word(std::string_view field) { return !field.empty() && !is_number(field); }

/// Whether a line as wide as the rows is a header, though it doesn't name the required columns.
bool heads_other_columns(TopLine const& line, ColumnRoles const& roles, bool has_words) {
  if (!has_words && !line.heads_an_index()) return false;
  auto const below = sample_lines(line.place);
  if (below.empty()) return false;
  Fields const next = below[0].split_at(line.separator).fields;
  if (next.size() != line.fields.size() || next[0].empty()) return false;
  if (line.heads_an_index()) return line.fields.size() > roles.required();
  if (line.separator != ' ' && line.counts_from(0)) return std::ranges::any_of(next, is_word);
  if (line.numbers() == 0 && roles.listed().empty() && roles.has_a_role(line)) return true;
  for (std::size_t f = roles.required(); f < next.size() && roles.listed().empty(); ++f) {
    if (is_word(line.fields[f]) && is_number(next[f])) return true;
  }
  return false;
}

TableTop sort_lines(LineReader const& start, ColumnRoles const& roles,
                    std::optional<WordRows> const& words) {
  constexpr std::size_t most_titles = 100;
  TableTop top{{}, {}, {}, start, words.has_value()};
  // What is under a header is for the table to judge, since it may be a row that looks like a
  // comment.
  std::optional<LineReader> header_line;
  for (LineReader ahead = start; top.titles.size() < most_titles && ahead.next();
       top.before_rows = header_line.value_or(ahead)) {
    TopLine const line(ahead);
    if (line.fields.empty()) continue;
    bool const under_header = header_line.has_value();
    bool const may_head = !words || line.is_comment || words->header_line == ahead.number();
    if (!under_header && may_head && roles.is_header(line)) {
      top.header = line;
      if (!line.is_comment) header_line = ahead;
      continue;
    }
    TopLine const row = words ? line.split_at(words->separator) : line;
    bool const is_row = words ? row.fields.size() == words->width && words->header_line == 0
                              : row.numbers() >= roles.required();
    if (line.is_comment) {
      if (!words || !could_be_named_row(ahead.line(), row.fields.size(), words->width)) continue;
      if (!under_header && !is_row) continue;
    } else if (!under_header && (!is_row || heads_other_columns(row, roles, top.has_words))) {
      top.titles.push_back(row);
      continue;
    }
    top.row = row;
    break;
  }
  return top;
}

/// A tie goes to the later, since titles come first.
template <class Property>
auto commonest(std::vector<TopLine> const& lines, Property const& property) {
  decltype(property(lines[0])) best{};
  std::map<decltype(best), int> counts;
  for (TopLine const& line : lines) {
    int const count = ++counts[property(line)];
    if (count >= counts[best]) best = property(line);
  }
  return best;
}

/// "u v" and "start end" may be edges. They are if a row comes first, or if they turn up again.
bool is_header_of_words(TopLine const& header, std::vector<TopLine> const& sample) {
  auto const has = [&](std::string_view name) {
    return std::ranges::count(header.fields, name, plain_name) != 0;
  };
  if (has("source") && has("target")) return true;
  return std::ranges::none_of(sample, [&](TopLine const& other) {
    Index const distance = other.place.number() - header.place.number();
    Fields const fields = other.split_at(header.separator).fields;
    return fields.size() == header.fields.size() && distance != 0 &&
           (distance < 0 || std::ranges::find_first_of(fields, header.fields) != fields.end());
  });
}

/// Whether most of the values in `columns` are words, or all of those in one. A stray word isn't
/// enough.
bool are_mostly_words(std::span<TopLine const> rows, std::span<int const> columns) {
  std::size_t words = 0;
  for (std::size_t const f : columns) {
    auto const count = static_cast<std::size_t>(std::ranges::count_if(rows, [&](auto const& row) {
      return f < row.fields.size() && is_word(row.fields[f]) && !is_missing(row.fields[f]);
    }));
    if (count == rows.size() && count > 1) return true;
    words += count;
  }
  return 2 * words > rows.size() * columns.size();
}

std::optional<WordRows> find_word_rows(LineReader const& start, ColumnRoles const& roles,
                                       std::optional<TopLine> header, bool is_told) {
  auto rows = sample_lines(start);
  if (header && !header->is_comment && !roles.renames() && !is_header_of_words(*header, rows))
    header.reset();
  Index const header_line = header && !header->is_comment ? header->place.number() : 0;
  std::erase_if(rows, [&](TopLine const& line) { return line.place.number() <= header_line; });
  char separator = commonest(rows, [](TopLine const& line) { return line.separator; });
  if (rows.empty()) separator = ' ';
  if (header && header_line != 0 && header->separator != ' ' && header->separator != '\t')
    separator = header->separator;
  for (TopLine& row : rows) row = row.split_at(separator);
  std::size_t width = commonest(rows, [](TopLine const& line) { return line.fields.size(); });
  width = std::max(width, roles.required());
  if (header && header->is_comment && header->fields.size() != width) header.reset();
  if (is_told) return WordRows{separator, width, header_line};

  std::vector<int> columns(roles.required());
  if (!header) std::erase_if(rows, [&](TopLine const& row) { return row.fields.size() != width; });
  if (header || !roles.listed().empty()) {
    columns = roles.find(
        header && roles.listed().empty() ? roles.names_in(*header) : roles.listed(), start);
    columns.resize(roles.required());
  } else {
    std::iota(columns.begin(), columns.end(), !rows.empty() && rows[0].heads_an_index() ? 1 : 0);
  }
  // Without a header, the first line may be one with other names.
  std::size_t const first = header || rows.empty() ? 0 : 1;
  if (!are_mostly_words(std::span(rows).subspan(first), columns)) return {};
  return WordRows{separator, width, header_line};
}

}  // namespace

TableTop read_top(LineReader const& start, ColumnRoles const& roles, Words words) {
  TableTop top = sort_lines(start, roles, {});
  if (words == Words::never) return top;
  auto const rows = find_word_rows(start, roles, top.header, words == Words::always);
  return rows ? sort_lines(start, roles, rows) : top;
}

bool could_be_named_row(std::string_view line, std::size_t fields, std::size_t width) {
  std::string_view const text = comment_text(line).value_or("");
  return fields == width && !text.empty() && text[0] != ' ' && text[0] != '\t';
}

}  // namespace korral::io::detail
