// Translates between a graph's vertices and the ids in the user's file.
#pragma once

#include <korral/io/graphs.hpp>

#include "common/request.hpp"

namespace korral::driver {

/// The input's ids of a graph's vertices. Every rank has them all or, where they are only those
/// that an edge list happens to use, a range of them. Every rank makes the same calls.
class VertexNames {
 public:
  /// Takes the file's ids. If they are partial, the file's edges are renumbered for the whole
  /// graph.
  VertexNames(Request const& request, io::GraphFile& file);

  Index size() const { return starts_.back(); }
  /// -1 stays.
  std::vector<std::int64_t> ids_of(std::vector<std::int32_t> const& vertices) const;
  std::optional<Index> vertex_of(std::int64_t id) const;
  /// All of them, on the first rank.
  io::VertexIds collect() const;

 private:
  bool is_spread() const { return starts_.size() > 2; }
  void spread(io::GraphFile& file);
  std::vector<std::int64_t> ask_owners(std::vector<std::int32_t> const& vertices) const;

  Request const* request_;
  io::VertexIds ids_;
  std::vector<Index> starts_;  ///< The first vertex of each range, and then their number.
};

}  // namespace korral::driver
