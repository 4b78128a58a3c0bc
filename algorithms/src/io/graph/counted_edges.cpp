#include "graph/counted_edges.hpp"

#include "text/line_syntax.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

bool is_tagged_comment(std::string_view line) {
  line = trim(line);
  if (line.starts_with('"')) line.remove_prefix(1);
  return line.starts_with('c') || line.starts_with('C');
}

void parse_row(CountedEdges const& form, LineReader const& lines, Fields const& fields,
               EdgePart& part) {
  std::size_t const first = form.tag.empty() ? 0 : 1;
  if (first == 1 && lower_case(fields[0]) != form.tag) {
    lines.fail(excerpt(lines.line()), " begins with neither ", form.tag, " nor c");
  }
  if (part.progress.rows++ == form.edges) {
    lines.fail("the header promises ", form.edges, " ", form.noun, ", but there are more");
  }
  if (fields.size() != first + 2 + form.values) {
    lines.fail(excerpt(lines.line()), " has ", fields.size(), " fields, but the header calls for ",
               first + 2 + form.values);
  }
  for (std::size_t k = 0; k < 2; ++k) {
    part.ends.push_back(read_vertex(lines, fields[first + k], form.end_names[k], form.vertices));
  }
  for (std::size_t f = first + 2; f < fields.size(); ++f) {
    double const value =
        read_decimal(lines, fields[f], "the value", form.separator, part.progress.decimal_mark);
    if (form.whole_values && value != std::trunc(value)) {
      lines.fail("the value is ", excerpt(fields[f]), ", but the header calls for integers");
    }
    add_weight(lines, value, form.use, part);
  }
}

void parse_rows(CountedEdges const& form, LineReader lines, EdgePart& part) {
  std::string const opening = form.tag.empty() ? "" : form.tag + form.separator;
  PlainRow plain{form.separator, opening, form.values};
  auto const vertices = static_cast<std::uint64_t>(form.vertices);
  Fields fields;
  for (;;) {
    if (part.progress.rows < form.edges && plain.scan(lines.rest()) &&
        plain.ends[0] - 1 < vertices && plain.ends[1] - 1 < vertices &&
        (!form.whole_values || plain.first_number == std::trunc(plain.first_number))) {
      lines.pass_line(plain.bytes);
      ++part.progress.rows;
      for (std::uint64_t const id : plain.ends) part.ends.push_back(static_cast<Index>(id) - 1);
      if (form.values > 0) add_weight(lines, plain.first_number, form.use, part);
      continue;
    }
    if (!lines.next()) return;
    if (comment_text(lines.line()) || (!form.tag.empty() && is_tagged_comment(lines.line())))
      continue;
    split_fields(lines, form.separator, fields);
    if (!fields.empty()) parse_row(form, lines, fields, part);
  }
}

}  // namespace

void split_fields(LineReader const& lines, char separator, Fields& fields) {
  if (!LineReader::split(lines.line(), separator, fields)) lines.fail("a quote is never closed");
  fields.resize(filled_width(fields));
}

char find_header(LineReader& lines, std::function<bool(Fields const&)> const& is_header,
                 Fields& fields, std::vector<std::string>& notes) {
  while (lines.next()) {
    if (comment_text(lines.line()) || is_tagged_comment(lines.line())) continue;
    char const guess = guess_separator(lines.line());
    char const separator = guess == '\t' ? ' ' : guess;
    if (!LineReader::split(lines.line(), separator, fields)) fields = {lines.line()};
    fields.resize(filled_width(fields));
    if (fields.empty()) continue;
    if (is_header(fields)) return separator;
    if (parse_number<double>(fields[0]) || (fields[0].size() == 1 && fields.size() > 2)) break;
    notes.push_back(
        concat("skipped line ", lines.number(), " as a title: ", excerpt(lines.line())));
  }
  return 0;
}

Index read_vertex_count(LineReader const& lines, std::string_view text) {
  Index const vertices = read_whole(lines, text, "the number of vertices");
  if (vertices > most_vertices)
    lines.fail(vertices, " vertices are past the limit of ", most_vertices);
  return vertices;
}

Index read_vertex(LineReader const& lines, std::string_view text, char const* what,
                  Index vertices) {
  Index const id = read_whole(lines, text, what);
  if (id < 1 || id > vertices) {
    lines.fail(what, " is ", id, ", outside [1, ", vertices, "]",
               id == 0 ? "; this format counts from 1" : "");
  }
  return id - 1;
}

GraphFile CountedEdges::read(TextBlocks& blocks, LineReader const& header,
                             Share const& share) const {
  RowFormat const format{
      .parse = [&](LineReader const& lines, EdgePart& part) { parse_rows(*this, lines, part); },
      .most_rows = edges,
      .is_row =
          [&](std::string_view line) {
            return holds_fields(line, separator) && (tag.empty() || !is_tagged_comment(line));
          }};
  EdgeRows rows = read_edge_rows(blocks, header, format, share);
  if (rows.rows < edges) {
    rows.end.fail("the file ends after ", rows.rows, " of the ", edges, " ", noun,
                  " that its header promises");
  }
  GraphFile graph{VertexIds(1, vertices), std::move(rows.low), std::move(rows.weights), false, {}};
  graph.has_weights = values > 0;
  return graph;
}

}  // namespace korral::io::detail
