// The graph jobs that take the whole graph.
#include <korral/graph/components.hpp>
#include <korral/graph/degree_sum.hpp>
#include <korral/graph/reference_structure.hpp>
#include <korral/graph/strong_components.hpp>
#include <korral/graph/triangles.hpp>
#include <korral/graph/weighted_pagerank.hpp>

#include "common/text.hpp"
#include "graph/graph_results.hpp"

namespace korral::driver {
namespace {

using Exec = DefaultExecutionSpace;
using graph::components;
using graph::degree_sum;
using graph::pagerank;

}  // namespace

void run_degree_sum(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  auto const sum_view = one_for_each_vertex<std::int64_t>(input);
  Workspace<Exec> workspace;
  summary.run_trials(request.trials, [&] {
    on_graph(request, input,
             [&](auto const&... where) { degree_sum(exec, where..., sum_view, workspace); });
    exec.fence();
  });
  auto const sums = to_host(exec, sum_view);
  summary.add("total", request.share.sum(std::reduce(sums.begin(), sums.end())));
  summary.set_rate(static_cast<double>(input.arcs), "arcs");

  verify(request, summary, [&] {
    WholeGraph(request, input).require("degree sum", sums, [](auto const& host) {
      return graph::reference::degree_sum(host);
    });
  });
  write_by_vertex(request, summary, input, {{"degree_sum", sums.data()}});
}

void run_components(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  auto const label_view = one_for_each_vertex<std::int32_t>(input);
  Workspace<Exec> workspace;
  Index count = 0;
  summary.run_trials(request.trials, [&] {
    count = request.graph.strong
                ? graph::strong_components(exec, input.graph, label_view, workspace)
                : on_graph(request, input, [&](auto const&... where) {
                    return components(exec, where..., label_view, workspace);
                  });
  });
  auto const labels = to_host(exec, label_view);
  summary.add("components", count);
  summary.set_rate(static_cast<double>(input.arcs), "arcs");

  verify(request, summary, [&] {
    WholeGraph(request, input)
        .require("a component that begins at place", labels, [&](auto const& host) {
          return request.graph.strong ? graph::reference::strong_components(host)
                                      : graph::reference::components(host);
        });
  });
  write_by_vertex(request, summary, input, {input.names.ids_of(labels).column("component")});
}

void run_pagerank(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  graph::PageRankOptions options = request.graph.pagerank;
  if (request.graph.iterations) {
    options.tolerance = 0;
    options.max_iterations = *request.graph.iterations;
  }
  std::vector<Index> chosen;
  if (request.graph.personalize)
    chosen = input.names.find(*request.graph.personalize, "--personalize");
  options.personalize = chosen;
  auto const rank_view = one_for_each_vertex<double>(input);
  Workspace<Exec> workspace;
  graph::PageRankResult result;
  summary.run_trials(request.trials, [&] {
    if (input.weighted) {
      result =
          graph::weighted_pagerank(exec, input.graph, input.weights, rank_view, options, workspace);
      return;
    }
    result = on_graph(request, input, [&](auto const&... where) {
      return pagerank(exec, where..., rank_view, options, workspace);
    });
  });
  if (!request.graph.iterations && !result.converged) {
    fail(request.input, "the ranks still change by ", result.change, " after ", result.iterations,
         " iterations; raise --tolerance, or give --iterations");
  }
  auto const ranks = to_host(exec, rank_view);
  summary.add("iterations", result.iterations);
  summary.add("last_change", result.change);
  summary.set_rate(static_cast<double>(input.arcs * result.iterations), "arcs");

  verify(request, summary, [&] {
    WholeGraph(request, input)
        .require(
            "rank", ranks,
            [&](auto const& host) {
              auto const weights = input.weighted ? to_host(exec, input.weights)
                                                  : std::vector<double>(host.neighbors.size(), 1);
              return graph::reference::weighted_pagerank(host, weights, result.iterations,
                                                         options.damping, options.personalize);
            },
            [](double got, double wanted) {
              return std::abs(got - wanted) <= 1e-8 * wanted + 1e-250;
            });
  });
  write_by_vertex(request, summary, input, {{"rank", ranks.data()}});
}

void run_triangles(Request const& request, Summary& summary) {
  Exec const exec;
  GraphInput const input = load_graph(request, summary);
  auto const count_view = one_for_each_vertex<std::int64_t>(input);
  Workspace<Exec> workspace;
  Index total = 0;
  summary.run_trials(request.trials,
                     [&] { total = graph::triangles(exec, input.graph, count_view, workspace); });
  auto const counts = to_host(exec, count_view);
  summary.add("triangles", total);
  summary.set_rate(static_cast<double>(input.arcs), "arcs");

  verify(request, summary, [&] {
    WholeGraph const whole(request, input);
    auto const& host = whole.host;
    auto const checked = affordable_vertices(host);
    auto const expected = graph::reference::triangles(host, checked);
    for (std::size_t k = 0; k < checked.size(); ++k) {
      if (counts[checked[k]] == expected[k]) continue;
      whole.fail_at("triangles", checked[k], counts[checked[k]], expected[k]);
    }
  });
  write_by_vertex(request, summary, input, {{"triangles", counts.data()}});
}

void run_convert_graph(Request const& request, Summary& summary) {
  GraphInput const input = load_graph(request, summary);
  summary.timed("write", [&] {
    WholeGraph const whole(request, input);
    auto const& host = whole.host;
    auto const weights = to_host(Exec{}, input.weights);
    io::GraphFile file = whole.listed;
    file.directed = !input.symmetric;
    for (std::int32_t v = 0; v < host.num_vertices(); ++v) {
      for (Index arc = host.offsets[v]; arc < host.offsets[v + 1]; ++arc) {
        if (!file.directed && host.neighbors[arc] < v) continue;
        file.edges.insert(file.edges.end(), {v, host.neighbors[arc]});
        if (input.weighted) file.weights.push_back(weights[arc]);
      }
    }
    summary.add_notes(io::write_graph(request.output, file));
  });
}

}  // namespace korral::driver
