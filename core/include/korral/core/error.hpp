// The exceptions that Korral throws.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace korral {

/// What Korral throws. The message is one line: where, then the cause with the offending values.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// There wasn't enough host or device memory. The message names the size.
class MemoryError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Joins the parts as a stream would print them, whatever the process's locale.
template <class... Parts>
std::string concat(Parts const&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(std::string_view where, Parts const&... cause) {
  throw Error(concat(where, ": ", cause...));
}

}  // namespace detail
}  // namespace korral
