#include "graph/graph_formats.hpp"
#include "text/numbers.hpp"
#include "text/text_table.hpp"

namespace korral::io::detail {
namespace {

constexpr std::size_t weight_column = 2;

TextTable edge_table(LineReader const& lines) {
  return {
      lines,
      {{{"source", "src", "from", "u", "start", "fromnode", "fromnodeid", "sourceid", "node1",
         "id1"}},
       {{"target", "dst", "to", "v", "end", "tonode", "tonodeid", "targetid", "node2", "id2",
         "dest", "destination"}},
       {{"weight", "weights", "w", "value", "cost", "length", "distance", "dist"}, false, true}}};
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

VertexIds read_vertex_file(std::filesystem::path const& path) {
  TextBlocks blocks(path);
  TextTable const header(blocks.opening(), {{{"vertex", "id", "node"}}});
  auto const parse = [&](LineReader const& lines, EdgePart& part) {
    TextTable table = header;
    for (table.lines() = lines; table.next();) part.ends.push_back(table.whole(0));
  };
  return distinct_ids(read_edge_rows(blocks, header.lines(), {parse}));
}

/// The vertices, where they are known before the edges are read.
struct GivenVertices {
  VertexIds ids;
  std::string file;  ///< Empty if they are 0 to N - 1.
};

std::optional<GivenVertices> given_vertices(std::string const& name,
                                            ReadGraphOptions const& options) {
  if (options.num_vertices) {
    Index const count = *options.num_vertices;
    if (count < 0 || count > most_vertices) {
      fail(name, "the number of vertices is ", count, ", outside [0, ", most_vertices, "]");
    }
    return GivenVertices{{0, count}, {}};
  }
  auto const file = vertex_file_beside(name);
  if (!file) return {};
  return GivenVertices{read_vertex_file(*file), file->string()};
}

/// SNAP's files open with a comment such as "# Nodes: 5 Edges: 7". Some list each edge both ways,
/// so the number is only a least one.
Index promised_edges(LineReader lines) {
  while (lines.next()) {
    auto const comment = comment_text(lines.line());
    if (!comment) break;
    std::string const text = lower_case(*comment);
    Fields words;
    LineReader::split(text, ' ', words);
    if (words.size() == 4 && words[0] == "nodes:" && words[2] == "edges:") {
      return parse_number<Index>(words[3]).value_or(0);
    }
  }
  return 0;
}

class EdgeListParser {
 public:
  EdgeListParser(TextTable const& header, std::optional<GivenVertices> const& given, Weights use)
      : header_(header), given_(given), use_(header.has(weight_column) ? use : Weights::skip) {}

  void operator()(LineReader const& start, EdgePart& part) const {
    TextTable table = header_;
    LineReader& lines = table.lines() = start;
    table.decimal_mark() = part.progress.decimal_mark;
    TableLayout const& layout = table.layout();
    bool const in_order = layout.positions[0] == 0 && layout.positions[1] == 1 &&
                          layout.positions[weight_column] <= 2 && layout.width >= 2;
    PlainRow plain{layout.separator, {}, layout.width - 2};
    for (;; ++part.progress.rows) {
      std::int64_t from = 0;
      std::int64_t to = 0;
      double weight = 0;
      if (in_order && plain.scan(lines.rest())) {
        lines.pass_line(plain.bytes);
        from = static_cast<std::int64_t>(plain.ends[0]);
        to = static_cast<std::int64_t>(plain.ends[1]);
        weight = plain.first_number;
      } else if (table.next()) {
        from = table.whole(0);
        to = table.whole(1);
        if (table.has(weight_column)) weight = table.real(weight_column);
      } else {
        break;
      }
      for (std::int64_t const id : {from, to}) {
        auto const vertex = given_ ? given_->ids.vertex_of(id) : id;
        if (!vertex)
          lines.fail("the edge (", from, ", ", to, ") names vertex ", id, missing(start));
        part.ends.push_back(vertex.value_or(0));
      }
      if (use_ != Weights::skip) add_weight(lines, weight, use_, part);
    }
    part.progress.decimal_mark = table.decimal_mark();
  }

 private:
  std::string missing(LineReader const& start) const {
    GivenVertices const given = given_.value_or(GivenVertices{});
    if (!given.file.empty()) return ", which " + given.file + " doesn't list";
    TextTable table = header_;
    bool one_based = true;
    for (table.lines() = start; one_based && table.next();) {
      auto const [low, high] = std::minmax({table.whole(0), table.whole(1)});
      one_based = low > 0 && high <= given.ids.size();
    }
    return concat(", outside [0, ", given.ids.size(), ")",
                  one_based ? "; the ids look 1-based" : "");
  }

  TextTable const& header_;
  std::optional<GivenVertices> const& given_;
  Weights use_;
};

}  // namespace

GraphFile read_edge_list(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share) {
  TextTable const header = edge_table(blocks.opening());
  std::string const& other = header.layout().other_numbers;
  if (options.weights == Weights::lengths && !header.has(weight_column) && !other.empty()) {
    header.lines().fail("the column ", excerpt(other),
                        " may hold the weights; name it weight, or read the graph as unweighted");
  }
  Index const promised = promised_edges(blocks.opening());
  auto given = given_vertices(blocks.file().name(), options);
  EdgeRows rows = read_edge_rows(blocks, header.lines(),
                                 {EdgeListParser(header, given, options.weights)}, share);
  if (rows.rows < promised) {
    rows.end.fail("the file ends after ", rows.rows, " of the ", promised,
                  " edges that its opening comment promises");
  }
  VertexIds ids = given ? std::move(given->ids) : distinct_ids(rows);
  if (!given) number_vertices(ids, rows);
  return {std::move(ids), std::move(rows.low), std::move(rows.weights),
          false,          header.notes(),      !given && share.parts > 1};
}

}  // namespace korral::io::detail
