// Each reader as libFuzzer and the mutation tests see it: any bytes go in, and what comes out must
// be a sound result or a one-line korral::Error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace korral::test {

struct FuzzedReader {
  char const* name;
  char const* extension;
  std::vector<std::string> seeds;  ///< Sound inputs.
  void (*check)(std::filesystem::path const& path, std::string_view bytes);

  /// Returns whether the input was accepted. Throws std::logic_error if the reader misbehaved.
  bool try_input(std::filesystem::path const& folder, std::string_view bytes) const;
};

std::vector<FuzzedReader> const& fuzzed_readers();

}  // namespace korral::test
