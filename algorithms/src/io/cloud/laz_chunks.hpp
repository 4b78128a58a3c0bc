// Finds the chunks of a LAZ file, and checks what LASzip would take on trust.
#pragma once

#include "cloud/las_opening.hpp"

namespace korral::io::detail {

struct LazChunks {
  /// The first point of each, where that is known. They can be unpacked apart.
  std::vector<Index> starts;
  /// The byte at which the last must end, if only unpacking it can show that it does.
  std::optional<Index> end;
  /// laz-rs, which laspy uses, calls the one coding of the older wave packets version 2, and LASzip
  /// only version 1. This is the byte with that number, or 0.
  Index wave_version_place = 0;
};

/// `stream` stands at the points, and is spent.
LazChunks find_chunks(ByteStream& stream, LasOpening const& opening);

}  // namespace korral::io::detail
