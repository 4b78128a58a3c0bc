#include "graph_input.hpp"

#include <korral/core/transfer.hpp>
#include <korral/graph/from_edges.hpp>
#include <korral/graph/generators.hpp>

#include "command_line.hpp"
#include "jobs.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;

struct EdgeInput {
  graph::GeneratedEdges<Exec::memory_space>::View edges;
  io::VertexIds ids;
  bool directed = false;
};

void require_memory_for(std::string const& input, double vertices, double edges) {
  // An edge is listed, sorted as two arcs in two buffers, and stored. A GPU refuses by itself.
  require_host_memory(input, 36 * vertices + (backend::is_gpu<Exec> ? 0 : 48 * edges));
}

EdgeInput generate(Exec const& exec, Request const& request, Generated const& wanted) {
  if (request.graph.vertices) throw UsageError("--vertices applies only to an edge list");
  bool const is_grid = wanted.name == "grid";
  auto const size = static_cast<double>(wanted.size);
  double const vertices = is_grid ? size * size : std::exp2(size);
  if (vertices < 1 || vertices > std::numeric_limits<std::int32_t>::max()) {
    detail::fail(request.input, "it would have ", vertices, " vertices, outside [1, 2^31)");
  }
  require_memory_for(request.input, vertices, (is_grid ? 2 : 16) * vertices);
  auto const make = [&] {
    if (is_grid) return graph::grid_edges(exec, wanted.size);
    auto const scale = static_cast<int>(wanted.size);
    return wanted.name == "kron" ? graph::kronecker_edges(exec, scale, request.seed)
                                 : graph::uniform_edges(exec, scale, request.seed);
  };
  auto const generated = make();
  exec.fence();
  return {generated.edges, {0, generated.num_vertices}};
}

EdgeInput read(Exec const& exec, Request const& request, Summary& summary) {
  io::GraphFile file = io::read_graph(request.input, {.num_vertices = request.graph.vertices});
  summary.add_notes(file.notes);
  require_memory_for(request.input, static_cast<double>(file.ids.size()),
                     static_cast<double>(file.edges.size()) / 2);
  return {to_device<2>(exec, file.edges), std::move(file.ids), file.directed};
}

}  // namespace

GraphInput load_graph(Request const& request, Summary& summary) {
  Exec const exec;
  auto const generated = parse_generated(request.input, {"kron", "uniform", "grid"});
  EdgeInput input = summary.timed("load", [&] {
    return generated ? generate(exec, request, *generated) : read(exec, request, summary);
  });
  bool const directed = request.graph.directed.value_or(input.directed);
  graph::DroppedEdges dropped;
  auto const built = summary.timed("build", [&] {
    return graph::from_edges(exec, input.ids.size(), input.edges,
                             directed ? graph::directed : graph::undirected,
                             {.keep_self_loops = request.graph.keep_self_loops,
                              .keep_repeats = request.graph.keep_repeats,
                              .with_transpose = request.job == Job::bfs,
                              .dropped = &dropped});
  });
  summary.add("vertices", built.num_vertices());
  summary.add("arcs", built.num_arcs());
  summary.add("directed", directed);
  summary.add("dropped_self_loops", dropped.self_loops);
  summary.add("dropped_repeats", dropped.repeats);
  return {built, std::move(input.ids)};
}

}  // namespace korral::driver
