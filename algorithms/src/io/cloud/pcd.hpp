// The Point Cloud Library's format, as its "The PCD (Point Cloud Data) file format" describes it.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

struct PcdHeader {
  RecordFormat record;
  Index points;
  CloudEncoding encoding;
  /// For each of a point's values in turn, whether it is in a field named "_".
  std::vector<bool> is_padding = {};
};

/// Leaves `lines` at the DATA line.
PcdHeader read_pcd_header(LineReader& lines);

}  // namespace korral::io::detail
