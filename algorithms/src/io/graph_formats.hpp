#pragma once

#include <limits>

#include <korral/io/graphs.hpp>

#include "line_reader.hpp"

namespace korral::io {

inline constexpr Index most_vertices = std::numeric_limits<std::int32_t>::max();

/// Moves `lines` to the Matrix Market banner, if there is one among the opening comments.
bool find_matrix_market_banner(LineReader& lines);
/// `lines` is at the banner.
GraphFile read_matrix_market(LineReader lines);

GraphFile read_edge_list(LineReader const& lines, std::filesystem::path const& path,
                         ReadGraphOptions const& options);

}  // namespace korral::io
