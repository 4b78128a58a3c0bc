// A test fixture with a temporary folder of files.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "support/errors.hpp"

namespace korral::test {

using Lines = std::vector<std::string>;

inline testing::AssertionResult has_note(Lines const& notes, std::string const& part) {
  for (std::string const& note : notes) {
    if (note.find(part) != note.npos) return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << part << " is not in " << testing::PrintToString(notes);
}

/// Pairs of a file's content and part of the error that it must get.
using Refusals = std::vector<std::pair<std::string, std::string>>;

/// Gives each test a folder of its own.
class Files : public testing::Test {
 protected:
  void SetUp() override { create_directory(folder); }
  void TearDown() override { remove_all(folder); }

  std::filesystem::path file(std::string const& name, std::string const& content) const {
    std::ofstream(folder / name, std::ios::binary) << content;
    return folder / name;
  }

  template <class Read>
  void expect_refused(std::string const& name, Read const& read, Refusals const& refusals) const {
    for (auto const& refusal : refusals) {
      EXPECT_TRUE(fails_with(refusal.second, [&] { read(file(name, refusal.first)); }))
          << testing::PrintToString(refusal.first);
    }
  }

  static std::string content_of(std::filesystem::path const& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                 detail::concat("korral-test-", std::random_device{}());
};

}  // namespace korral::test
