// What a LAS or LAZ file says of its points, so that a cloud can be written as it came.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace korral::points {

/// A variable-length record, such as a coordinate system or the description of extra bytes.
struct LasRecord {
  std::string user_id;
  std::uint16_t record_id = 0;
  std::string description = {};
  std::string data = {};
  bool is_extended = false;  ///< It follows the points.
};

/// The names are those of ASPRS's specification. Counts and bounds follow from the points.
struct LasHeader {
  int version_minor = 4;
  int point_format = 6;
  std::array<double, 3> scale = {0.001, 0.001, 0.001};
  std::array<double, 3> offset = {};
  std::vector<LasRecord> records = {};
  std::uint16_t global_encoding = 0;
  std::uint16_t file_source_id = 0;
  std::array<char, 16> project_id = {};
  std::string system_identifier = {};
  std::uint16_t creation_day = 0;
  std::uint16_t creation_year = 0;
};

}  // namespace korral::points
