// Builds the program's messages from their parts.
#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include <korral/core/error.hpp>

namespace korral::driver {

template <class... Parts>
std::string concat(Parts const&... parts) {
  return (std::ostringstream() << ... << parts).str();
}

/// Throws an error that reads as the library's do: "where: cause".
template <class... Parts>
[[noreturn]] void fail(std::string_view where, Parts const&... cause) {
  throw Error(concat(where, ": ", cause...));
}

}  // namespace korral::driver
