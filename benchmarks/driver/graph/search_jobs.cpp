// The graph jobs that start from sources.
#include <korral/graph/bfs.hpp>
#include <korral/graph/shortest_path_tree.hpp>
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
  auto parent_view = Kokkos::View<std::int32_t*, graph::Csr<>::memory_space>();
  if (request.graph.parents) parent_view = one_for_each_vertex<std::int32_t>(input);
#if defined(KORRAL_HAS_MPI)
  auto lengths = input.weights;
  if (request.ranks != nullptr && !input.weighted)
    lengths = to_device(exec, std::vector<double>(input.graph.num_arcs(), 1));
#endif
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
#if defined(KORRAL_HAS_MPI)
    if (request.ranks != nullptr) {
      return mpi::shortest_paths(exec, *request.ranks, input.part, lengths, sources, distance_view,
                                 workspace);
    }
#endif
    if (input.weighted) {
      graph::shortest_paths(exec, input.graph, input.weights, sources, distance_view, {},
                            workspace);
      if (request.graph.parents)
        graph::shortest_path_tree(exec, input.graph, input.weights, sources, distance_view,
                                  parent_view, workspace);
    } else {
      graph::shortest_paths(exec, input.graph, sources, distance_view, workspace);
      if (request.graph.parents)
        graph::shortest_path_tree(exec, input.graph, sources, distance_view, parent_view,
                                  workspace);
    }
  });
  auto const parents = to_host(exec, parent_view);
  auto const distances = to_host(exec, distance_view);
  set_search_rate(request.share, summary, input, offsets,
                  [&](Index v) { return std::isfinite(distances[v]); });

  verify(request, summary, [&] {
    WholeGraph const whole(request, input);
    auto const weights = collected(request.share, to_host(exec, input.weights));
    whole.require("distance", distances, [&](auto const& host) {
      return graph::reference::shortest_paths(host, weights, sources);
    });
    if (!request.graph.parents) return;
    if (auto const stray =
            graph::reference::check_path_tree(whole.host, weights, sources, distances, parents))
      fail(request.input, "--verify failed: the parents of vertex ", whole.id_of(*stray),
           " don't lead to a source along a shortest path");
  });
  auto const parent_ids = input.names.ids_of(parents);
  std::vector<io::Column> columns{{"distance", distances.data()}};
  if (request.graph.parents) columns.push_back(parent_ids.column("parent"));
  write_by_vertex(request, summary, input, columns);
}

}  // namespace korral::driver
