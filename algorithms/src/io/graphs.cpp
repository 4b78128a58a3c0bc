#include <korral/io/graphs.hpp>

#include <algorithm>

#include "file.hpp"
#include "graph_formats.hpp"

namespace korral::io {

VertexIds::VertexIds(std::vector<std::int64_t> ascending) : count_(std::ssize(ascending)) {
  if (ascending.empty()) return;
  first_ = ascending.front();
  if (ascending.back() - first_ != count_ - 1) listed_ = std::move(ascending);
}

std::optional<Index> VertexIds::vertex_of(std::int64_t id) const {
  if (id < first_) return {};
  Index const vertex =
      listed_.empty() ? id - first_ : std::ranges::lower_bound(listed_, id) - listed_.begin();
  return vertex < count_ && id_of(vertex) == id ? std::optional(vertex) : std::nullopt;
}

GraphFile read_graph(std::filesystem::path const& path, ReadGraphOptions const& options) {
  std::string const extension = format_extension(path);
  // Read as edge lists, these would give another graph.
  if (extension == ".gr" || extension == ".graph" || extension == ".metis") {
    detail::fail(path.string(),
                 "DIMACS and METIS files can't be read; use Matrix Market or an edge list");
  }
  std::string const text = read_file(path);
  LineReader const lines(path.native(), text);
  if (LineReader banner = lines; find_matrix_market_banner(banner)) {
    if (options.num_vertices) {
      banner.fail("a Matrix Market file states its own number of vertices, so none can be given");
    }
    return read_matrix_market(banner);
  }
  if (extension == ".mtx" || extension == ".mm") lines.fail("the %%MatrixMarket banner is missing");
  return read_edge_list(lines, path, options);
}

}  // namespace korral::io
