#include <array>

#include <korral/core/error.hpp>
#include <korral/io/graphs.hpp>
#include <korral/io/output_file.hpp>

#include "common/file.hpp"
#include "text/line_syntax.hpp"
#include "text/numbers.hpp"
#include "text/text_cells.hpp"

namespace korral::io {

using namespace detail;

namespace {

struct ListStyle {
  std::string_view extension;
  char separator;
  bool has_header;
};

constexpr std::array<ListStyle, 8> styles{{{".mtx", ' ', false},
                                           {".csv", ',', true},
                                           {".tsv", '\t', true},
                                           {".txt", ' ', true},
                                           {".el", ' ', false},
                                           {".wel", ' ', false},
                                           {".edges", ' ', false},
                                           {".e", ' ', false}}};

ListStyle const* style_of(std::filesystem::path const& path) {
  std::string const extension = path == "-" ? ".csv" : lower_extension(path);
  auto const* const style = std::ranges::find(styles, extension, &ListStyle::extension);
  return style == styles.end() ? nullptr : style;
}

void append_id(std::string& text, VertexIds const& ids, VertexNames const& names, Index vertex,
               char then) {
  if (names.empty()) return append_number(text, ids.id_of(vertex), then);
  text += as_cell(names.name_of(vertex));
  text += then;
}

/// With `lower_triangle`, the higher end comes first.
void write_edges(OutputFile& file, GraphFile const& graph, VertexIds const& ids,
                 VertexNames const& names, char separator, bool lower_triangle) {
  std::string text;
  for (std::size_t e = 0; 2 * e < graph.edges.size(); ++e) {
    std::int32_t from = graph.edges[2 * e];
    std::int32_t to = graph.edges[2 * e + 1];
    if (lower_triangle && from < to) std::swap(from, to);
    append_id(text, ids, names, from, separator);
    append_id(text, ids, names, to, separator);
    if (!graph.weights.empty()) append_number(text, graph.weights[e], separator);
    text.back() = '\n';
    if (text.size() < 1 << 16) continue;
    file.write(text);
    text.clear();
  }
  file.write(text);
}

std::vector<std::string> write_matrix_market(OutputFile& file, GraphFile const& graph) {
  Index const vertices = graph.ids.size();
  file.write(detail::concat("%%MatrixMarket matrix coordinate ",
                            graph.weights.empty() ? "pattern" : "real",
                            graph.directed ? " general\n" : " symmetric\n", vertices, ' ', vertices,
                            ' ', graph.edges.size() / 2, '\n'));
  write_edges(file, graph, VertexIds(1, vertices), {}, ' ', !graph.directed);
  if (!graph.names.empty())
    return {
        detail::concat("Matrix Market has no names, so they became 1 to ", vertices, ", in order")};
  if (vertices == 0 || (graph.ids.id_of(0) == 1 && graph.ids.id_of(vertices - 1) == vertices))
    return {};
  return {detail::concat("Matrix Market counts from 1, so the ids from ", graph.ids.id_of(0),
                         " to ", graph.ids.id_of(vertices - 1), " became 1 to ", vertices,
                         ", in order")};
}

void write_vertex_file(std::filesystem::path path, GraphFile const& graph) {
  OutputFile file(path.replace_extension(".v"));
  std::string text;
  for (Index v = 0; v < graph.ids.size(); ++v) append_id(text, graph.ids, graph.names, v, '\n');
  file.write(text);
  file.commit();
}

bool could_pass_for_numbers(VertexNames const& names) {
  for (Index v = 0; v < names.size(); ++v) {
    if (is_number(names.name_of(v))) return true;
  }
  return false;
}

/// Returns the number of vertices that no edge names.
Index check_graph(GraphFile const& graph) {
  char const* const name = "korral::io::write_graph";
  if (graph.edges.size() % 2 != 0 ||
      (!graph.weights.empty() && 2 * graph.weights.size() != graph.edges.size())) {
    detail::fail(name, "there are ", graph.edges.size(), " ends of edges and ",
                 graph.weights.size(), " weights");
  }
  if (!graph.names.empty() && graph.names.size() != graph.ids.size())
    detail::fail(name, graph.ids.size(), " vertices have ", graph.names.size(), " names");
  std::vector<bool> named(graph.ids.size());
  for (std::int32_t const v : graph.edges) {
    if (v < 0 || v >= graph.ids.size()) {
      detail::fail(name, "an edge names vertex ", v, ", outside [0, ", graph.ids.size(), ")");
    }
    named[v] = true;
  }
  return std::ranges::count(named, false);
}

}  // namespace

bool can_write_graph(std::filesystem::path const& path) { return style_of(path) != nullptr; }

std::vector<std::string> write_graph(std::filesystem::path const& path, GraphFile const& graph) {
  ListStyle const* const style = style_of(path);
  if (style == nullptr) detail::fail(path.string(), "its extension names no graph format");
  Index const isolated = check_graph(graph);
  OutputFile file(path);
  std::vector<std::string> notes;
  if (style->extension == ".mtx") {
    notes = write_matrix_market(file, graph);
  } else {
    char const separator = style->separator;
    if (style->has_header) {
      file.write(detail::concat("source", separator, "target",
                                graph.weights.empty() ? "" : detail::concat(separator, "weight"),
                                '\n'));
    }
    write_edges(file, graph, graph.ids, graph.names, separator, false);
    if (could_pass_for_numbers(graph.names))
      notes.emplace_back("some names look like numbers, so read the file with --names");
    if (graph.directed) notes.emplace_back("an edge list doesn't record that it is directed");
    if (style->extension == ".e") {
      file.flush();
      write_vertex_file(path, graph);
    } else if (isolated > 0) {
      notes.push_back(detail::concat("an edge list leaves out the ", isolated,
                                     " vertices without edges; .mtx and .e keep them"));
    }
  }
  file.commit();
  return notes;
}

}  // namespace korral::io
