// The polygon file format, as Greg Turk's "The PLY Polygon File Format" describes it.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

struct PlyProperty {
  std::string name;
  Scalar type;
  std::optional<Scalar> length_type;  ///< A list starts with its length.
};

struct PlyElement {
  std::string name;
  Index count;
  std::vector<PlyProperty> properties = {};

  bool has_lists() const {
    return std::ranges::any_of(properties, [](auto const& p) { return p.length_type.has_value(); });
  }
};

struct PlyHeader {
  CloudEncoding encoding = CloudEncoding::ascii;
  std::vector<PlyElement> before;
  PlyElement vertices{};
  std::vector<PlyElement> after;
  RecordFormat record;  ///< The vertices' properties that aren't lists.
  std::vector<std::string> notes;
};

/// Leaves `lines` at the end_header line.
PlyHeader read_ply_header(LineReader& lines);

/// PLY's first name for a type, or nothing for the 64-bit integers.
std::string_view ply_name(Scalar type);

}  // namespace korral::io::detail
