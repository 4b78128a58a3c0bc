// The names of a graph's vertices, where its file has text for ids.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <korral/core/index.hpp>

namespace korral::io {

/// Distinct names in ascending byte order. Vertex v has the v-th.
class VertexNames {
 public:
  VertexNames() = default;
  /// The names end to end, and where each begins and the last ends.
  VertexNames(std::string text, std::vector<Index> starts)
      : text_(std::move(text)), starts_(std::move(starts)) {}

  /// Throws unless `name` comes after all the others.
  void append(std::string_view name);

  Index size() const { return starts_.empty() ? 0 : static_cast<Index>(starts_.size()) - 1; }
  bool empty() const { return size() == 0; }
  std::string_view name_of(Index vertex) const {
    return std::string_view(text_).substr(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }
  std::optional<Index> vertex_of(std::string_view name) const;

 private:
  std::string text_;
  std::vector<Index> starts_;
};

}  // namespace korral::io
