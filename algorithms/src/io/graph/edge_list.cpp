#include "graph/edge_list_claims.hpp"
#include "graph/edge_list_rows.hpp"
#include "graph/graph_formats.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

TableRules edge_rules(ReadGraphOptions const& options) {
  return {.wanted = {{{"source", "src", "from", "u", "start", "fromnode", "fromnodeid", "sourceid",
                       "node1", "id1"}},
                     {{"target", "dst", "to", "v", "end", "tonode", "tonodeid", "targetid", "node2",
                       "id2", "dest", "destination"}},
                     {{"weight", "weights", "w", "value", "cost", "length", "distance", "dist"},
                      false,
                      true},
                     {{"type"}, false}},
          .columns = options.columns,
          .words = options.names ? Words::always : Words::if_most_are};
}

/// LDBC lists the vertices of NAME.e in NAME.v.
std::optional<std::filesystem::path> vertex_file_beside(std::filesystem::path name) {
  if (format_extension(name) != ".e") return {};
  if (lower_extension(name) == ".gz") name.replace_extension();
  for (char const* const extension : {".v", ".V", ".v.gz"}) {
    if (auto candidate = std::filesystem::path(name).replace_extension(extension);
        exists(candidate)) {
      return candidate;
    }
  }
  return {};
}

GivenVertices read_vertex_file(std::filesystem::path const& path, bool has_names) {
  TextBlocks blocks(path, "lists of vertices as text");
  TextTable const header(blocks.opening(), {.wanted = {{{"vertex", "id", "node"}}},
                                            .words = has_names ? Words::always : Words::never});
  NameTable names;
  auto const parse = [&](LineReader const& lines, EdgePart& part) {
    TextTable table = header;
    for (table.lines() = lines; table.next();) {
      if (has_names) names.add(name_in(table, 0, part), part);
      if (!has_names) part.ends.push_back(table.whole(0));
    }
    names.number(part);
  };
  EdgeRows rows = read_edge_rows(blocks, header.lines(),
                                 {.parse = parse, .finish_block = [&](std::span<EdgePart> parts) {
                                    names.finish_block(parts, path);
                                  }});
  if (!has_names) return {distinct_ids(rows), {}, path.string()};
  VertexNames listed = names.finish(rows);
  return {{0, listed.size()}, std::move(listed), path.string()};
}

std::optional<GivenVertices> given_vertices(std::string const& name,
                                            ReadGraphOptions const& options, bool has_names) {
  if (options.num_vertices) {
    Index const count = *options.num_vertices;
    if (count < 0 || count > most_vertices) {
      fail(name, "the number of vertices is ", count, ", outside [0, ", most_vertices, "]");
    }
    if (has_names) fail(name, "its vertices have names, so their number can't be given");
    return GivenVertices{{0, count}, {}, {}};
  }
  auto const file = vertex_file_beside(name);
  if (!file) return {};
  return read_vertex_file(*file, has_names);
}

/// What the first rows show.
struct FirstRows {
  std::string type;               ///< "directed" or "undirected", if the first edge says so.
  std::string_view weight_key;    ///< Among NetworkX's attributes.
  std::string padded_id;          ///< One with a zero in front.
  std::array<Index, 2> counts{};  ///< The first row's ids, if no header is above it.

  FirstRows(TextTable table, WantedColumn const& weight) {
    constexpr int enough = 100;
    auto best_key = weight.names.end();
    for (int row = 0; row < enough && table.next(); ++row) {
      if (row == 0 && table.has(type_column)) type = lower_case(table.text(type_column));
      best_key = std::find_if(weight.names.begin(), best_key, [&](std::string_view key) {
        return attribute_value(table.attributes(), key).has_value();
      });
      for (EdgeColumn const end : {source_column, target_column}) {
        std::string_view const id = table.text(end);
        if (row == 0 && table.layout().names.empty())
          counts.at(end) = parse_number<Index>(id).value_or(0);
        if (!table.layout().has_words && id.size() > 1 && id[0] == '0' && parse_number<Index>(id))
          padded_id = id;
      }
    }
    if (type != "directed" && type != "undirected") type.clear();
    if (best_key != weight.names.end()) weight_key = *best_key;
  }

