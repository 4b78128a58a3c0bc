// Helpers for the tests of the cloud readers and writers.
#pragma once

#include <algorithm>

#include <korral/io/clouds.hpp>

#include "io/binary_files.hpp"
#include "io/files.hpp"

namespace korral::test {

inline void read_cloud(std::filesystem::path const& path) { io::read_cloud(path); }

template <class T>
std::vector<T> xyz_of(std::filesystem::path const& path) {
  return std::get<std::vector<T>>(io::read_cloud(path).xyz);
}

/// Each field as "names type merge: values".
inline std::vector<std::string> describe_fields(points::HostCloud const& cloud) {
  constexpr std::array merges{"mean", "color", "normal", "majority", "first"};
  std::vector<std::string> lines;
  for (points::HostField const& field : cloud.fields) {
    std::ostringstream line;
    line.precision(20);
    for (std::string const& name : field.names) line << name << ' ';
    line << name_of(field.type) << ' ' << merges.at(static_cast<std::size_t>(field.merge)) << ':';
    points::HostField shown = field;
    if (field.merge == points::Merge::color) shown.type = points::Scalar::uint32;
    for (Index k = 0; k < cloud.size() * field.width; ++k)
      line << ' ' << shown.value<long double>(k);
    lines.push_back(line.str());
  }
  return lines;
}

inline testing::AssertionResult has_fields(points::HostCloud const& cloud, Lines const& expected) {
  Lines const found = describe_fields(cloud);
  for (std::string const& line : expected) {
    if (std::ranges::count(found, line) != 1)
      return testing::AssertionFailure() << line << " is not in " << testing::PrintToString(found);
  }
  return testing::AssertionSuccess();
}

}  // namespace korral::test
