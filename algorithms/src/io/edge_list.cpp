#include <algorithm>

#include "file.hpp"
#include "graph_formats.hpp"
#include "text_table.hpp"

namespace korral::io {
namespace {

TextTable edge_table(LineReader const& lines) {
  return {lines,
          {{{"source", "src", "from", "u", "start", "fromnode", "fromnodeid", "sourceid", "node1",
             "id1"}},
           {{"target", "dst", "to", "v", "end", "tonode", "tonodeid", "targetid", "node2", "id2",
             "dest", "destination"}},
           {{"weight", "w", "value", "cost", "length", "distance"}, false}}};
}

/// The distinct ids, in ascending order. The memory is in proportion to the ids given, not to the
/// largest.
VertexIds distinct_ids(std::vector<std::int64_t> const& ids, LineReader const& lines) {
  std::vector<std::int64_t> distinct;
  std::int64_t const largest = ids.empty() ? 0 : std::ranges::max(ids);
  if (largest / 64 <= std::ssize(ids)) {
    std::vector<bool> occurs(largest + 1);
    for (std::int64_t const id : ids) occurs[id] = true;
    for (std::int64_t id = 0; id <= largest; ++id) {
      if (occurs[id]) distinct.push_back(id);
    }
  } else {
    distinct = ids;
    std::ranges::sort(distinct);
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    distinct.shrink_to_fit();
  }
  if (std::ssize(distinct) > most_vertices) {
    lines.fail(distinct.size(), " vertices are past the limit of ", most_vertices);
  }
  return VertexIds(std::move(distinct));
}

/// LDBC lists the vertices of NAME.e in NAME.v.
std::optional<std::filesystem::path> vertex_file_beside(std::filesystem::path const& path) {
  if (format_extension(path) != ".e") return {};
  auto name = path;
  if (lower_case(name.extension().string()) == ".gz") name.replace_extension();
  for (char const* const extension : {".v", ".V", ".v.gz"}) {
    if (auto candidate = std::filesystem::path(name).replace_extension(extension);
        exists(candidate)) {
      return candidate;
    }
  }
  return {};
}

VertexIds read_vertex_file(std::filesystem::path const& path) {
  std::string const text = read_file(path);
  TextTable table(LineReader(path.native(), text), {{{"vertex", "id", "node"}}});
  std::vector<std::int64_t> ids;
  while (table.next()) ids.push_back(table.whole(0));
  return distinct_ids(ids, table.lines());
}

LineReader line_of_edge(LineReader const& lines, std::size_t edge) {
  TextTable table = edge_table(lines);
  for (std::size_t row = 0; row <= edge; ++row) table.next();
  return table.lines();
}

}  // namespace

GraphFile read_edge_list(LineReader const& lines, std::filesystem::path const& path,
                         ReadGraphOptions const& options) {
  TextTable table = edge_table(lines);
  std::vector<std::int64_t> ends;
  while (table.next()) {
    ends.push_back(table.whole(0));
    ends.push_back(table.whole(1));
    if (table.has(2)) table.real(2);
  }

  GraphFile graph{{}, {}, false, table.notes()};
  std::string missing_from;
  if (options.num_vertices) {
    Index const count = *options.num_vertices;
    if (count < 0 || count > most_vertices) {
      detail::fail(path.string(), "the number of vertices is ", count, ", outside [0, ",
                   most_vertices, "]");
    }
    graph.ids = VertexIds(0, count);
    bool const one_based =
        !ends.empty() && std::ranges::min(ends) > 0 && std::ranges::max(ends) == count;
    missing_from =
        detail::concat("outside [0, ", count, ")", one_based ? "; the ids look 1-based" : "");
  } else if (auto const vertex_file = vertex_file_beside(path)) {
    graph.ids = read_vertex_file(*vertex_file);
    missing_from = "which " + vertex_file->string() + " doesn't list";
  } else {
    graph.ids = distinct_ids(ends, table.lines());
  }

  graph.edges.resize(ends.size());
  for (std::size_t k = 0; k < ends.size(); ++k) {
    auto const vertex = graph.ids.vertex_of(ends[k]);
    if (!vertex) {
      line_of_edge(lines, k / 2)
          .fail("the edge (", ends[k / 2 * 2], ", ", ends[k / 2 * 2 + 1], ") names vertex ",
                ends[k], ", ", missing_from);
    }
    graph.edges[k] = static_cast<std::int32_t>(*vertex);
  }
  return graph;
}

}  // namespace korral::io
