// The graph jobs that start from sources.
#include <korral/graph/bfs.hpp>
#include <korral/graph/shortest_paths.hpp>

#include "common/text.hpp"
#include "graph/graph_results.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
using graph::bfs;

std::vector<Index> find_sources(Request const& request, InputIds const& ids,
                                std::vector<std::int64_t> const& offsets) {
  if (request.graph.sources) return ids.find(*request.graph.sources, "--source");
  auto const degree = [&](Index v) { return offsets[v + 1] - offsets[v]; };
  Index busiest = 0;
  for (Index v = 1; v < ids.size(); ++v) {
    if (degree(v) > degree(busiest)) busiest = v;
  }
  return {busiest};
}

/// The rate counts each edge out of a reached vertex, an undirected one once.
template <class IsReached>
void set_search_rate(Share const& share, Summary& summary, GraphInput const& input,
                     std::vector<std::int64_t> const& offsets, IsReached const& is_reached) {
  Index reached = 0;
  double arcs = 0;
  for (Index v = 0; v < input.graph.num_vertices(); ++v) {
    if (!is_reached(v)) continue;
    ++reached;
    arcs += static_cast<double>(offsets[v + 1] - offsets[v]);
  }
  summary.add("reached", share.sum(reached));
  summary.set_rate(sum_of_reals(share, arcs) / (input.symmetric ? 2 : 1), "edges");
}

}  // namespace

void run_bfs(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  auto const offsets = to_host(exec, input.graph.offsets());
  auto const sources = find_sources(request, input.names, offsets);
  graph::BfsOptions options;
  options.max_depth = request.graph.max_depth.value_or(options.max_depth);

  auto const depth_view = one_for_each_vertex<std::int32_t>(input);
  auto parent_view = decltype(depth_view)();
  if (request.graph.parents || request.verify)
    parent_view = one_for_each_vertex<std::int32_t>(input);
  Workspace<Exec> workspace;
  auto const search = [&](bool with_parents) {
    return on_graph(request, input, [&](auto const&... where) {
      return with_parents
                 ? bfs(exec, where..., sources, depth_view, parent_view, options, workspace)
                 : bfs(exec, where..., sources, depth_view, options, workspace);
    });
  };
  graph::BfsResult result;
  summary.run_trials(request.trials, [&] { result = search(request.graph.parents); });
  auto const depths = to_host(exec, depth_view);
  set_search_rate(request.share, summary, input, offsets,
                  [&](Index v) { return depths[v] != graph::unreached; });
  summary.add("max_depth", result.max_depth);

  verify(request, summary, [&] {
    WholeGraph const whole(request, input);
    if (!request.graph.parents) search(true);
    auto const all_parents = collected(request.share, to_host(exec, parent_view));
    auto const all_depths = collected(request.share, depths);
    whole.require("depth", depths, [&](auto const& host) {
      if (auto const breach =
              graph::reference::check_bfs_tree(host, sources, all_depths, all_parents, options)) {
        fail(request.input, "--verify failed: vertex ", whole.id_of(breach->vertex),
             " breaks Graph500's rule ", breach->rule, ": ", breach->meaning());
      }
      return graph::reference::bfs(host, sources, options);
    });
  });

  auto const parents = input.names.ids_of(to_host(exec, parent_view));
  std::vector<io::Column> columns{{"depth", depths.data()}};
  if (request.graph.parents) columns.push_back(parents.column("parent"));
  write_by_vertex(request, summary, input, columns);
}

void run_sssp(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  auto const offsets = to_host(exec, input.graph.offsets());
  auto const sources = find_sources(request, input.names, offsets);
  auto const distance_view = one_for_each_vertex<double>(input);
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
    if (input.weighted) {
      graph::shortest_paths(exec, input.graph, input.weights, sources, distance_view, {},
                            workspace);
    } else {
      graph::shortest_paths(exec, input.graph, sources, distance_view, workspace);
    }
  });
  auto const distances = to_host(exec, distance_view);
  set_search_rate(request.share, summary, input, offsets,
                  [&](Index v) { return std::isfinite(distances[v]); });

  verify(request, summary, [&] {
    WholeGraph(request, input).require("distance", distances, [&](auto const& host) {
      return graph::reference::shortest_paths(host, to_host(exec, input.weights), sources);
    });
  });
  write_by_vertex(request, summary, input, {{"distance", distances.data()}});
}

}  // namespace korral::driver
