// Parses the edges of a graph file on several threads, and gathers them in order.
#pragma once

#include <charconv>
#include <cmath>
#include <deque>
#include <functional>
#include <limits>
#include <span>

#include <korral/io/graphs.hpp>

#include "common/stretches.hpp"
#include "text/text_blocks.hpp"

namespace korral::io::detail {

inline constexpr Index most_vertices = std::numeric_limits<std::int32_t>::max();

/// What parsing a part needs to know of the text before it.
struct Progress {
  Index rows = 0;
  char decimal_mark = 0;
};

struct HashedName {
  char const* text;
  std::uint32_t length;
  std::uint32_t hash;
};

struct alignas(128) EdgePart {
  Progress progress;
  /// Where the ids are text, each end's. The first `ends.size()` have their numbers.
  std::vector<HashedName> names;
  std::deque<std::string> unescaped;  ///< The names that aren't in the text as they are.
  /// Where in a `NameTable` this part may put new names. It lasts from block to block.
  std::size_t room_begin = 0;
  std::size_t room_end = 0;
  std::vector<std::int64_t> ends;
  std::vector<double> weights;
};

struct RowFormat {
  /// It must throw if `progress` shows that a line is wrong. A part is first parsed as if it began
  /// its block, and again with the true progress if that would have made a difference.
  std::function<void(LineReader, EdgePart&)> parse;
  Index most_rows = std::numeric_limits<Index>::max();
  bool rows_are_sources = false;  ///< An edge's first end is the number of its row.
  IsRow is_row = {};  ///< It is needed where `parse` looks at the number of rows so far.
  /// It sees the parts of each block once they are parsed, while their text is still there.
  std::function<void(std::span<EdgePart>)> finish_block = {};
};

/// Ids are kept in halves, since most files need only the lower.
struct EdgeRows {
  std::vector<std::int32_t> low;
  std::vector<std::int32_t> high;  ///< Empty while every id is below 2^32.
  std::vector<double> weights;
  Index rows = 0;  ///< Of all shares.
  LineReader end;  ///< For errors about the whole file.

  std::int64_t id(std::size_t k) const {
    return static_cast<std::uint32_t>(low[k]) | (high.empty() ? 0 : std::int64_t{high[k]} << 32);
  }
};

/// Parses from `start`, which is in the opening block, to the end of the file.
EdgeRows read_edge_rows(TextBlocks& blocks, LineReader start, RowFormat const& format,
                        Share const& share = {});

inline bool is_allowed(double weight, Weights use) {
  return use == Weights::lengths ? weight >= 0 : use == Weights::skip || !std::isnan(weight);
}

/// Adds the weight to `part`, if weights are wanted.
void add_weight(LineReader const& lines, double weight, Weights use, EdgePart& part);

/// A row as programs write it: two ids in digits and some numbers, with one separator between them
/// and nothing else. Nearly all rows are, and this takes them several times as fast as the readers
/// that cope with the rest.
struct PlainRow {
  char separator = ' ';
  std::string_view tag;
  std::size_t numbers = 0;
  std::uint64_t ends[2] = {};
  double first_number = 0;
  std::size_t bytes = 0;

  /// Whether `text` begins with one.
  bool scan(std::string_view text) {
    char const* const end = text.data() + text.size();
    if (!text.starts_with(tag) || (numbers > 0 && separator == ';')) return false;
    char const* at = text.data() + tag.size();
    auto const read = [&](auto& value) {
      auto const [stop, error] = std::from_chars(at, end, value);
      at = stop;
      return error == std::errc{} && at != end;
    };
    auto const separate = [&] {
      char const next = *at++;
      return next == separator || (separator == ' ' && next == '\t');
    };
    if (!read(ends[0]) || !separate() || !read(ends[1]) || (ends[0] | ends[1]) >> 63 != 0)
      return false;
    for (std::size_t k = 0; k < numbers; ++k) {
      double further = 0;
      if (!separate() || !read(k == 0 ? first_number : further)) return false;
    }
    if (*at == '\r' && at + 1 != end) ++at;
    bytes = at + 1 - text.data();
    return *at == '\n';
  }
};

}  // namespace korral::io::detail
