// Checks that the tiles of a survey make one cloud, and shares them out.
#pragma once

#include "cloud/records.hpp"

namespace korral::io::detail {

using Paths = std::vector<std::filesystem::path>;

/// Opens each tile, and returns what their cloud is like, without points, and their notes.
CloudFile join_tiles(Paths const& tiles, ReadCloudOptions const& options);

/// Whole tiles that follow each other, so that the points keep their order on any number of ranks.
Paths own_tiles(Paths const& tiles, Share const& share);

}  // namespace korral::io::detail
