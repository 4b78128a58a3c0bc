// Maps levels to colours and writes PNG files, for the images of bodies and clouds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "common/namespace.hpp"

namespace korral::io::detail {

/// Red, green and blue of each pixel, row after row.
using Colors = std::vector<std::uint8_t>;

/// The value that `share` of the others lie below. There must be one.
double quantile(std::vector<double> values, double share);

/// From black through violet and orange to white, for a level from 0 to 1.
void append_color(Colors& image, double level);

void write_png(std::filesystem::path const& path, int width, int height, Colors const& colors);

}  // namespace korral::io::detail
