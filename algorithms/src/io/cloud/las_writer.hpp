// Writes a cloud as LAS or LAZ.
#pragma once

#include "cloud/las_format.hpp"

namespace korral::io::detail {

/// Returns notes on what the format couldn't keep as it was.
std::vector<std::string> write_las(std::filesystem::path const& path,
                                   points::HostCloud const& cloud, Share const& share);

}  // namespace korral::io::detail
