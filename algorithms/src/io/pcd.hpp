// The Point Cloud Library's format, as its "The PCD (Point Cloud Data) file format" describes it.
#pragma once

#include <array>

#include <korral/io/clouds.hpp>

#include "line_reader.hpp"

namespace korral::io {

struct PcdField {
  std::string_view name;
  char type = 'f';  ///< 'i', 'u' or 'f'.
  Index size = 4;
  Index count = 1;
  Index first_byte = 0;   ///< Within a point's record.
  Index first_value = 0;  ///< Within a point's line.
};

enum class PcdEncoding : std::uint8_t { ascii, binary, binary_compressed };

struct PcdHeader {
  std::vector<PcdField> fields;
  std::array<PcdField, 3> axes;
  Index points = 0;
  Index record_bytes = 0;
  Index record_values = 0;
  PcdEncoding encoding = PcdEncoding::ascii;
};

/// Leaves `lines` at the DATA line.
PcdHeader read_pcd_header(LineReader& lines);

CloudFile read_pcd(std::string_view name, std::string_view bytes);

}  // namespace korral::io
