#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <korral/core/index.hpp>

namespace korral::io {

/// Between a graph's vertices, which count from 0, and the ids that its file gave them.
class VertexIds {
 public:
  VertexIds() = default;
  /// The ids first, first + 1, ...
  VertexIds(std::int64_t first, Index count) : first_(first), count_(count) {}
  explicit VertexIds(std::vector<std::int64_t> ascending);

  Index size() const { return count_; }
  std::int64_t id_of(Index vertex) const {
    return listed_.empty() ? first_ + vertex : listed_[vertex];
  }
  std::optional<Index> vertex_of(std::int64_t id) const;

 private:
  std::int64_t first_ = 0;
  Index count_ = 0;
  std::vector<std::int64_t> listed_;
};

struct GraphFile {
  VertexIds ids;
  std::vector<std::int32_t>
      edges;              ///< The two vertices of each edge in turn, as the file lists them.
  bool directed = false;  ///< True for a `general` Matrix Market file.
  std::vector<std::string> notes;  ///< What was skipped or assumed, for the user to see.
};

struct ReadGraphOptions {
  /// Makes an edge list's vertices 0 to num_vertices - 1, instead of the ids that occur in it.
  std::optional<Index> num_vertices = {};
};

/// Reads a Matrix Market file or an edge list. An error names the file, the line and the cause.
GraphFile read_graph(std::filesystem::path const& path, ReadGraphOptions const& options = {});

}  // namespace korral::io
