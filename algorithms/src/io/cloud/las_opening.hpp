// Reads all of a LAS or LAZ file but its points.
#pragma once

#include "cloud/las_format.hpp"

namespace korral::io::detail {

struct LasOpening {
  RecordFormat record;
  Index points = 0;
  Index tail = 0;  ///< Where waveforms or extended records follow the points, or 0.
  /// LASzip's own record, if the points are compressed.
  std::optional<std::string> compression;
  Index compression_place = 0;
  std::vector<std::string> notes;
};

/// Leaves `stream` at the first point.
LasOpening read_las_opening(ByteStream& stream);

}  // namespace korral::io::detail
