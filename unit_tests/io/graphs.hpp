// Helpers for the tests of the graph readers.
#pragma once

#include <korral/io/graphs.hpp>

#include "io/files.hpp"

namespace korral::test {

using Ids = std::vector<std::int64_t>;

inline Ids edge_ids(io::GraphFile const& graph) {
  Ids ids;
  for (int const vertex : graph.edges) ids.push_back(graph.ids.id_of(vertex));
  return ids;
}

using Reals = std::vector<double>;
inline constexpr io::ReadGraphOptions with_weights{.weights = io::Weights::keep};
inline constexpr io::ReadGraphOptions with_lengths{.weights = io::Weights::lengths};

inline void read_graph(std::filesystem::path const& path) { io::read_graph(path); }
inline void read_lengths(std::filesystem::path const& path) { io::read_graph(path, with_lengths); }

/// Enough lines for a file to be read in several blocks, each in several parts.
inline constexpr int many_lines = 900'000;

template <class Line>
std::string long_text(Line const& line) {
  std::string text;
  for (int k = 0; k < many_lines; ++k) text += line(k);
  return text;
}

}  // namespace korral::test
