#include <numeric>

#include <korral/core/transfer.hpp>
#include <korral/graph/bfs.hpp>
#include <korral/graph/degree_sum.hpp>
#include <korral/graph/reference.hpp>

#include "graph_input.hpp"
#include "jobs.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
template <class T>
using Array = Kokkos::View<T*, Exec::memory_space>;

std::vector<std::int64_t> list_ids(io::VertexIds const& ids) {
  std::vector<std::int64_t> list(ids.size());
  for (Index v = 0; v < ids.size(); ++v) list[v] = ids.id_of(v);
  return list;
}

std::vector<Index> find_sources(Request const& request, io::VertexIds const& ids,
                                std::vector<std::int64_t> const& offsets) {
  std::vector<Index> sources;
  for (std::int64_t const id : request.graph.sources) {
    auto const vertex = ids.vertex_of(id);
    if (!vertex) {
      detail::fail(request.input, "source ", id, " is not among the graph's ", ids.size(),
                   " vertices",
                   ids.size() == 0 ? ""
                                   : detail::concat(" (ids from ", ids.id_of(0), " to ",
                                                    ids.id_of(ids.size() - 1), ")"));
    }
    sources.push_back(*vertex);
  }
  if (sources.empty()) {
    auto const degree = [&](Index v) { return offsets[v + 1] - offsets[v]; };
    Index& busiest = sources.emplace_back(0);
    for (Index v = 1; v < ids.size(); ++v) {
      if (degree(v) > degree(busiest)) busiest = v;
    }
  }
  return sources;
}

template <class T>
void require_equal(Request const& request, io::VertexIds const& ids, char const* what,
                   std::vector<T> const& result, std::vector<T> const& expected) {
  auto const [got, wanted] = std::ranges::mismatch(result, expected);
  if (got == result.end()) return;
  detail::fail(request.input, "--verify failed: vertex ", ids.id_of(got - result.begin()), " has ",
               what, " ", *got, ", but the reference gives ", *wanted);
}

}  // namespace

void run_bfs(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  Index const vertices = input.graph.num_vertices();
  auto const offsets = to_host(exec, input.graph.offsets());
  auto const sources = find_sources(request, input.ids, offsets);
  graph::BfsOptions options;
  options.max_depth = request.graph.max_depth.value_or(options.max_depth);
  bool const with_parents = request.graph.parents;

  Array<std::int32_t> const depth_view("korral::driver::bfs::depths", vertices);
  Array<std::int32_t> const parent_view("korral::driver::bfs::parents",
                                        with_parents ? vertices : 0);
  Workspace<Exec> workspace;
  graph::BfsResult result;
  summary.run_trials(request.trials, [&] {
    result = with_parents ? graph::bfs(exec, input.graph, sources, depth_view, parent_view, options,
                                       workspace)
                          : graph::bfs(exec, input.graph, sources, depth_view, options, workspace);
    exec.fence();
  });
  auto const depths = to_host(exec, depth_view);
  auto const parents = to_host(exec, parent_view);
  double arcs = 0;
  for (Index v = 0; v < vertices; ++v) {
    if (depths[v] != graph::unreached) arcs += static_cast<double>(offsets[v + 1] - offsets[v]);
  }
  summary.add("reached", result.reached);
  summary.add("max_depth", result.max_depth);
  summary.set_rate(input.graph.structure().symmetric ? arcs / 2 : arcs, "edges");

  verify(request, summary, [&] {
    graph::reference::HostGraph<> const host{offsets, to_host(exec, input.graph.neighbors())};
    require_equal(request, input.ids, "depth", depths,
                  graph::reference::bfs(host, sources, options));
    Index const bad = with_parents ? graph::reference::first_bad_parent(host, depths, parents) : -1;
    if (bad >= 0) {
      detail::fail(request.input, "--verify failed: the parent of vertex ", input.ids.id_of(bad),
                   " is not a neighbour one level up");
    }
  });

  auto const ids = list_ids(input.ids);
  std::vector<std::int64_t> parent_ids(parents.size());
  std::ranges::transform(parents, parent_ids.begin(), [&](Index parent) {
    return parent == graph::unreached ? parent : ids[parent];
  });
  std::vector<io::Column> columns{{"vertex", ids.data()}, {"depth", depths.data()}};
  if (with_parents) columns.push_back({"parent", parent_ids.data()});
  write_result(request, summary, vertices, columns);
}

void run_degree_sum(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  Array<std::int64_t> const sum_view("korral::driver::degree_sum::sums",
                                     input.graph.num_vertices());
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
    graph::degree_sum(exec, input.graph, sum_view, workspace);
    exec.fence();
  });
  auto const sums = to_host(exec, sum_view);
  summary.add("total", std::reduce(sums.begin(), sums.end()));
  summary.set_rate(static_cast<double>(input.graph.num_arcs()), "arcs");

  verify(request, summary, [&] {
    graph::reference::HostGraph<> const host{to_host(exec, input.graph.offsets()),
                                             to_host(exec, input.graph.neighbors())};
    require_equal(request, input.ids, "degree sum", sums, graph::reference::degree_sum(host));
  });
  auto const ids = list_ids(input.ids);
  write_result(request, summary, input.ids.size(),
               {{"vertex", ids.data()}, {"degree_sum", sums.data()}});
}

}  // namespace korral::driver