  /// Some files open with their numbers of vertices and edges, which look like one more edge.
  bool may_be_counts(EdgeRows const& rows, Share const& share) const {
    if (rows.rows < 4 || counts[1] != rows.rows - 1) return false;
    Index largest = 0;
    for (std::size_t k = share.part == 0 ? 2 : 0; k < rows.low.size(); ++k)
      largest = std::max(largest, rows.id(k));
    return std::ranges::max(share.gather(largest)) <= counts[0];
  }
};

/// An edge without a weight among its attributes has 1, as in NetworkX.
void fill_missing_weights(GraphFile& graph, Index edges, std::string_view key, Share const& share) {
  auto const is_missing = [](double weight) { return std::isnan(weight); };
  Index const missing = share.sum(std::ranges::count_if(graph.weights, is_missing));
  std::ranges::replace_if(graph.weights, is_missing, 1);
  graph.has_weights = missing < edges;
  if (!graph.has_weights) {
    graph.weights.clear();
    graph.notes.emplace_back("no edge has a weight among its attributes");
  } else {
    graph.notes.push_back(
        concat("took the attribute ", excerpt(key), " as the weight",
               missing == 0 ? "" : concat(", and 1 for ", missing, " edges without it")));
  }
}

}  // namespace

GraphFile read_edge_list(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share) {
  std::string const& name = blocks.file().name();
  TableRules const rules = edge_rules(options);
  TextTable const header(blocks.opening(), rules);
  TableLayout const& layout = header.layout();
  if (options.weights == Weights::lengths && !header.has(weight_column) &&
      !layout.other_numbers.empty()) {
    header.lines().fail("the column ", excerpt(layout.other_numbers),
                        " may hold the weights; name it weight, or read the graph as unweighted");
  }
  GraphFile graph;
  graph.notes = header.notes();
  EdgeListClaims claims = read_claims(blocks.opening());
  FirstRows const first(header, rules.wanted[weight_column]);
  if (!first.type.empty()) {
    claims.directed = first.type == "directed";
    claims.reason = "the column 'type'";
  } else if (header.has(type_column)) {
    graph.notes.emplace_back("ignored the column 'type'");
  }
  auto given = given_vertices(name, options, layout.has_words);
  if (claims.is_bipartite && (given || layout.has_words))
    fail(name, "a bipartite graph numbers each side itself, so it takes no other ids or names");

  NameTable names;
  std::string_view const key = first.weight_key.empty() ? "weight" : first.weight_key;
  RowFormat format{
      EdgeListRows{header, given, names, options.weights, key, options.directed ? "" : first.type}};
  if (layout.has_words) format.finish_block = [&](auto parts) { names.finish_block(parts, name); };
  EdgeRows rows = read_edge_rows(blocks, header.lines(), format, share);
  if (rows.rows < claims.least_edges) {
    rows.end.fail("the file ends after ", rows.rows, " of the ", claims.least_edges,
                  " edges that its opening comment promises");
  }

  if (claims.is_bipartite) graph.notes.push_back(separate_sides(rows, claims.first_side, share));
  if (given) {
    graph.ids = std::move(given->ids);
    graph.names = std::move(given->names);
  } else if (layout.has_words) {
    graph.names = names.finish(rows);
    graph.ids = {0, graph.names.size()};
    graph.notes.emplace_back("took the ids as names, and sorted them by their bytes");
  } else {
    if (first.may_be_counts(rows, share)) {
      graph.notes.emplace_back(
          "took the first row as an edge; if it counts the vertices and edges, start it with #");
    }
    graph.ids = distinct_ids(rows);
    number_vertices(graph.ids, rows);
  }
  graph.ids_are_partial = !given && share.parts > 1;
  graph.edges = std::move(rows.low);
  graph.weights = std::move(rows.weights);
  graph.has_weights = header.has(weight_column) || !first.weight_key.empty();
  if (layout.has_attributes && !header.has(weight_column) && options.weights != Weights::skip)
    fill_missing_weights(graph, rows.rows, key, share);
  if (!first.padded_id.empty()) {
    graph.notes.push_back(concat("took ids such as ", excerpt(first.padded_id),
                                 " as numbers; --names keeps their zeros"));
  }
  graph.directed = claims.directed.value_or(false);
  if (claims.directed && !claims.is_bipartite && !options.directed) {
    graph.notes.push_back(concat("took the graph as ", graph.directed ? "" : "un", "directed, as ",
                                 claims.reason, " says; --", graph.directed ? "un" : "",
                                 "directed overrules that"));
  }
  return graph;
}

}  // namespace korral::io::detail
