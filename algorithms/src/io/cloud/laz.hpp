// LAZ and COPC, through LASzip. In a build without it, these say so and throw. Isenburg, "LASzip:
// lossless compression of lidar data", 2013.
#pragma once

#include "cloud/las_opening.hpp"

namespace korral::io::detail {

/// `stream` stands at the points.
std::unique_ptr<RecordSource> open_laz(ByteStream stream, LasOpening const& opening);

class LazCompressor {
 public:
  virtual ~LazCompressor() = default;

  /// The record that tells a reader how the points are compressed.
  virtual LasRecord record() = 0;
  /// Returns the compressed points, for a file in which they begin at byte `start`. `supply` gives
  /// its argument all the records, some at a time.
  virtual std::string compress(Index start,
                               std::function<void(Share::UseBytes const&)> const& supply) = 0;
};

std::unique_ptr<LazCompressor> make_laz_compressor(std::string const& name, int format,
                                                   Index point_bytes);

}  // namespace korral::io::detail
