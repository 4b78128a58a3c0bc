// Numbers in text, read and written alike in every locale.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>

#include "text/line_reader.hpp"

namespace korral::io::detail {

/// Whether a real that is out of range is too small, and not too large.
inline bool is_tiny(std::string_view real) {
  std::string_view const digits = real.substr(0, real.find_first_of("eE"));
  auto const point = static_cast<double>(std::min(digits.find('.'), digits.size()));
  double const places = point - static_cast<double>(digits.find_first_of("123456789"));
  std::string const exponent(real.substr(std::min(digits.size() + 1, real.size())));
  return places + static_cast<double>(std::strtoll(exponent.c_str(), nullptr, 10)) < 0;
}

/// Whether `text` goes on at `stop` with an exponent of Fortran's: 4.0D+00, or 0.4-100, where three
/// digits leave no room for the letter.
inline bool has_fortran_exponent(std::string_view text, std::size_t stop) {
  if (text[stop] == 'D' || text[stop] == 'd') return true;
  return (text[stop] == '+' || text[stop] == '-') && text.size() == stop + 4 &&
         text.find('.') < stop && text[stop + 1] != '0';
}

/// The number that all of `text` spells, if it does and the number fits.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  auto const stop = static_cast<std::size_t>(end - text.data());
  if constexpr (std::is_floating_point_v<T>) {
    if (stop > 0 && stop < text.size() && text.find_first_of("eE") == text.npos &&
        has_fortran_exponent(text, stop)) {
      std::size_t const letter = text[stop] == '+' || text[stop] == '-' ? 0 : 1;
      std::string usual(text.substr(0, stop));
      usual += 'e';
      return parse_number<T>(usual.append(text.substr(stop + letter)));
    }
  }
  if (stop != text.size()) return {};
  if constexpr (std::is_floating_point_v<T>) {
    // Too small to represent is zero, not an error.
    if (error == std::errc::result_out_of_range && is_tiny(text)) return T{0};
  }
  return error == std::errc{} ? std::optional(value) : std::nullopt;
}

/// "7.00" becomes "7", since some writers give every number a fraction.
inline std::string_view without_zero_fraction(std::string_view text, std::string_view marks = ".") {
  std::size_t const last = text.find_last_not_of('0');
  return last != text.npos && marks.find(text[last]) != marks.npos ? text.substr(0, last) : text;
}

template <class T>
T read_real(LineReader const& lines, std::string_view text, std::string_view what) {
  if (auto const value = parse_number<T>(text)) return *value;
  if (text.empty()) lines.fail(what, " is empty");
  lines.fail(
      what, " is ", excerpt(text), ", not a number in the range of ",
      sizeof(T) == 4 ? "float" : "double",
      text.find(',') != text.npos ? " (decimal commas need semicolons between the fields)" : "");
}

/// Between semicolons, the decimal mark may be a comma. `mark_in_use` starts as 0, and keeps a file
/// to one mark.
inline double read_decimal(LineReader const& lines, std::string_view text, std::string_view what,
                           char separator, char& mark_in_use) {
  std::size_t const mark = separator == ';' ? text.find_first_of(".,") : text.npos;
  if (mark == text.npos) return read_real<double>(lines, text, what);
  if ((mark_in_use != 0 && mark_in_use != text[mark]) || text.find_last_of(".,") != mark) {
    lines.fail(
        what, " is ", excerpt(text),
        ", but the file uses both points and commas in numbers; remove thousands separators");
  }
  mark_in_use = text[mark];
  std::string with_point(text);
  with_point[mark] = '.';
  return read_real<double>(lines, with_point, what);
}

/// A count or an id. Tools that keep these as reals write 7.0 or 7.0e+00, which are taken too.
inline std::int64_t read_whole(LineReader const& lines, std::string_view text,
                               std::string_view what, std::string_view advice = {}) {
  if (auto const value = parse_number<std::int64_t>(text); value && *value >= 0) return *value;
  if (text.empty()) lines.fail(what, " is empty");
  auto const real = parse_number<double>(text);
  bool const is_word = text.find_first_of("dD") != text.npos && text.find('.') == text.npos;
  if (!real || is_word || !(*real >= 0 && *real < 0x1p53) || *real != std::floor(*real)) {
    lines.fail(what, " is ", excerpt(text), ", not a whole number from 0 to 2^63 - 1", advice);
  }
  std::size_t const exponent = text.find_first_of("eEdD");
  if (exponent == text.npos && text.ends_with(".000") && *real != 0) {
    lines.fail(what, " is ", excerpt(text), ", whose point may mark thousands; write digits alone");
  }
  // A spreadsheet shortens a long id to 1.23457E+14, and the rest of its digits are lost.
  if (exponent != text.npos &&
      *real >= std::pow(10.0, std::max<int>(static_cast<int>(exponent) - 1, 6))) {
    lines.fail(what, " is ", excerpt(text), ", which may have lost digits; write it in full");
  }
  return static_cast<std::int64_t>(*real);
}

/// The shortest text that reads back exactly, and then a separator.
template <class T>
void append_number(std::string& text, T value, char then) {
  char digits[32];
  // PCL doesn't read "-nan".
  if (std::isnan(value)) {
    text += "nan";
  } else {
    text.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
  }
  text += then;
}

}  // namespace korral::io::detail
