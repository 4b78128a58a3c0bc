// The options and the result of PageRank, on one node or across ranks.
#pragma once

#include <span>

#include <korral/core/index.hpp>

namespace korral::graph {

struct PageRankOptions {
  /// It stops once an iteration changes the ranks by less than this in all. At 0 it never does.
  double tolerance = 1e-6;
  Index max_iterations = 1000;
  double damping = 0.85;
  /// If there are any, ranks start evenly on these vertices alone, and teleports and the rank of
  /// sinks go to them. They are on the host, and must outlive the call.
  std::span<Index const> personalize = {};
};

struct PageRankResult {
  Index iterations = 0;
  double change = 0;  ///< The sum of the magnitudes of the last iteration's changes.
  bool converged = false;
};

}  // namespace korral::graph
