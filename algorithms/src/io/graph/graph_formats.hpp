// The reader of each graph format, among which `read_graph` chooses.
#pragma once

#include "graph/edge_rows.hpp"

namespace korral::io::detail {

/// These know a format by its opening, whatever the file's name.
bool has_matrix_market_banner(LineReader lines);
bool has_dimacs_problem(LineReader lines);
bool has_metis_header(LineReader const& lines);

GraphFile read_matrix_market(TextBlocks& blocks, ReadGraphOptions const& options,
                             Share const& share);
GraphFile read_dimacs(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share);
GraphFile read_metis(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share);
GraphFile read_edge_list(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share);

/// The ids that occur, in memory proportional to their number and not to the largest.
VertexIds distinct_ids(EdgeRows const& rows);

/// Puts each id's vertex in its place in `rows.low`.
void number_vertices(VertexIds const& ids, EdgeRows& rows);

}  // namespace korral::io::detail
