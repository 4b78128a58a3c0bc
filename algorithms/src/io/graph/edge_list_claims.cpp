#include "graph/edge_list_claims.hpp"

#include "text/line_syntax.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

/// "Directed graph", "an undirected network" or "directed: false", but not "directed by".
std::optional<bool> stated_direction(Fields const& words) {
  auto const is_any = [&](std::size_t w, Fields const& choices) {
    return w < words.size() && std::ranges::count(choices, words[w]) != 0;
  };
  if (is_any(0, {"asym", "sym", "bip"}) && words.size() <= 2) return words[0] == "asym";
  for (std::size_t w = 0; w < words.size(); ++w) {
    if (!is_any(w, {"directed", "undirected"}) || is_any(w + 1, {"by", "or"})) continue;
    bool const stands_alone = w == 0 || (w + 1 == words.size() && w <= 3);
    if (!stands_alone && !is_any(w + 1, {"graph", "network", "edges"})) continue;
    bool const is_denied = is_any(w + 1, {"false", "no", "0"}) || is_any(w - 1, {"not", "non"}) ||
                           is_any(w - 2, {"not"});
    return (words[w] == "directed") != is_denied;
  }
  return {};
}

}  // namespace

EdgeListClaims read_claims(LineReader lines) {
  EdgeListClaims claims;
  constexpr int most_titles = 8;
  Fields words;
  for (int others = 0; others < most_titles && lines.next();) {
    auto const comment = comment_text(lines.line());
    if (!comment) {
      ++others;
      continue;
    }
    std::string text = lower_case(*comment);
    std::ranges::replace_if(
        text, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, ' ');
    LineReader::split(text, ' ', words);
    if (words.size() == 4 && words[0] == "nodes" && words[2] == "edges")
      claims.least_edges = parse_number<Index>(words[3]).value_or(0);
    // KONECT's second line counts the edges and each side's vertices.
    if (claims.is_bipartite && claims.first_side == 0 && words.size() == 3 && is_number(words[0]))
      claims.first_side = parse_number<Index>(words[1]).value_or(0);
    if (claims.directed) continue;
    claims.directed = stated_direction(words);
    claims.reason = concat("line ", lines.number(), ", ", excerpt(lines.line()), ',');
    claims.is_bipartite = claims.directed && words[0] == "bip";
  }
  return claims;
}

std::string separate_sides(EdgeRows& rows, Index first_side, Share const& share) {
  std::array<Index, 2> largest{first_side, 0};
  bool has_zero = false;
  for (std::size_t k = 0; k < rows.low.size(); ++k) {
    largest[k % 2] = std::max(largest[k % 2], rows.id(k));
    has_zero = has_zero || (k % 2 == 1 && rows.id(k) == 0);
  }
  for (Index& id : largest) id = std::ranges::max(share.gather(id));
  if (largest[0] >= std::numeric_limits<Index>::max() - largest[1])
    rows.end.fail("the two sides' ids, up to ", largest[0], " and ", largest[1], ", pass 2^63 - 1");
  Index const shift = largest[0] + (share.any(has_zero) ? 1 : 0);
  if ((shift + largest[1]) >> 32 != 0) rows.high.resize(rows.low.size());
  for (std::size_t k = 1; k < rows.low.size(); k += 2) {
    Index const id = rows.id(k) + shift;
    rows.low[k] = static_cast<std::int32_t>(id);
    if (!rows.high.empty()) rows.high[k] = static_cast<std::int32_t>(id >> 32);
  }
  return concat("the graph is bipartite, so vertex v of the second side became ", shift, " + v");
}

}  // namespace korral::io::detail
