#include <korral/io/graphs.hpp>

#include "graph/graph_formats.hpp"

namespace korral::io {

using namespace detail;

namespace {

GraphFile read_any_format(std::filesystem::path const& path, ReadGraphOptions const& options,
                          Share const& share) {
  require_shareable(path, share);
  std::string const extension = format_extension(path);
  auto const is_among = [&](std::vector<std::string_view> const& extensions) {
    return std::ranges::count(extensions, extension) != 0;
  };
  constexpr char const* formats = "Matrix Market, DIMACS, METIS and edge lists as text";
  // Their lines would pass for edges between named vertices.
  if (is_among({".gml", ".graphml", ".gexf", ".dot", ".gv", ".json", ".hgr"}))
    detail::fail(path.string(), extension, " files can't be read, but only ", formats);
  bool const is_metis = is_among({".graph", ".mgraph", ".metis", ".chaco"});
  TextBlocks blocks(path, formats, is_metis ? limits::metis_line_bytes : limits::line_bytes);
  bool const is_described = !options.columns.empty() || options.names;
  auto* read = read_edge_list;
  if (extension == ".mtx" || extension == ".mm" || has_matrix_market_banner(blocks.opening())) {
    read = read_matrix_market;
  } else if (is_among({".gr", ".dimacs"}) ||
             (!is_described && has_dimacs_problem(blocks.opening()))) {
    read = read_dimacs;
  } else if (is_metis || (!is_described && has_metis_header(blocks.opening()))) {
    read = read_metis;
  }
  if (options.num_vertices && read != read_edge_list) {
    detail::fail(path.string(), "the file states its own number of vertices, so none can be given");
  }
  if (is_described && read != read_edge_list)
    detail::fail(path.string(), "it isn't an edge list, so it takes neither --columns nor --names");
  GraphFile graph = read(blocks, options, share);
  if (graph.has_weights && options.weights == Weights::skip)
    graph.notes.emplace_back("ignored the edges' weights");
  graph.directed = options.directed.value_or(graph.directed);
  return graph;
}

}  // namespace

GraphFile read_graph(std::filesystem::path const& path, ReadGraphOptions const& options,
                     Share const& share) {
  return within_memory(path, [&] { return read_any_format(path, options, share); });
}

}  // namespace korral::io
