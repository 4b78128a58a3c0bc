// Boisvert, Pozo and Remington, "The Matrix Market exchange formats: initial design", 1996.
#include "graph/counted_edges.hpp"
#include "graph/graph_formats.hpp"
#include "text/line_syntax.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

struct Banner {
  std::string field;
  std::string symmetry;
};

/// The line in lower case, with blanks for what a spreadsheet puts between and round its cells.
std::string plain_words(std::string_view line) {
  std::string text = lower_case(line);
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
  return text;
}

/// Moves to the banner, if there is one above the first line that begins with a number.
bool find_banner(LineReader& lines) {
  constexpr int most_titles = 100;  // A list of named edges has no such line.
  for (int titles = 0; titles < most_titles && lines.next();
       titles += comment_text(lines.line()) ? 0 : 1) {
    std::string const text = plain_words(lines.line());
    if (trim(comment_text(text).value_or("")).starts_with("matrixmarket")) return true;
    if (trim(text).find_first_of("0123456789") == 0) break;
  }
  return false;
}

Banner read_banner(LineReader const& lines) {
  std::string const text = plain_words(lines.line());
  Fields words;
  LineReader::split(comment_text(text).value_or(""), ' ', words);
  if (words.size() != 5 || words[1] != "matrix") {
    lines.fail("the banner must read '%%MatrixMarket matrix coordinate FIELD SYMMETRY'");
  }
  if (words[2] != "coordinate") {
    lines.fail("the format is ", excerpt(words[2]), ", but a graph needs 'coordinate'");
  }
  auto const require_among = [&](std::string_view word, char const* what, Fields const& known) {
    if (std::ranges::count(known, word) == 0)
      lines.fail("the ", what, " ", excerpt(word), " is unknown");
    return std::string(word);
  };
  return {
      require_among(words[3], "field", {"pattern", "real", "double", "integer", "complex"}),
      require_among(words[4], "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"})};
}

}  // namespace

bool has_matrix_market_banner(LineReader lines) { return find_banner(lines); }

GraphFile read_matrix_market(TextBlocks& blocks, ReadGraphOptions const& options,
                             Share const& share) {
  LineReader lines = blocks.opening();
  if (!find_banner(lines)) blocks.opening().fail("the %%MatrixMarket banner is missing");
  Banner const banner = read_banner(lines);
  bool const is_complex = banner.field == "complex";
  bool const has_values = banner.field != "pattern";
  bool const has_opposites =
      banner.symmetry == "skew-symmetric" && !options.directed.value_or(false);
  if (options.weights != Weights::skip && has_values && (is_complex || has_opposites)) {
    lines.fail(is_complex ? "complex values can't be weights"
                          : "a skew-symmetric matrix gives an edge a weight and its negative",
               "; read the graph as unweighted");
  }

  Fields fields;
  std::vector<std::string> notes;
  char const separator = find_header(
      lines, [](Fields const& line) { return parse_number<double>(line[0]).has_value(); }, fields,
      notes);
  if (separator == 0 || fields.size() != 3) {
    lines.fail("expected the numbers of rows, columns and entries, but found ",
               excerpt(lines.line()));
  }
  Index const vertices = read_vertex_count(lines, fields[0]);
  Index const columns = read_whole(lines, fields[1], "the number of columns");
  if (vertices != columns) {
    lines.fail("the matrix is ", vertices, " x ", columns, ", but a graph's must be square");
  }
  GraphFile graph = CountedEdges{.separator = separator,
                                 .tag = {},
                                 .vertices = vertices,
                                 .edges = read_whole(lines, fields[2], "the number of entries"),
                                 .values = std::size_t{has_values} + std::size_t{is_complex},
                                 .whole_values = banner.field == "integer",
                                 .use = options.weights,
                                 .noun = "entries",
                                 .end_names = {"the row", "the column"}}
                        .read(blocks, lines, share);
  graph.directed = banner.symmetry == "general";
  graph.notes = std::move(notes);
  return graph;
}

}  // namespace korral::io::detail
