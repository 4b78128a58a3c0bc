// The graph files of the 9th DIMACS Implementation Challenge ("p sp", with directed, weighted
// arcs), and of the earlier ones ("p edge", with plain edges).
#include "graph/counted_edges.hpp"
#include "graph/graph_formats.hpp"
#include "text/line_syntax.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

bool is_problem(Fields const& line) { return lower_case(line[0]) == "p"; }

}  // namespace

bool has_dimacs_problem(LineReader lines) {
  Fields fields;
  auto const is_any = [](Fields const& /*line*/) { return true; };
  std::vector<std::string> no_titles;
  return find_header(lines, is_any, fields, no_titles) != 0 && fields.size() == 4 &&
         is_problem(fields) && !is_number(fields[1]) && is_number(fields[2]) &&
         is_number(fields[3]);
}

GraphFile read_dimacs(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share) {
  LineReader lines = blocks.opening();
  Fields fields;
  std::vector<std::string> notes;
  char const separator = find_header(lines, is_problem, fields, notes);
  if (separator == 0 || fields.size() != 4) {
    lines.fail("expected the problem line 'p sp VERTICES ARCS', but found ", excerpt(lines.line()));
  }
  std::string const problem = lower_case(fields[1]);
  bool const has_arcs = problem == "sp";
  if (!has_arcs && problem != "edge" && problem != "col") {
    lines.fail("the problem is ", excerpt(fields[1]), ", but only 'sp' and 'edge' can be read");
  }
  GraphFile graph = CountedEdges{.separator = separator,
                                 .tag = has_arcs ? "a" : "e",
                                 .vertices = read_vertex_count(lines, fields[2]),
                                 .edges = read_whole(lines, fields[3], "the number of arcs"),
                                 .values = has_arcs ? 1U : 0U,
                                 .use = options.weights,
                                 .noun = has_arcs ? "arcs" : "edges"}
                        .read(blocks, lines, share);
  graph.directed = has_arcs;
  graph.notes = std::move(notes);
  return graph;
}

}  // namespace korral::io::detail
