// Checks edges against a header's counts, for Matrix Market, DIMACS and METIS, whose vertices count
// from 1.
#pragma once

#include <array>

#include "graph/edge_rows.hpp"

namespace korral::io::detail {

/// The current line's fields, without the empty ones that a spreadsheet leaves at the end.
void split_fields(LineReader const& lines, char separator, Fields& fields);

/// Moves to the first line that `is_header`, past comments and titles, and returns its separator.
/// Returns 0 at the end, or at any other line that begins with a number.
char find_header(LineReader& lines, std::function<bool(Fields const&)> const& is_header,
                 Fields& fields, std::vector<std::string>& notes);

Index read_vertex_count(LineReader const& lines, std::string_view text);

/// Returns the vertex, counted from 0.
Index read_vertex(LineReader const& lines, std::string_view text, char const* what, Index vertices);

/// The rest of a file that has one edge on each line.
struct CountedEdges {
  char separator = ' ';
  std::string
      tag;  ///< The letter that opens each line, if any. Then one that opens with c is a comment.
  Index vertices = 0;
  Index edges = 0;
  std::size_t values = 0;
  bool whole_values = false;
  Weights use = Weights::skip;
  char const* noun = "edges";
  std::array<char const*, 2> end_names{"the source", "the target"};

  /// `header` is the line before the first edge.
  GraphFile read(TextBlocks& blocks, LineReader const& header, Share const& share) const;
};

}  // namespace korral::io::detail
