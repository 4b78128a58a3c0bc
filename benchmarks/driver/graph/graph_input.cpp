#include "graph/graph_input.hpp"

#include <map>

#include <korral/graph/from_edges.hpp>
#include <korral/graph/generators.hpp>

#include "command_line.hpp"
#include "common/jobs.hpp"
#include "common/text.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;

using Memory = Exec::memory_space;

/// On a CPU, the Views are of the file's own vectors.
struct EdgeInput {
  io::GraphFile file;
  InputIds names;
  Kokkos::View<std::int32_t const* [2], Kokkos::LayoutRight, Memory> edges;
  Kokkos::View<double const*, Memory> weights;
};

void require_memory_for(Request const& request, double vertices, double edges) {
  // An edge is listed, and stored as two arcs. A GPU refuses by itself.
  constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  require_host_memory(request, 36 * vertices + (on_host ? 17 * edges : 0));
}

io::Weights weights_wanted(Request const& request) {
  if (request.graph.unweighted || request.graph.random_weights) return io::Weights::skip;
  if (request.job == Job::sssp || request.graph.weighted) return io::Weights::lengths;
  return request.job == Job::convert_graph ? io::Weights::keep : io::Weights::skip;
}

EdgeInput generate(Exec const& exec, Request const& request, Generated const& wanted) {
  if (request.graph.vertices) throw UsageError("--vertices applies only to an edge list");
  if (request.graph.names) throw UsageError("--names applies only to an edge list");
  std::map<std::string, int> const lattices{{"path", 1}, {"grid", 2}, {"road", 2}, {"mesh", 3}};
  int const axes = lattices.contains(wanted.name) ? lattices.at(wanted.name) : 0;
  auto const size = static_cast<double>(wanted.size);
  double const vertices = axes > 0 ? std::pow(size, axes) : std::exp2(size);
  if (vertices < 1 || vertices > std::numeric_limits<std::int32_t>::max()) {
    fail(request.input, "it would have ", vertices, " vertices, outside [1, 2^31)");
  }
  require_memory_for(request, vertices, (axes > 0 ? axes : 16) * vertices);
  auto const make = [&] {
    if (wanted.name == "road")
      return graph::road_edges(exec, wanted.size, request.seed, request.share);
    if (axes == 1) return graph::path_edges(exec, wanted.size, request.share);
    if (axes == 2) return graph::grid_edges(exec, wanted.size, request.share);
    if (axes == 3) return graph::mesh_edges(exec, wanted.size, request.share);
    auto const scale = static_cast<int>(wanted.size);
    return wanted.name == "kron" ? graph::kronecker_edges(exec, scale, request.seed, request.share)
                                 : graph::uniform_edges(exec, scale, request.seed, request.share);
  };
  auto const generated = make();
  exec.fence();
  io::GraphFile file{
      {0, generated.num_vertices}, {}, {}, request.graph.directed.value_or(false), {}};
  InputIds names(request, file);
  return {std::move(file), std::move(names), generated.edges, {}};
}

EdgeInput read(Exec const& exec, Request const& request, Summary& summary) {
  io::GraphFile listed = io::read_graph(request.input,
                                        {.num_vertices = request.graph.vertices,
                                         .weights = weights_wanted(request),
                                         .directed = request.graph.directed,
                                         .columns = request.columns,
                                         .names = request.graph.names},
                                        request.share);
  InputIds names(request, listed);
  EdgeInput input{std::move(listed), std::move(names), {}, {}};
  io::GraphFile& file = input.file;
  summary.add_notes(file.notes);
  if (request.job == Job::pagerank && file.has_weights && !request.graph.weighted)
    summary.add_notes({"with --weighted, rank would follow the weights"});
  if (request.job == Job::communities && file.has_weights && !request.graph.weighted)
    summary.add_notes({"with --weighted, the weights would count"});
  std::size_t const edges = file.edges.size() / 2;
  require_memory_for(request, static_cast<double>(input.names.size()),
                     static_cast<double>(request.share.sum(static_cast<Index>(edges))));
  auto const where = Kokkos::view_alloc(exec, Memory{});
  input.edges = Kokkos::create_mirror_view_and_copy(
      where, Kokkos::View<std::int32_t* [2], Kokkos::LayoutRight, Kokkos::HostSpace>(
                 file.edges.data(), edges));
  input.weights = Kokkos::create_mirror_view_and_copy(
      where, Kokkos::View<double*, Kokkos::HostSpace>(file.weights.data(), file.weights.size()));
  exec.fence();
  return input;
}

}  // namespace

GraphInput load_graph(Request const& request, Summary& summary) {
  Exec const exec;
  auto const generated =
      parse_generated(request.input, {"kron", "uniform", "grid", "road", "mesh", "path"});
  EdgeInput input = summary.timed("load", [&] {
    return generated ? generate(exec, request, *generated) : read(exec, request, summary);
  });
  if (request.graph.random_weights) {
    auto const edges = static_cast<Index>(input.edges.extent(0));
    input.weights =
        graph::random_weights<double>(exec, edges, request.seed, request.share.sum_before(edges));
  }
  GraphInput loaded{std::move(input.names)};
  Index const vertices = loaded.names.size();
  // These ignore direction, and are fastest on a symmetric graph.
  bool const ignores_direction = (request.job == Job::components && !request.graph.strong) ||
                                 request.job == Job::triangles || request.job == Job::cores ||
                                 request.job == Job::communities;
  bool const directed = input.file.directed && !ignores_direction;
  bool const weighted = request.share.any(input.weights.extent(0) != 0);
  auto const direction = directed ? graph::directed : graph::undirected;
  graph::DroppedEdges dropped;
  graph::BuildOptions const options{
      .keep_self_loops = request.graph.keep_self_loops,
      .keep_repeats = request.graph.keep_repeats,
      .with_transpose = request.job == Job::bfs || request.job == Job::betweenness ||
                        request.graph.strong || (request.job == Job::pagerank && !weighted) ||
                        (request.job == Job::sssp && !weighted),
      .dropped = &dropped};
  loaded.symmetric = !directed;
  loaded.weighted = weighted;
  summary.timed("build", [&] {
#if defined(KORRAL_HAS_MPI)
    if (request.ranks != nullptr) {
      loaded.part =
          mpi::from_edges(exec, *request.ranks, vertices, input.edges, direction, options);
      loaded.graph = loaded.part.rows();
      loaded.first_vertex = loaded.part.first_vertex();
      if (weighted)
        loaded.weights =
            mpi::arc_weights(exec, *request.ranks, loaded.part, input.edges, input.weights);
      return;
    }
#endif
    if (weighted) {
      auto const built = graph::from_weighted_edges(exec, vertices, input.edges, input.weights,
                                                    direction, options);
      loaded.graph = built.graph;
      loaded.weights = built.weights;
    } else {
      loaded.graph = graph::from_edges(exec, vertices, input.edges, direction, options);
    }
  });
  loaded.arcs = request.share.sum(loaded.graph.num_arcs());
  summary.add("vertices", vertices);
  summary.add("arcs", loaded.arcs);
  summary.add("directed", directed);
  summary.add("dropped_self_loops", dropped.self_loops);
  summary.add("dropped_repeats", dropped.repeats);
  if (request.job == Job::sssp || request.job == Job::convert_graph || request.graph.weighted)
    summary.add("weighted", weighted);
  return loaded;
}

}  // namespace korral::driver
