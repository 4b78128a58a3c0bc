// The commands on graphs, and their flags.
#pragma once

#include "common/commands.hpp"

namespace korral::driver {

inline constexpr char const* graph_help =
    "A Matrix Market, DIMACS or METIS file, an edge list, kron:SCALE, uniform:SCALE, grid:SIDE, "
    "road:SIDE, mesh:SIDE or path:N";

inline void add_graph_flags(CLI::App& command, GraphRequest& graph) {
  auto* const directed = command.add_flag_callback(
      "--directed", [&graph] { graph.directed = true; }, "Take each listed edge one way");
  command
      .add_flag_callback(
          "--undirected", [&graph] { graph.directed = false; }, "Take each listed edge both ways")
      ->excludes(directed);
  add_number(command, "--vertices", graph.vertices, whole(),
             "An edge list's vertices are 0 to N - 1");
  command.add_flag("--names", graph.names,
                   "Take an edge list's ids as text, even if most are numbers");
  command.add_flag("--keep-self-loops", graph.keep_self_loops,
                   "Keep edges from a vertex to itself");
  command.add_flag("--keep-repeats", graph.keep_repeats, "Keep repeated edges");
}

inline void add_weight_flags(CLI::App& command, GraphRequest& graph) {
  auto* const unweighted =
      command.add_flag("--unweighted", graph.unweighted, "Ignore the file's weights");
  command
      .add_flag("--random-weights", graph.random_weights,
                "Give each edge a weight from 1 to 255, by --seed")
      ->excludes(unweighted);
}

inline void add_sources(CLI::App& command, GraphRequest& graph) {
  add_text(command, "--source", "V[,V...]", "Where to start, by the input's own ids",
           [&graph](auto const& text) { graph.sources = text; })
      ->required();
}

inline void add_graph_jobs(CLI::App& app, Request& request) {
  GraphRequest& graph = request.graph;
  auto const add = [&](Job job, char const* name, char const* help) -> CLI::App& {
    CLI::App& command = add_job(app, request, job, name, help, graph_help);
    add_graph_flags(command, graph);
    return command;
  };
  CLI::App& bfs = add(Job::bfs, "bfs", "Each vertex's depth from the sources");
  add_sources(bfs, graph);
  add_number(bfs, "--max-depth", graph.max_depth, whole(), "Leave deeper vertices unreached");
  bfs.add_flag("--parents", graph.parents, "Also find each vertex's parent");
  add(Job::degree_sum, "degree-sum", "Each vertex's degree plus its neighbours' degrees");
  add(Job::components, "components", "The smallest vertex of each vertex's weak component")
      .add_flag("--strong", graph.strong,
                "Of its strong component, whose vertices all reach each other");
  CLI::App& sssp = add(Job::sssp, "sssp", "Each vertex's distance from the sources");
  add_sources(sssp, graph);
  add_weight_flags(sssp, graph);
  sssp.add_flag("--parents", graph.parents, "Also find each vertex's parent");
  CLI::App& pagerank = add(Job::pagerank, "pagerank", "Each vertex's PageRank");
  auto* const iterations =
      add_number(pagerank, "--iterations", graph.iterations, whole(), "Take exactly N iterations");
  add_number(pagerank, "--tolerance", graph.pagerank.tolerance,
             Number<double>{"a positive number", [](double x) { return x > 0; }},
             "Stop when the ranks change by less than this in all (default 1e-6)")
      ->excludes(iterations);
  add_number(pagerank, "--damping", graph.pagerank.damping, zero_to_one(),
             "The share of a rank that follows the arcs (default 0.85)");
  pagerank.add_flag("--weighted", graph.weighted,
                    "Send rank along the arcs in proportion to their weights");
  add_text(pagerank, "--personalize", "V[,V...]",
           "Teleport only to these vertices, by the input's own ids",
           [&graph](auto const& text) { graph.personalize = text; });
  add(Job::triangles, "triangles", "The number of triangles that each vertex is in");
  add(Job::clustering_coefficients, "lcc", "Each vertex's local clustering coefficient");
  add(Job::cores, "cores", "Each vertex's core number");
  CLI::App& betweenness =
      add(Job::betweenness, "betweenness", "How many shortest paths pass through each vertex");
  add_number(betweenness, "--samples", graph.samples, count_from_one(),
             "Estimate it from N sources, drawn by --seed");
  CLI::App& communities =
      add(Job::communities, "communities", "The smallest vertex of each vertex's Leiden community");
  add_number(communities, "--resolution", graph.communities.resolution, not_negative(),
             "A greater one gives more and smaller communities (default 1)");
  add_number(communities, "--iterations", graph.communities.iterations, count_from_one(),
             "How often the search is made, each time from the last result (default 2)");
  communities.add_flag("--weighted", graph.weighted, "Use the edges' weights");
  for (CLI::App* const command : {&betweenness, &communities})
    command->add_flag("--quiet", graph.quiet, "Show no progress");
}

}  // namespace korral::driver
