// Chooses the scale and offset with which LAS's 32-bit integers hold a cloud's coordinates.
#pragma once

#include "cloud/las_format.hpp"

namespace korral::io::detail {

/// Keeps those of `header` if the cloud has a header of its own and its points fit. Returns notes
/// on what was chosen, and on how far any point is from the grid.
std::vector<std::string> fit_grid(std::string const& name, points::HostCloud const& cloud,
                                  LasHeader& header, Share const& share);

}  // namespace korral::io::detail
