// A line for each vertex lists its neighbours, so each edge is there twice, and an empty line is a
// vertex. Karypis, "METIS manual", version 5.1, section 4.1.1.
#include <bit>
#include <tuple>

#include "graph/counted_edges.hpp"
#include "graph/graph_formats.hpp"
#include "text/line_syntax.hpp"
#include "text/numbers.hpp"
#include "text/top_line.hpp"

namespace korral::io::detail {
namespace {

struct MetisHeader {
  char separator = ' ';
  Index vertices = 0;
  Index edges = 0;
  std::size_t leading = 0;  ///< The vertex's own size and weights, which come first on its line.
  bool has_weights = false;
};

MetisHeader read_header(LineReader& lines, std::vector<std::string>& notes) {
  Fields fields;
  char const separator = find_header(
      lines, [](Fields const& line) { return parse_number<double>(line[0]).has_value(); }, fields,
      notes);
  if (separator == 0 || fields.size() < 2 || fields.size() > 4) {
    lines.fail("expected the header 'VERTICES EDGES [FORMAT [WEIGHTS]]', but found ",
               excerpt(lines.line()));
  }
  Index const format = fields.size() > 2 ? read_whole(lines, fields[2], "the format") : 0;
  if (format > 111 || format % 10 > 1 || format / 10 % 10 > 1) {
    lines.fail("the format is ", format, ", but must be up to three digits, each 0 or 1");
  }
  Index const count = fields.size() > 3 ? read_whole(lines, fields[3], "the number of weights") : 0;
  bool const has_vertex_weights = format / 10 % 10 == 1;
  if (count > 0 && !has_vertex_weights) {
    lines.fail("the header gives each vertex ", count, " weights, but its format gives it none");
  }
  MetisHeader const header{separator, read_vertex_count(lines, fields[0]),
                           read_whole(lines, fields[1], "the number of edges"),
                           static_cast<std::size_t>(format / 100) +
                               (has_vertex_weights ? std::max<std::size_t>(count, 1) : 0),
                           format % 10 == 1};
  if (header.leading > 0) notes.emplace_back("ignored the vertices' own sizes and weights");
  return header;
}

void parse_rows(MetisHeader const& header, Weights use, LineReader lines, EdgePart& part) {
  std::size_t const step = header.has_weights ? 2 : 1;
  Fields fields;
  auto const number = [&](std::size_t f, char const* what) {
    return read_decimal(lines, fields[f], what, header.separator, part.progress.decimal_mark);
  };
  while (lines.next_any()) {
    if (comment_text(lines.line())) continue;
    split_fields(lines, header.separator, fields);
    // Where each vertex has numbers of its own, an empty line can't be one.
    if (fields.empty() && (header.leading > 0 || part.progress.rows == header.vertices)) continue;
    if (part.progress.rows == header.vertices) {
      lines.fail("the header promises ", header.vertices,
                 " vertices, but there are more lines; an empty line counts as a vertex");
    }
    if (fields.size() < header.leading || (fields.size() - header.leading) % step != 0) {
      lines.fail(excerpt(lines.line()), " has ", fields.size(),
                 " fields, but the header calls for ", header.leading, " and then ", step,
                 " for each neighbour");
    }
    for (std::size_t f = 0; f < header.leading; ++f) number(f, "the vertex's weight");
    for (std::size_t f = header.leading; f < fields.size(); f += step) {
      part.ends.push_back(part.progress.rows);
      part.ends.push_back(read_vertex(lines, fields[f], "the neighbour", header.vertices));
      if (header.has_weights) add_weight(lines, number(f + 1, "the weight"), use, part);
    }
    ++part.progress.rows;
  }
}

using Arc = std::tuple<std::int32_t, std::int32_t, double>;

Arc arc_of(EdgeRows const& rows, std::size_t k) {
  return {rows.low[2 * k], rows.low[2 * k + 1], rows.weights.empty() ? 0 : rows.weights[k] + 0};
}

Arc reversed(Arc const& arc) { return {std::get<1>(arc), std::get<0>(arc), std::get<2>(arc)}; }

std::uint64_t fingerprint(Arc const& arc) {
  std::uint64_t hash = static_cast<std::uint64_t>(std::get<0>(arc)) << 32 | std::get<1>(arc);
  for (int round = 0; round < 3; ++round) {
    hash =
        (hash ^ hash >> 31) * 0x9e3779b97f4a7c15 + std::bit_cast<std::uint64_t>(std::get<2>(arc));
  }
  return hash ^ hash >> 29;
}

/// Sums of fingerprints tell whether every arc has its reverse; only if not are the arcs sorted.
void require_symmetry(EdgeRows const& rows, Index header_line, std::string const& name,
                      Share const& share) {
  std::size_t const arcs = rows.low.size() / 2;
  std::uint64_t balance = 0;
  for (std::size_t k = 0; k < arcs; ++k) {
    balance += fingerprint(arc_of(rows, k)) - fingerprint(reversed(arc_of(rows, k)));
  }
  std::uint64_t total = 0;
  for (Index const part : share.gather(static_cast<Index>(balance)))
    total += static_cast<std::uint64_t>(part);
  if (total == 0) return;
  if (share.parts > 1) {
    LineReader(name, {}, header_line)
        .fail("under this header, an edge is listed from only one end; a single rank says which");
  }
  std::vector<Arc> sorted(arcs);
  for (std::size_t k = 0; k < arcs; ++k) sorted[k] = arc_of(rows, k);
  std::ranges::sort(sorted);
  for (Arc const& arc : sorted) {
    if (std::ranges::equal_range(sorted, arc).size() <=
        std::ranges::equal_range(sorted, reversed(arc)).size()) {
      continue;
    }
    Index const v = std::get<0>(arc) + 1;
    Index const u = std::get<1>(arc) + 1;
    LineReader(name, {}, header_line)
        .fail("under this header, vertex ", v, " lists ", u, ", but ", u, " doesn't list ", v,
              rows.weights.empty() ? "" : " with that weight",
              "; an empty line counts as a vertex");
  }
}

void keep_each_edge_once(EdgeRows& rows) {
  std::size_t kept = 0;
  for (std::size_t k = 0; 2 * k < rows.low.size(); ++k) {
    auto const [from, to, weight] = arc_of(rows, k);
    if (from > to) continue;
    rows.low[2 * kept] = from;
    rows.low[2 * kept + 1] = to;
    if (!rows.weights.empty()) rows.weights[kept] = weight;
    ++kept;
  }
  rows.low.resize(2 * kept);
  rows.low.shrink_to_fit();
  rows.weights.resize(std::min(kept, rows.weights.size()));
  rows.weights.shrink_to_fit();
}

}  // namespace

bool has_metis_header(LineReader const& lines) {
  auto const sample = sample_lines(lines);
  if (sample.empty() || sample[0].numbers() != sample[0].fields.size()) return false;
  Fields const& first = sample[0].fields;
  return (first.size() == 3 || first.size() == 4) &&
         (first[2] == "001" || first[2] == "010" || first[2] == "011");
}

GraphFile read_metis(TextBlocks& blocks, ReadGraphOptions const& options, Share const& share) {
  LineReader lines = blocks.opening();
  std::vector<std::string> notes;
  MetisHeader const header = read_header(lines, notes);
  auto const parse = [&](LineReader const& part_lines, EdgePart& part) {
    parse_rows(header, options.weights, part_lines, part);
  };
  auto const is_row = [&](std::string_view line) {
    return header.leading > 0 ? holds_fields(line, header.separator) : !comment_text(line);
  };
  EdgeRows rows = read_edge_rows(blocks, lines, {parse, header.vertices, true, is_row}, share);
  if (rows.rows < header.vertices) {
    rows.end.fail("the file ends after ", rows.rows, " of the ", header.vertices,
                  " vertices that its header promises; one without neighbours needs an empty line");
  }
  require_symmetry(rows, lines.number(), blocks.file().name(), share);
  // A loop may be listed once or twice.
  Index loops = 0;
  for (std::size_t k = 0; k < rows.low.size(); k += 2)
    loops += rows.low[k] == rows.low[k + 1] ? 1 : 0;
  loops = share.sum(loops);
  Index const pairs = (share.sum(std::ssize(rows.low) / 2) - loops) / 2;
  if (header.edges != pairs + loops && header.edges != pairs + loops / 2) {
    LineReader(blocks.file().name(), {}, lines.number())
        .fail("the header promises ", header.edges, " edges, but there are ", pairs + loops);
  }
  if (!options.directed.value_or(false)) keep_each_edge_once(rows);
  GraphFile graph{VertexIds(1, header.vertices), std::move(rows.low), std::move(rows.weights),
                  false, std::move(notes)};
  graph.has_weights = header.has_weights;
  return graph;
}

}  // namespace korral::io::detail
