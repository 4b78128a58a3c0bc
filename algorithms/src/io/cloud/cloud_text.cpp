// A text table of points. Each column of numbers beside x, y and z is a field.
#include "cloud/records.hpp"
#include "text/numbers.hpp"
#include "text/text_table.hpp"

namespace korral::io::detail {
namespace {

/// What the first rows have in a column.
struct Sample {
  int numbers = 0;
  int words = 0;
  int packed_colors = 0;
  int long_integers = 0;

  void add(std::string_view text) {
    if (text.empty()) return;
    ++(is_number(text) ? numbers : words);
    packed_colors += parse_number<std::uint32_t>(text) ? 1 : 0;
    long_integers += text.size() > 15 && parse_number<std::int64_t>(text) ? 1 : 0;
  }

  /// Doubles would lose the last digits of a time in nanoseconds.
  Scalar type(std::string const& name) const {
    if (StoredColumn{name, Scalar::uint32, 1, 0}.is_packed_color())
      return packed_colors == numbers ? Scalar::uint32 : Scalar::float32;
    return long_integers == numbers && numbers > 0 ? Scalar::int64 : Scalar::float64;
  }
};

std::vector<Sample> sample_columns(TextTable table) {
  constexpr int enough = 100;
  std::vector<Sample> samples(table.layout().width);
  for (int row = 0; row < enough && table.next(); ++row) {
    for (std::size_t f = 0; f < samples.size(); ++f) samples[f].add(table.fields()[f]);
  }
  return samples;
}

/// Open3D's extensions name three columns.
std::string default_name(std::size_t field, std::string const& extension) {
  if (field < 6 && extension == ".xyzn") return std::string{'n', "xyz"[field % 3]};
  if (field < 6 && extension == ".xyzrgb") return std::string{"rgb"[field % 3]};
  return concat("column_", field + 1);
}

class TextRecords : public RecordSource {
 public:
  TextRecords(ByteStream stream, std::string const& extension)
      : blocks_(stream.as_text()), table_(blocks_.opening(), position_columns()) {
    TableLayout const& layout = table_.layout();
    notes = layout.notes;
    for (char const* const axis : {"x", "y", "z"}) format.add(axis, Scalar::float64);
    positions_ = layout.positions;
    auto const samples = sample_columns(table_);
    for (std::size_t f = 0; f < layout.width; ++f) {
      if (std::ranges::count(layout.positions, f) != 0) continue;
      std::string const name = layout.has_header ? layout.names[f] : default_name(f, extension);
      if (name.empty() || samples[f].words > samples[f].numbers) {
        notes.push_back(concat("ignored column ", f + 1, ", ", excerpt(name), ", which ",
                               name.empty() ? "has no name" : "holds text"));
      } else {
        format.add(name, samples[f].type(name));
        positions_.push_back(static_cast<int>(f));
      }
    }
    if (!layout.has_header && layout.width > 3) notes.push_back(layout.unused_note);
  }

  std::string_view next() override {
    records_.clear();
    while (std::ssize(records_) < block_bytes) {
      if (table_.next()) {
        for (std::size_t c = 0; c < positions_.size(); ++c) append_value(c);
      } else if (!blocks_.advance(table_.lines())) {
        break;
      }
    }
    return records_;
  }

  InputFile const& file() const override { return blocks_.file(); }

  /// Only semicolons leave a choice of decimal marks. The shares must agree before they part.
  void narrow(Share const& share) override {
    TextTable scout = table_;
    auto const find_mark = [&](std::string_view line) {
      if (scout.decimal_mark() != 0) return false;
      try {
        scout.lines() = LineReader(file().name(), line, 0);
        if (!scout.next()) return false;
        for (int const place : positions_) {
          if (!scout.fields()[place].empty()) scout.read_decimal(scout.fields()[place], "");
        }
      } catch (Error const&) {
        return false;  // It is reported with its line when it is read.
      }
      return true;
    };
    blocks_.narrow(table_.lines(), share, table_.layout().separator == ';' ? find_mark : IsRow{});
    require_one_decimal_mark(scout.decimal_mark(), share, file().name());
  }

 private:
  /// A real that is missing from a field is NaN.
  void append_value(std::size_t c) {
    StoredColumn const& column = format.columns[c];
    std::string_view const text = table_.fields()[positions_[c]];
    with_scalar(column.type, [&]<class T>(T value) {
      if constexpr (std::is_floating_point_v<T>) {
        value = c >= 3 && text.empty() ? std::numeric_limits<T>::quiet_NaN()
                                       : static_cast<T>(table_.read_decimal(text, column.name));
      } else if (auto const whole = parse_number<T>(text)) {
        value = *whole;
      } else {
        table_.lines().fail(column.name, " is ", excerpt(text), ", but the first rows hold ",
                            name_of(column.type));
      }
      records_.append(reinterpret_cast<char const*>(&value), sizeof(T));
    });
  }

  TextBlocks blocks_;
  TextTable table_;
  std::vector<int> positions_;  ///< Each column's place in a row.
  std::string records_;
};

}  // namespace

std::unique_ptr<RecordSource> open_cloud_text(ByteStream stream, std::string const& extension) {
  return std::make_unique<TextRecords>(std::move(stream), extension);
}

}  // namespace korral::io::detail
