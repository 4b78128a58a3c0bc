// The graph jobs that find cores, central vertices, clustering and communities.
#include <korral/graph/betweenness.hpp>
#include <korral/graph/clustering_coefficients.hpp>
#include <korral/graph/communities.hpp>
#include <korral/graph/cores.hpp>
#include <korral/graph/reference_structure.hpp>

#include "common/progress.hpp"
#include "graph/graph_results.hpp"

namespace korral::driver {

void run_cores(Request const& request, Summary& summary) {
  DefaultExecutionSpace const exec;
  GraphInput const input = load_graph(request, summary);
  auto const core_view = one_for_each_vertex<std::int32_t>(input);
  Workspace<> workspace;
  Index greatest = 0;
  summary.run_trials(request.trials, [&] {
    greatest = graph::core_numbers(exec, input.graph, core_view, workspace);
  });
  auto const cores = to_host(exec, core_view);
  summary.add("max_core", greatest);
  summary.set_rate(static_cast<double>(input.arcs), "arcs");

  verify(request, summary, [&] {
    WholeGraph(request, input).require("core number", cores, [](auto const& host) {
      return graph::reference::core_numbers(host);
    });
  });
  write_by_vertex(request, summary, input, {{"core", cores.data()}});
}

void run_betweenness(Request const& request, Summary& summary) {
  DefaultExecutionSpace const exec;
  GraphInput const input = load_graph(request, summary);
  graph::BetweennessOptions options{request.graph.samples, request.seed};
  auto const sources = graph::betweenness_sources(input.graph.num_vertices(), options);
  auto const score_view = one_for_each_vertex<double>(input);
  Workspace<> workspace;
  summary.run_trials(request.trials, [&] {
    Progress progress("source", 0, std::ssize(sources));
    options.progress = [&](Index done) {
      if (!request.graph.quiet && progress.is_due()) progress.show(done, "");
    };
    graph::betweenness(exec, input.graph, score_view, options, workspace);
  });
  auto const scores = to_host(exec, score_view);
  summary.add("sources", std::ssize(sources));
  summary.set_rate(static_cast<double>(input.arcs) * static_cast<double>(sources.size()), "arcs");

  verify(request, summary, [&] {
    double const scale = static_cast<double>(scores.size()) / static_cast<double>(sources.size()) /
                         (input.symmetric ? 2 : 1);
    WholeGraph(request, input)
        .require(
            "betweenness", scores,
            [&](auto const& host) { return graph::reference::betweenness(host, sources, scale); },
            [](double got, double wanted) {
              return std::abs(got - wanted) <= 1e-9 * wanted + 1e-250;
            });
  });
  write_by_vertex(request, summary, input, {{"betweenness", scores.data()}});
}

void run_clustering_coefficients(Request const& request, Summary& summary) {
  DefaultExecutionSpace const exec;
  GraphInput const input = load_graph(request, summary);
  auto const share_view = one_for_each_vertex<double>(input);
  Workspace<> workspace;
  summary.run_trials(request.trials, [&] {
    graph::clustering_coefficients(exec, input.graph, share_view, workspace);
  });
  auto const shares = to_host(exec, share_view);
  summary.set_rate(static_cast<double>(input.arcs), "arcs");

  verify(request, summary, [&] {
    WholeGraph const whole(request, input);
    auto const checked = affordable_vertices(whole.host);
    auto const expected = graph::reference::clustering_coefficients(whole.host, checked);
    for (std::size_t k = 0; k < checked.size(); ++k) {
      if (shares[checked[k]] != expected[k])
        whole.fail_at("the coefficient", checked[k], shares[checked[k]], expected[k]);
    }
  });
  write_by_vertex(request, summary, input, {{"lcc", shares.data()}});
}

void run_communities(Request const& request, Summary& summary) {
  DefaultExecutionSpace const exec;
  GraphInput const input = load_graph(request, summary);
  graph::CommunityOptions options = request.graph.communities;
  options.seed = request.seed;
  auto const label_view = one_for_each_vertex<std::int32_t>(input);
  Workspace<> workspace;
  graph::CommunityResult result;
  summary.run_trials(request.trials, [&] {
    Progress progress("iteration", 0, options.iterations);
    options.progress = [&](int done) {
      if (!request.graph.quiet && progress.is_due()) progress.show(done, "");
    };
    result = input.weighted ? graph::communities(exec, input.graph, input.weights, label_view,
                                                 options, workspace)
                            : graph::communities(exec, input.graph, label_view, options, workspace);
  });
  auto const labels = to_host(exec, label_view);
  summary.add("communities", result.communities);
  summary.add("modularity", result.modularity);
  summary.set_rate(static_cast<double>(input.arcs) / 2, "edges");

  verify(request, summary, [&] {
    WholeGraph const whole(request, input);
    whole.require("a community that begins at place", labels, [&](auto const& host) {
      return graph::reference::components_within(host, labels);
    });
    double const expected = graph::reference::modularity(whole.host, to_host(exec, input.weights),
                                                         labels, options.resolution);
    if (!(std::abs(result.modularity - expected) <= 1e-6 * (1 + options.resolution)))
      fail(request.input, "--verify failed: the modularity is ", result.modularity,
           ", but the reference gives ", expected);
  });
  write_by_vertex(request, summary, input, {input.names.ids_of(labels).column("community")});
}

}  // namespace korral::driver
