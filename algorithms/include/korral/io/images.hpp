// Draws bodies and point clouds as PNG pictures.
#pragma once

#include <filesystem>

#include <korral/particles/bodies.hpp>
#include <korral/points/host_cloud.hpp>

namespace korral::io {

/// Writes a PNG of the logarithm of the bodies' mass, projected along z, with x to the right and y
/// up. The square is centred on their median and leaves out the outermost few per cent. The file
/// appears whole or not at all.
void write_density_image(std::filesystem::path const& path, particles::HostBodies const& bodies);

/// Writes a PNG of two clouds side by side, at one scale, seen along the axis in which the first is
/// thinnest. Nearer points are brighter.
void write_cloud_image(std::filesystem::path const& path, points::HostCloud const& before,
                       points::HostCloud const& after);

}  // namespace korral::io
