// What an edge list's opening comments say of it, in SNAP's, KONECT's and plain words.
#pragma once

#include "graph/edge_rows.hpp"

namespace korral::io::detail {

struct EdgeListClaims {
  std::optional<bool> directed;
  std::string reason;  ///< The line that gives the direction.
  /// The two ends count their vertices apart, so that 1 2 and 2 1 have none in common.
  bool is_bipartite = false;
  Index first_side = 0;  ///< Its number of vertices, if that is stated.
  /// Some of SNAP's files list each edge both ways, so their number is only a least one.
  Index least_edges = 0;
};

EdgeListClaims read_claims(LineReader lines);

/// Moves the second ends' ids past the first's, and returns a note that says how far.
std::string separate_sides(EdgeRows& rows, Index first_side, Share const& share);

}  // namespace korral::io::detail
