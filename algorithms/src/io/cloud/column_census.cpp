#include "cloud/column_census.hpp"

#include <mutex>

#include <korral/core/detail/support/host_tasks.hpp>

#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

struct Census {
  std::vector<ColumnCensus> columns;
  Index rows_due = 0;

  /// Of the block from `start` on, which moves past it.
  void add_block(TextBlocks const& blocks, TextTable const& header, LineReader& start) {
    std::vector<std::size_t> others;
    for (std::size_t f = 0; f < columns.size(); ++f) {
      if (std::ranges::count(header.layout().positions, f) == 0) others.push_back(f);
    }
    auto const parts = blocks.share_out(start);
    std::mutex joining;
    run_host_tasks("korral::io::cloud::census", std::ssize(parts), [&](Index p) {
      std::vector<ColumnCensus> own(columns.size());
      TextTable table = header;
      for (table.lines() = parts[p]; table.next();) {
        for (std::size_t const f : others) own[f].add(table.fields()[f]);
      }
      std::scoped_lock const lock(joining);
      rows_due += table.rows_due();
      for (std::size_t const f : others) {
        columns[f].numbers += own[f].numbers;
        columns[f].words += own[f].words;
        columns[f].traits |= own[f].traits;
      }
    });
  }
};

}  // namespace

void ColumnCensus::add(std::string_view text) {
  if (auto const digits = without_zero_fraction(text, ".,");
      digits.size() < text.size() && !digits.empty()) {
    traits |= zero_fraction;
    text = digits;
  }
  if (auto const value = parse_number<std::int64_t>(text)) {
    constexpr std::int64_t least = 1'000'000'000'000'000;
    if (*value < 0) traits |= negative;
    if (*value >> 32 != 0) traits |= past_uint32;
    if (*value >= least || *value <= -least) traits |= sixteen_digits;
  } else if (is_missing(text)) {
    traits |= missing;
    return;
  } else if (!is_number(text)) {
    ++words;
    return;
  } else if (text.size() > 18 && parse_number<std::uint64_t>(text)) {
    traits |= past_uint32 | sixteen_digits | past_int64;
  } else {
    bool const is_integer = text.find_first_not_of("+-0123456789") == text.npos;
    bool const is_nan = text.size() == 3 && lower_case(text) == "nan";
    traits |= is_nan ? not_a_number : real | (is_integer ? sixteen_digits : 0);
  }
  ++numbers;
}

std::vector<ColumnCensus> take_census(TextBlocks const& blocks, TextTable const& table,
                                      Share const& share) {
  TableLayout const& layout = table.layout();
  Census census{std::vector<ColumnCensus>(layout.width)};
  if (layout.width <= layout.positions.size() && !layout.is_counted) return census.columns;
  std::string const& name = blocks.file().name();
  LineReader start = table.lines();
  if (!std::filesystem::is_regular_file(name)) {
    census.add_block(blocks, table, start);
    return census.columns;
  }
  TextBlocks again(InputFile(name), {});
  // Its first block may end elsewhere, but has the same lines above the rows.
  start = start.reading(again.block().substr(blocks.block().size() - start.rest().size()),
                        start.number());
  again.narrow(start, share);
  do {
    census.add_block(again, table, start);
  } while (again.advance(start));
  require_counted_rows(census.rows_due, share, name);
  for (ColumnCensus& column : census.columns) {
    column.numbers = share.sum(column.numbers);
    column.words = share.sum(column.words);
    for (Index const traits : share.gather(column.traits)) column.traits |= traits;
  }
  return census.columns;
}

}  // namespace korral::io::detail
