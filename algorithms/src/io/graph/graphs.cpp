#include <korral/io/graphs.hpp>

#include "graph/graph_formats.hpp"

namespace korral::io {

using namespace detail;

namespace {

GraphFile read_any_format(std::filesystem::path const& path, ReadGraphOptions const& options,
                          Share const& share) {
  require_shareable(path, share);
  std::string const extension = format_extension(path);
  bool const is_metis = extension == ".graph" || extension == ".metis";
  TextBlocks blocks(path, is_metis ? limits::metis_line_bytes : limits::line_bytes);
  auto* read = read_edge_list;
  if (extension == ".mtx" || extension == ".mm" || has_matrix_market_banner(blocks.opening())) {
    read = read_matrix_market;
  } else if (extension == ".gr" || extension == ".dimacs") {
    read = read_dimacs;
  } else if (is_metis) {
    read = read_metis;
  }
  if (options.num_vertices && read != read_edge_list) {
    detail::fail(path.string(), "the file states its own number of vertices, so none can be given");
  }
  GraphFile graph = read(blocks, options, share);
  graph.directed = options.directed.value_or(graph.directed);
  return graph;
}

}  // namespace

GraphFile read_graph(std::filesystem::path const& path, ReadGraphOptions const& options,
                     Share const& share) {
  return within_memory(path, [&] { return read_any_format(path, options, share); });
}

}  // namespace korral::io
