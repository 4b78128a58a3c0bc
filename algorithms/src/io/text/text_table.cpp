#include "text/text_table.hpp"

#include <algorithm>

#include "text/numbers.hpp"

namespace korral::io::detail {

TextTable::TextTable(LineReader lines, std::vector<WantedColumn> wanted, bool needs_header)
    : lines_(lines),
      wanted_(std::move(wanted)),
      layout_(find_layout(lines_, wanted_, needs_header)) {}

bool TextTable::next() {
  while (lines_.next()) {
    if (comment_text(lines_.line())) {
      check_comment();
      continue;
    }
    if (!LineReader::split(lines_.line(), layout_.separator, fields_)) {
      lines_.fail("a quote is still open at the end of the line");
    }
    std::size_t const filled = filled_width(fields_);
    if (filled == 0) continue;
    if (fields_.size() < layout_.width || filled > layout_.width) {
      lines_.fail(excerpt(lines_.line()), " has ", filled, filled == 1 ? " field" : " fields",
                  ", but the ", layout_.has_header ? "header" : "first row", " has ",
                  layout_.width);
    }
    if (!layout_.has_header) {
      // Unnamed columns can only be numbers, so anything else in one is damage.
      auto const used = std::ranges::max(layout_.positions) + 1;
      for (auto f = static_cast<std::size_t>(used); f < layout_.width; ++f) {
        read_decimal(fields_[f], "a further column");
      }
    }
    return true;
  }
  return false;
}

/// Where the first column holds labels, a label such as "#7" would hide its row.
void TextTable::check_comment() {
  if (layout_.separator == ' ' || std::ranges::count(layout_.positions, 0) != 0) return;
  if (LineReader::split(lines_.line(), layout_.separator, fields_) &&
      filled_width(fields_) == layout_.width) {
    lines_.fail(excerpt(lines_.line()),
                " could be a comment or a row; remove it, or quote its first field");
  }
}

std::vector<std::string> TextTable::notes() const {
  std::vector<std::string> all = layout_.notes;
  if (!layout_.unused_note.empty()) all.insert(all.begin(), layout_.unused_note);
  return all;
}

double TextTable::real(std::size_t column) {
  return read_decimal(fields_[layout_.positions[column]], wanted_[column].names[0]);
}

std::int64_t TextTable::whole(std::size_t column) const {
  return read_whole(lines_, fields_[layout_.positions[column]], wanted_[column].names[0]);
}

double TextTable::read_decimal(std::string_view text, std::string_view what) {
  return detail::read_decimal(lines_, text, what, layout_.separator, decimal_mark_);
}

void require_one_decimal_mark(char mark, Share const& share, std::string const& name) {
  if (share.any(mark == '.') && share.any(mark == ','))
    fail(name, "the file uses both points and commas in numbers; remove thousands separators");
}

}  // namespace korral::io::detail
