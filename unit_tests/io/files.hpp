#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "support/errors.hpp"

namespace korral::test {

/// Gives each test a folder of its own.
class Files : public testing::Test {
 protected:
  void SetUp() override { create_directory(folder); }
  void TearDown() override { remove_all(folder); }

  std::filesystem::path file(std::string const& name, std::string const& content) const {
    std::ofstream(folder / name, std::ios::binary) << content;
    return folder / name;
  }

  static std::string content_of(std::filesystem::path const& path) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    return content.str();
  }

  std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                 detail::concat("korral-test-", std::random_device{}());
};

/// Pairs of a file's content and part of the error that it must get.
using Refusals = std::vector<std::pair<std::string, std::string>>;

}  // namespace korral::test
