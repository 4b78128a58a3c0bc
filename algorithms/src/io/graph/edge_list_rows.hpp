// Parses the rows of an edge list, whose ids are numbers or names.
#pragma once

#include "graph/name_table.hpp"
#include "text/text_table.hpp"

namespace korral::io::detail {

/// The wanted columns of an edge list. Gephi's `type` says whether an edge is directed.
enum EdgeColumn : std::uint8_t { source_column, target_column, weight_column, type_column };

/// The vertices, where they are known before the edges are read.
struct GivenVertices {
  VertexIds ids;
  VertexNames names;
  std::string file;  ///< Empty if they are 0 to N - 1.
};

/// The name in a row's column, which lasts as long as the part's block.
std::string_view name_in(TextTable const& table, std::size_t column, EdgePart& part);

struct EdgeListRows {
  TextTable const& header;
  std::optional<GivenVertices> const& given;
  NameTable& names;
  Weights use;
  /// The key of the weight among a row's attributes. A row without it gets NaN.
  std::string_view weight_key;
  /// What every row must have as its type, if anything.
  std::string type;

  void operator()(LineReader const& start, EdgePart& part) const;

 private:
  void add_row(TextTable& table, LineReader const& start, EdgePart& part) const;
  void add_ids(std::int64_t from, std::int64_t to, LineReader const& lines, LineReader const& start,
               EdgePart& part) const {
    part.ends.push_back(given ? given_vertex(from, {from, to}, lines, start) : from);
    part.ends.push_back(given ? given_vertex(to, {from, to}, lines, start) : to);
  }
  Index given_vertex(std::int64_t id, std::array<std::int64_t, 2> edge, LineReader const& lines,
                     LineReader const& start) const;
  std::string why_missing(LineReader const& start) const;
};

}  // namespace korral::io::detail
