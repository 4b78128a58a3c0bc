// Translates between a graph's vertices and the ids in the user's file, which are numbers or names.
#pragma once

#include <memory>

#include <korral/io/graphs.hpp>
#include <korral/io/tables.hpp>

#include "common/request.hpp"
#include "common/text.hpp"

namespace korral::driver {

/// The ids of some vertices.
struct IdColumn {
  std::vector<std::int64_t> values;
  std::shared_ptr<io::VertexNames const> names =
      {};  ///< If given, the values are places among these.

  io::Column column(std::string const& heading) const {
    return {heading, values.data(), 1, names.get()};
  }
  std::string text(Index k) const {
    return names ? concat('\'', names->name_of(values[k]), '\'') : std::to_string(values[k]);
  }
};

/// The input's ids of a graph's vertices. Every rank has them all or, where they are only those
/// that an edge list happens to use, a range of them. Every rank makes the same calls.
class InputIds {
 public:
  /// Takes the file's ids. If they are partial, the file's edges are renumbered for the whole
  /// graph.
  InputIds(Request const& request, io::GraphFile& file);

  Index size() const { return starts_.back(); }
  /// -1 stays.
  IdColumn ids_of(std::vector<std::int32_t> const& vertices) const;
  /// The vertices of a list on the command line. Throws if one isn't in the graph.
  std::vector<Index> find(std::string const& list, char const* flag) const;
  /// All of them, on the first rank, in a graph without edges.
  io::GraphFile collect() const;

 private:
  bool is_spread() const { return starts_.size() > 2; }
  std::optional<Index> vertex_of(std::string const& id, char const* flag) const;

  Request const* request_;
  io::VertexIds ids_;
  std::shared_ptr<io::VertexNames const> names_;  ///< Null where the ids are numbers.
  std::vector<Index> starts_;  ///< The first vertex of each range, and then their number.
};

}  // namespace korral::driver
