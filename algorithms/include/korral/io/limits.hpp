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

/// Compressed data may unpack to this many times its size, or else to `any_expansion_bytes`.
inline constexpr Index expansion = 200;
inline constexpr Index any_expansion_bytes = Index{1} << 27;

}  // namespace korral::io::limits
