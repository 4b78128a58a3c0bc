// Finds the type that each column of a text table needs, from all of its rows.
#pragma once

#include "cloud/records.hpp"
#include "text/text_table.hpp"

namespace korral::io::detail {

/// What a column holds.
struct ColumnCensus {
  enum Trait : std::uint8_t {
    missing = 1,
    real = 2,
    negative = 4,
    past_uint32 = 8,
    sixteen_digits = 16,  ///< A double may lose the last.
    past_int64 = 32,
    not_a_number = 64,
    zero_fraction = 128,
  };

  Index numbers = 0;
  Index words = 0;
  Index traits = 0;

  void add(std::string_view text);
  bool has(Trait trait) const { return (traits & trait) != 0; }
  /// Whether any type of integer holds all its numbers.
  bool is_whole() const { return !has(real) && !(has(negative) && has(past_int64)); }
};

/// Counts the rows of `table`, which `blocks` is at the start of, and leaves both as they are. A
/// file is read through once more for that. Of a pipe, only the opening block can be seen.
std::vector<ColumnCensus> take_census(TextBlocks const& blocks, TextTable const& table,
                                      Share const& share);

}  // namespace korral::io::detail
