// Boisvert, Pozo and Remington, "The Matrix Market exchange formats: initial design", 1996.
#include <algorithm>

#include "file.hpp"
#include "graph_formats.hpp"
#include "numbers.hpp"
#include "table_layout.hpp"

namespace korral::io {
namespace {

struct Banner {
  std::size_t values_per_entry;
  bool general;
};

Banner read_banner(LineReader const& lines) {
  std::string const text = lower_case(lines.line());
  Fields words;
  LineReader::split(text, ' ', words);
  if (words.size() != 5 || words[1] != "matrix") {
    lines.fail("the banner must read '%%MatrixMarket matrix coordinate FIELD SYMMETRY'");
  }
  if (words[2] != "coordinate") {
    lines.fail("the format is ", excerpt(words[2]), ", but a graph needs 'coordinate'");
  }
  auto const require_among = [&](std::string_view word, char const* what, Fields const& known) {
    if (std::ranges::count(known, word) == 0)
      lines.fail("the ", what, " ", excerpt(word), " is unknown");
  };
  require_among(words[3], "field", {"pattern", "real", "double", "integer", "complex"});
  require_among(words[4], "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
  std::size_t const values = words[3] == "complex" ? 2 : 1;
  return {words[3] == "pattern" ? 0 : values, words[4] == "general"};
}

bool next_fields(LineReader& lines, Fields& fields) {
  while (lines.next()) {
    if (comment_text(lines.line())) continue;
    if (!LineReader::split(lines.line(), ' ', fields)) lines.fail("a quote is never closed");
    return true;
  }
  return false;
}

}  // namespace

bool find_matrix_market_banner(LineReader& lines) {
  while (lines.next()) {
    auto const comment = comment_text(lines.line());
    if (!comment) return false;
    if (lower_case(*comment).starts_with("matrixmarket")) return true;
  }
  return false;
}

GraphFile read_matrix_market(LineReader lines) {
  Banner const banner = read_banner(lines);
  Fields fields;
  if (!next_fields(lines, fields) || fields.size() != 3) {
    lines.fail("expected the numbers of rows, columns and entries, but found ",
               excerpt(lines.line()));
  }
  Index const vertices = read_whole(lines, fields[0], "the number of rows");
  Index const columns = read_whole(lines, fields[1], "the number of columns");
  Index const entries = read_whole(lines, fields[2], "the number of entries");
  if (vertices != columns) {
    lines.fail("the matrix is ", vertices, " x ", columns, ", but a graph's must be square");
  }
  if (vertices > most_vertices)
    lines.fail(vertices, " vertices are past the limit of ", most_vertices);

  GraphFile graph{VertexIds(1, vertices), {}, banner.general, {}};
  constexpr Index shortest_entry = 4;
  graph.edges.reserve(2 * std::min(entries, std::ssize(lines.rest()) / shortest_entry + 1));
  Index found = 0;
  for (; next_fields(lines, fields); ++found) {
    if (found == entries)
      lines.fail("the header promises ", entries, " entries, but there are more");
    if (fields.size() != 2 + banner.values_per_entry) {
      lines.fail(excerpt(lines.line()), " has ", fields.size(),
                 " fields, but the banner calls for ", 2 + banner.values_per_entry);
    }
    for (std::size_t f = 0; f < 2; ++f) {
      char const* const what = f == 0 ? "the row" : "the column";
      Index const id = read_whole(lines, fields[f], what);
      if (id < 1 || id > vertices) {
        lines.fail(what, " is ", id, ", outside [1, ", vertices, "]",
                   id == 0 ? "; Matrix Market counts from 1" : "");
      }
      graph.edges.push_back(static_cast<std::int32_t>(id - 1));
    }
    for (std::size_t f = 2; f < fields.size(); ++f)
      read_real<double>(lines, fields[f], "the value");
  }
  if (found < entries) {
    lines.fail("the file ends after ", found, " of the ", entries,
               " entries that its header promises");
  }
  return graph;
}

}  // namespace korral::io
