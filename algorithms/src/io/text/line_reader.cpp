#include "text/line_reader.hpp"

#include <algorithm>

namespace korral::io::detail {
namespace {

constexpr auto is_blank = [](char c) { return c == ' ' || c == '\t'; };

template <class Stop>
std::size_t find_first(std::string_view text, std::size_t from, Stop const& stop) {
  while (from < text.size() && !stop(text[from])) ++from;
  return from;
}

/// Where the quote that closes the one at `open` is. A doubled quote is part of the text.
std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t close = text.find('"', open + 1);
  while (close != std::string_view::npos && text.substr(close).starts_with("\"\"")) {
    close = text.find('"', close + 2);
  }
  return close;
}

}  // namespace

LineReader::LineReader(std::string_view name, std::string_view text) : name_(name), rest_(text) {
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF")) {
    fail("the file is UTF-16; save it as UTF-8");
  }
}

bool LineReader::next() {
  while (next_any()) {
    if (!trim(line_).empty()) return true;
  }
  return false;
}

bool LineReader::next_any() {
  std::size_t const end = find_first(rest_, 0, [](char c) { return c == '\n' || c == '\r'; });
  line_ = rest_.substr(0, end);
  if (rest_.empty()) return false;
  pass_line(std::min(end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1), rest_.size()));
  return true;
}

bool LineReader::split(std::string_view text, char separator, Fields& fields) {
  fields.clear();
  bool const by_blanks = separator == ' ';
  auto const separates = [=](char c) { return by_blanks ? is_blank(c) : c == separator; };
  auto const starts_field = [=](char c) { return !is_blank(c) || (!by_blanks && c == separator); };
  for (std::size_t at = 0; at <= text.size(); ++at) {
    std::size_t const begin = find_first(text, at, starts_field);
    if (by_blanks && (begin == text.size() || (text[begin] == '#' && !fields.empty()))) break;
    bool const quoted = begin < text.size() && text[begin] == '"';
    std::size_t const close = quoted ? closing_quote(text, begin) : begin;
    if (close == std::string_view::npos) return false;
    at = find_first(text, close, separates);
    std::string_view field = trim(text.substr(begin, at - begin));
    if (quoted && field.size() == close - begin + 1)
      field = trim(field.substr(1, field.size() - 2));
    fields.push_back(field);
  }
  return true;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view hex = "0123456789abcdef";
  std::string shown = "'";
  for (unsigned char const c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      shown += static_cast<char>(c);
    } else {
      shown += {'\\', 'x', hex[c / 16], hex[c % 16]};
    }
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace korral::io::detail
