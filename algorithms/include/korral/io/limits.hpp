// What the readers refuse, so that a damaged or hostile file can't take the machine's memory.
#pragma once

#include <korral/core/index.hpp>

namespace korral::io::limits {

inline constexpr Index line_bytes = Index{1} << 24;
/// A line of METIS lists all of a vertex's neighbours.
inline constexpr Index metis_line_bytes = Index{1} << 30;

/// The header of a PCD or PLY file.
inline constexpr Index header_bytes = Index{1} << 20;
/// The comments above a text's first row.
inline constexpr Index preamble_bytes = Index{1} << 26;

/// The columns of a text table, or the fields of a cloud.
inline constexpr Index fields = 4096;
/// The numbers of one point, or of one attribute in HDF5.
inline constexpr Index values = 65536;

/// The distinct names of a graph's vertices, with up to 7 more for each.
inline constexpr Index name_bytes = Index{1} << 34;

/// The variable-length records of a LAS file, but for its waveforms.
inline constexpr Index las_record_bytes = Index{1} << 26;
/// LASzip keeps kilobytes for each byte of a point, and counts points in 32 bits.
inline constexpr Index laz_point_bytes = 1024;
inline constexpr Index laz_points = (Index{1} << 32) - 1;
/// The files of one snapshot, and its types of particles.
inline constexpr Index snapshot_files = 65536;
inline constexpr Index particle_types = 64;
inline constexpr Index species = 256;
inline constexpr Index species_name_bytes = 64;

/// Compressed data may unpack to this many times its size, or else to `any_expansion_bytes`.
inline constexpr Index expansion = 200;
/// A regular grid packs far better than that in LAZ.
inline constexpr Index laz_expansion = 2000;
inline constexpr Index any_expansion_bytes = Index{1} << 27;

}  // namespace korral::io::limits
