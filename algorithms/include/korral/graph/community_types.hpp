// The options and the result of a search for communities.
#pragma once

#include <cstdint>
#include <functional>

#include <korral/core/index.hpp>

namespace korral::graph {

struct CommunityOptions {
  /// Modularity's γ, from 0 on. A greater one gives more and smaller communities.
  double resolution = 1;
  std::uint64_t seed = 1;
  /// How often the whole search is made, each time from the last one's communities.
  int iterations = 2;
  /// Called on the host after each level, with the iterations that are done.
  std::function<void(int)> progress = {};
};

struct CommunityResult {
  Index communities = 0;
  double modularity = 0;
};

}  // namespace korral::graph
