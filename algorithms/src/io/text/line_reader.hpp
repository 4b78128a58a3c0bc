// Splits text into lines and fields, for all the text readers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <korral/core/error.hpp>
#include <korral/core/index.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

using Fields = std::vector<std::string_view>;

/// Walks a text's lines, however they end, and puts the file and the line into errors. A copy
/// remembers the place.
class LineReader {
 public:
  /// Skips a UTF-8 byte-order mark. The name and the text must outlive the reader.
  LineReader(std::string_view name, std::string_view text);
  /// For part of a text, which begins after line `lines_before`.
  LineReader(std::string_view name, std::string_view part, Index lines_before)
      : name_(name), rest_(part), number_(lines_before) {}

  /// The same for another part of this file.
  LineReader reading(std::string_view part, Index lines_before) const {
    return {name_, part, lines_before};
  }

  /// Moves to the next line that isn't blank. Returns false at the end.
  bool next();
  /// Moves to the next line, blank or not.
  bool next_any();
  /// Moves past a line that the caller has read from `rest()`, with its ending.
  void pass_line(std::size_t bytes) {
    rest_.remove_prefix(bytes);
    ++number_;
  }

  std::string_view line() const { return line_; }
  Index number() const { return number_; }
  /// What follows the current line.
  std::string_view rest() const { return rest_; }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... cause) const {
    detail::fail(concat(name_, ':', std::max<Index>(number_, 1)), cause...);
  }

  /// Splits the line, or part of it, at `separator`; ' ' stands for any run of spaces and tabs, and
  /// there a field that starts with # starts a comment. Fields lose their blanks and quotes.
  /// Returns false if a quote is left open.
  static bool split(std::string_view text, char separator, Fields& fields);

 private:
  std::string_view name_;
  std::string_view rest_;
  std::string_view line_;
  Index number_ = 0;
};

std::string_view trim(std::string_view text);

/// Text from a file as an error shows it: quoted, short and on one line.
std::string excerpt(std::string_view text);

}  // namespace korral::io::detail
