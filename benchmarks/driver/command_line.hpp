// Parses the korral program's arguments into a Request.
#pragma once

#include <stdexcept>

#include "common/request.hpp"

namespace korral::driver {

/// Ends the program with status 2, where other errors end it with 1.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Returns nothing if it has printed the help or the version. Skips `--kokkos-*` flags.
std::optional<Request> parse_command_line(std::vector<std::string> const& arguments);

/// A generated input, written NAME:SIZE.
struct Generated {
  std::string name;
  Index size;
};

/// Returns nothing if `input` is a file. Throws if it names a generator that isn't in `allowed`.
std::optional<Generated> parse_generated(std::string const& input,
                                         std::vector<std::string> const& allowed);

}  // namespace korral::driver
