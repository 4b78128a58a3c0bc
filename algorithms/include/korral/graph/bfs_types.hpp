// The options and the result of a breadth-first search, on one node or across ranks.
#pragma once

#include <limits>

#include <korral/core/index.hpp>

namespace korral::graph {

/// The depth and the parent of a vertex that no search reached.
inline constexpr int unreached = -1;

struct BfsOptions {
  /// Vertices deeper than this stay unreached.
  Index max_depth = std::numeric_limits<Index>::max();
};

struct BfsResult {
  Index reached = 0;    ///< How many vertices have a depth, the sources included.
  Index max_depth = 0;  ///< The depth of the deepest.
};

}  // namespace korral::graph
