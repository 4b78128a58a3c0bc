#include "cloud/ascii_records.hpp"

#include <korral/core/detail/support/host_tasks.hpp>

#include "text/line_syntax.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

using ParseValue = void (*)(LineReader const&, std::string_view, StoredColumn const&, char*);

bool to_next_row(LineReader& lines) {
  while (lines.next()) {
    if (!comment_text(lines.line())) return true;
  }
  return false;
}

template <class T>
void parse_value(LineReader const& row, std::string_view text, StoredColumn const& column,
                 char* out) {
  T value{};
  if constexpr (std::is_floating_point_v<T>) {
    value = read_real<T>(row, text, column.name);
  } else {
    auto const whole = parse_number<T>(without_zero_fraction(text));
    if (!whole) {
      row.fail(column.name, " is ", excerpt(text), ", not a whole number in the range of ",
               name_of(column.type));
    }
    value = *whole;
  }
  std::memcpy(out, &value, sizeof(T));
}

/// A colour that is declared as a float is written as its bits' integer, or as that float.
void parse_color(LineReader const& row, std::string_view text, StoredColumn const& column,
                 char* out) {
  bool const is_integer = text.find_first_not_of("0123456789") == text.npos;
  (is_integer ? parse_value<std::uint32_t> : parse_value<float>)(row, text, column, out);
}

ParseValue parser_of(StoredColumn const& column) {
  if (column.is_packed_color() && is_real(column.type)) return parse_color;
  return with_scalar(column.type, []<class T>(T) -> ParseValue { return parse_value<T>; });
}

/// A row as programs write it: plain numbers with one blank between them. Nearly all rows are, and
/// this takes them in one pass.
class PlainRecord {
 public:
  explicit PlainRecord(RecordFormat const& format) {
    for (StoredColumn const& column : format.columns) {
      Scalar const type =
          column.is_packed_color() && is_real(column.type) ? Scalar::uint32 : column.type;
      steps_.push_back(
          {with_scalar(type, []<class T>(T) { return &scan_value<T>; }), &column, bytes_of(type)});
    }
  }

  /// The length of the one that `text` begins with, or 0.
  std::size_t scan(std::string_view text, char* record) const {
    char const* const end = text.data() + text.size();
    char const* at = text.data();
    for (auto const& [scan_one, column, bytes] : steps_) {
      for (Index k = 0; k < column->count; ++k) {
        bool const is_first = at == text.data();
        if (!is_first && *at != ' ') return 0;
        at = scan_one(is_first ? at : at + 1, end, record + column->first_byte + k * bytes);
        if (at == end) return 0;
      }
    }
    for (char const ending : {' ', '\r'}) at += *at == ending && at + 1 != end ? 1 : 0;
    return *at == '\n' ? at + 1 - text.data() : 0;
  }

 private:
  /// Returns `end` if there is no number.
  template <class T>
  static char const* scan_value(char const* at, char const* end, char* out) {
    T value{};
    auto const [stop, error] = std::from_chars(at, end, value);
    std::memcpy(out, &value, sizeof(T));
    return error == std::errc{} ? stop : end;
  }

  struct Step {
    decltype(&scan_value<float>) scan_one;
    StoredColumn const* column;
    Index bytes;
  };

  std::vector<Step> steps_;
};

}  // namespace

AsciiRecords::AsciiRecords(ByteStream stream, Index header_lines, RecordFormat record, Index count)
    : blocks_(stream.as_text()),
      lines_(blocks_.file().name(), blocks_.block(), header_lines),
      promised_(count) {
  format = std::move(record);
}

std::string_view AsciiRecords::next() {
  while (next_part_ < parts_.size() || done_ < promised_) {
    if (next_part_ == parts_.size()) {
      parse_block();
    } else if (std::string const& part = parts_[next_part_++]; !part.empty()) {
      return part;
    }
  }
  if (!is_counted_) finish();
  return {};
}

void AsciiRecords::finish() {
  if (next_row()) lines_.fail(too_many(promised_));
}

bool AsciiRecords::next_row() {
  while (!to_next_row(lines_)) {
    if (!blocks_.advance(lines_)) return false;
  }
  return true;
}

void AsciiRecords::narrow(Share const& share) {
  SharedRows const rows = blocks_.narrow(lines_, share, [](std::string_view line) {
    return !trim(line).empty() && !comment_text(line);
  });
  LineReader const end(file().name(), {}, rows.last_line);
  if (rows.total < promised_) end.fail(ended_early(rows.total, promised_));
  if (rows.total - promised_ > rows_after_points()) end.fail(too_many(promised_));
  if (rows.total - promised_ < rows_after_points())
    end.fail("the file ends within the other elements that its header promises");
  promised_ = std::clamp<Index>(promised_ - rows.before, 0, rows.own);
  is_counted_ = true;
}

/// Other rows may follow the points, so a part's error counts only if more points are due there.
void AsciiRecords::parse_block() {
  if (lines_.rest().empty() && !blocks_.advance(lines_)) lines_.fail(ended_early(done_, promised_));
  char const* const block_end = std::to_address(blocks_.block().end());
  std::vector<LineReader> parts = blocks_.share_out(lines_);
  std::vector<std::exception_ptr> errors(parts.size());
  parts_.resize(parts.size());
  next_part_ = 0;
  run_host_tasks("korral::io::cloud::parse", std::ssize(parts), [&](Index p) {
    // Neighbouring strings share a cache line, so each task fills one of its own.
    std::string records = std::move(parts_[p]);
    try {
      parse_rows(parts[p], records);
    } catch (Error const&) {
      errors[p] = std::current_exception();
    }
    parts_[p] = std::move(records);
  });
  for (std::size_t p = 0; p < parts.size(); ++p) {
    Index const rows = std::min(std::ssize(parts_[p]) / format.bytes, promised_ - done_);
    done_ += rows;
    if (done_ == promised_) {
      for (Index row = 0; row < rows; ++row) to_next_row(parts[p]);
      lines_ = LineReader(file().name(), {parts[p].rest().begin(), block_end}, parts[p].number());
      parts_[p].resize(rows * format.bytes);
      parts_.resize(p + 1);
      return;
    }
    if (errors[p]) std::rethrow_exception(errors[p]);
  }
}

void AsciiRecords::parse_rows(LineReader rows, std::string& records) const {
  std::vector<ParseValue> parsers;
  Index width = 0;
  for (StoredColumn const& column : format.columns) {
    parsers.push_back(parser_of(column));
    width += column.count;
  }
  records.clear();
  PlainRecord const plain(format);
  bool const may_be_plain = !has_extras();
  std::string record;
  for (Fields values;; records += record) {
    if (may_be_plain && !record.empty()) {
      if (std::size_t const bytes = plain.scan(rows.rest(), record.data())) {
        rows.pass_line(bytes);
        continue;
      }
    }
    if (!to_next_row(rows)) return;
    bool const is_split = LineReader::split(rows.line(), ' ', values);
    drop_extras(rows, values);
    if (!is_split || std::ssize(values) != width) {
      rows.fail(excerpt(rows.line()), " has ", values.size(), " values, but the header calls for ",
                width);
    }
    record.resize(format.bytes);
    auto value = values.begin();
    for (std::size_t c = 0; c < parsers.size(); ++c) {
      StoredColumn const& column = format.columns[c];
      for (Index k = 0; k < column.count; ++k)
        parsers[c](rows, *value++, column, &record[column.first_byte + k * bytes_of(column.type)]);
    }
  }
}

}  // namespace korral::io::detail
