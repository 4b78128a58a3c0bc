// Builds the program's messages from their parts, and splits its lists.
#pragma once

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <korral/core/error.hpp>

namespace korral::driver {

template <class... Parts>
std::string concat(Parts const&... parts) {
  return (std::ostringstream() << ... << parts).str();
}

/// The items of a list on the command line. As in CSV, one with a comma is in double quotes.
inline std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items(1);
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_quoted && text.substr(at).starts_with("\"\"")) {
      items.back() += text[at++];
    } else if (text[at] == '"' && (is_quoted || items.back().empty())) {
      is_quoted = !is_quoted;
    } else if (text[at] == ',' && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += text[at];
    }
  }
  return items;
}

/// Throws an error that reads as the library's do: "where: cause".
template <class... Parts>
[[noreturn]] void fail(std::string_view where, Parts const&... cause) {
  throw Error(concat(where, ": ", cause...));
}

}  // namespace korral::driver
