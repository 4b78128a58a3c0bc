// The edge lists and the options that `from_edges` builds a graph from.
#pragma once

#include <cstdint>

#include <korral/core/index.hpp>

namespace korral::graph {

enum class Direction : std::uint8_t { undirected, directed };
inline constexpr Direction undirected = Direction::undirected;
inline constexpr Direction directed = Direction::directed;

/// Two one-dimensional Views that stand for one M×2 View: `korral::graph::Edges{from, to}`.
template <class View>
struct Edges {
  using non_const_value_type = typename View::non_const_value_type;

  View from;
  View to;
};

template <class View>
Edges(View, View) -> Edges<View>;

/// The edges that were left out. Of an undirected edge, (v, u) repeats (u, v).
struct DroppedEdges {
  Index self_loops = 0;
  Index repeats = 0;
};

struct BuildOptions {
  bool keep_self_loops = false;
  bool keep_repeats = false;
  /// A directed graph also holds its transpose, which doubles its memory and speeds up BFS.
  bool with_transpose = true;
  /// If set, receives the counts of what was left out.
  DroppedEdges* dropped = nullptr;
  /// A GPU builds with little scratch memory, and more slowly, even where it has memory to spare.
  bool frugal = false;
};

}  // namespace korral::graph
