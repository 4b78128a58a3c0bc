#include "text/text_table.hpp"

#include <algorithm>

#include "text/numbers.hpp"
#include "text/table_top.hpp"

namespace korral::io::detail {

TextTable::TextTable(LineReader lines, TableRules rules)
    : lines_(lines), rules_(std::move(rules)), layout_(find_layout(lines_, rules_)) {}

bool TextTable::next() {
  while (lines_.next()) {
    std::string_view line = lines_.line();
    attributes_ = layout_.has_attributes ? attributes_of(line) : std::string_view{};
    if (!attributes_.empty()) line = {line.begin(), attributes_.begin()};
    if (comment_text(line) && !is_row(line)) continue;
    if (!LineReader::split(line, layout_.separator, fields_)) {
      lines_.fail("a quote is still open at the end of the line");
    }
    std::size_t const filled = filled_width(fields_);
    if (filled == 0 || (filled == 1 && is_count())) continue;
    if (fields_.size() < layout_.width || filled > layout_.width) {
      lines_.fail(excerpt(lines_.line()), " has ", filled, filled == 1 ? " field" : " fields",
                  ", but ", layout_.width_source, ' ', layout_.width);
    }
    if (layout_.names.empty()) {
      // Unnamed columns can only be numbers, so anything else in one is damage.
      auto const used = std::ranges::max(layout_.positions) + 1;
      for (auto f = static_cast<std::size_t>(used); f < layout_.width; ++f) {
        if (!is_missing(fields_[f])) read_decimal(fields_[f], "a further column");
      }
    }
    if (layout_.is_counted) --rows_due_;
    return true;
  }
  return false;
}

/// Where the first column holds labels or names, one such as "#7" would hide its row.
bool TextTable::is_row(std::string_view line) {
  bool const opens_with_id = std::ranges::count(layout_.positions, 0) != 0;
  if (!layout_.has_words && (layout_.separator == ' ' || opens_with_id)) return false;
  if (!LineReader::split(line, layout_.separator, fields_)) return false;
  std::size_t const filled = filled_width(fields_);
  if (layout_.has_words ? !could_be_named_row(line, filled, layout_.width)
                        : filled != layout_.width)
    return false;
  if (rules_.words == Words::always) return true;
  lines_.fail(excerpt(lines_.line()), " could be a comment or a row; remove it, ",
              layout_.has_words ? "or make it a row with --names" : "or quote its first field");
}

bool TextTable::is_count() {
  auto const count = layout_.is_counted ? parse_number<std::uint64_t>(fields_[0]) : std::nullopt;
  if (!count) return false;
  constexpr Index most = Index{1} << 40;
  if (*count > most || rows_due_ > most) lines_.fail("a count of ", *count, " rows is too large");
  rows_due_ += static_cast<Index>(*count);
  return true;
}

std::vector<std::string> TextTable::notes() const {
  std::vector<std::string> all = layout_.notes;
  if (!layout_.unused_note.empty()) all.insert(all.begin(), layout_.unused_note);
  return all;
}

double TextTable::real(std::size_t column) {
  return read_decimal(text(column), rules_.wanted[column].names[0]);
}

std::int64_t TextTable::whole(std::size_t column) const {
  return read_whole(lines_, text(column), rules_.wanted[column].names[0],
                    rules_.words == Words::never ? "" : "; --names takes any text as an id");
}

double TextTable::read_decimal(std::string_view text, std::string_view what) {
  return detail::read_decimal(lines_, text, what, layout_.separator, decimal_mark_);
}

void require_counted_rows(Index rows_due, Share const& share, std::string const& name) {
  Index const due = share.sum(rows_due);
  if (due == 0) return;
  fail(name, "it has ", std::abs(due), due > 0 ? " fewer" : " more",
       " rows than the count above them says");
}

void require_one_decimal_mark(char mark, Share const& share, std::string const& name) {
  if (share.any(mark == '.') && share.any(mark == ','))
    fail(name, "the file uses both points and commas in numbers; remove thousands separators");
}

}  // namespace korral::io::detail
