// A text table of points. Each column of numbers beside x, y and z is a field.
#include "cloud/column_census.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

/// What Open3D's and Leica's extensions say of a column, where no header does.
std::string default_name(std::size_t field, std::size_t width, std::string const& extension) {
  constexpr std::array colors{"red", "green", "blue"};
  if (field < 6 && extension == ".xyzn") return std::string{'n', "xyz"[field % 3]};
  if (field < 6 && extension == ".xyzrgb") return std::string{"rgb"[field % 3]};
  if (extension == ".pts" && field == 3 && (width == 4 || width == 7)) return "intensity";
  if (extension == ".pts" && (width == 6 || width == 7)) return colors.at(field + 3 - width);
  return concat("column_", field + 1);
}

/// A field is a double, unless that would lose digits or a colour's bits.
Scalar type_for(std::string const& name, ColumnCensus const& census) {
  using enum ColumnCensus::Trait;
  if (StoredColumn{name, Scalar::uint32, 1, 0}.is_packed_color()) {
    bool const is_bits = !census.has(real) && !census.has(zero_fraction) &&
                         !census.has(past_uint32) && !census.has(not_a_number);
    return is_bits ? Scalar::uint32 : Scalar::float32;
  }
  if (!census.has(sixteen_digits) || !census.is_whole()) return Scalar::float64;
  return census.has(past_int64) ? Scalar::uint64 : Scalar::int64;
}

template <class T>
constexpr T no_value() {
  using Limits = std::numeric_limits<T>;
  if (std::is_floating_point_v<T>) return Limits::quiet_NaN();
  return std::is_signed_v<T> || sizeof(T) < 8 ? Limits::lowest() : Limits::max();
}

class TextRecords : public RecordSource {
 public:
  TextRecords(ByteStream stream, Names const& columns, Share const& share)
      : blocks_(stream.as_text()),
        table_(blocks_.opening(),
               {.wanted = position_columns(), .columns = columns, .may_be_counted = true}),
        is_whole_(share.parts == 1) {
    TableLayout const& layout = table_.layout();
    notes = layout.notes;
    for (char const* const axis : {"x", "y", "z"}) format.add(axis, Scalar::float64);
    positions_ = layout.positions;
    auto const census = take_census(blocks_, table_, share);
    std::string const extension = format_extension(blocks_.file().name());
    std::size_t const first = layout.first_field;
    for (std::size_t f = first; f < layout.width; ++f) {
      if (std::ranges::count(layout.positions, f) != 0) continue;
      add_field(f,
                layout.names.empty() ? default_name(f - first, layout.width - first, extension)
                                     : layout.names[f],
                census[f]);
    }
    if (layout.names.empty() && !layout.unused_note.empty()) notes.push_back(layout.unused_note);
  }

  std::string_view next() override {
    records_.clear();
    while (std::ssize(records_) < block_bytes) {
      if (table_.next()) {
        for (std::size_t c = 0; c < positions_.size(); ++c) append_value(c);
      } else if (!blocks_.advance(table_.lines())) {
        if (is_whole_) require_counted_rows(table_.rows_due(), {}, file().name());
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
  void add_field(std::size_t f, std::string const& name, ColumnCensus const& census) {
    using enum ColumnCensus::Trait;
    if (name.empty() || census.words > census.numbers) {
      notes.push_back(concat("ignored column ", f + 1, ", ", excerpt(name), ", which ",
                             name.empty() ? "has no name" : "holds text"));
      return;
    }
    StoredColumn& column = format.add(name, type_for(name, census));
    positions_.push_back(static_cast<int>(f));
    if (census.has(sixteen_digits) && is_real(column.type))
      notes.push_back(concat("rounded the long integers of ", excerpt(name),
                             " to 16 digits, since no type of integer holds all its values"));
    if (!census.has(missing) && (is_real(column.type) || !census.has(not_a_number))) return;
    if (column.is_packed_color()) {
      notes.push_back(concat("took black where ", excerpt(name), " has no value"));
    } else {
      notes.push_back(concat("some points have no ", excerpt(name), ", and stay out of its means"));
      column.no_data =
          with_scalar(column.type, []<class T>(T) -> long double { return no_value<T>(); });
    }
  }

  void append_value(std::size_t c) {
    StoredColumn const& column = format.columns[c];
    std::string_view const text = table_.fields()[positions_[c]];
    with_scalar(column.type, [&]<class T>(T value) {
      if (c >= 3 && is_missing(text) && (column.no_data || sizeof(T) < 8 || is_real(column.type))) {
        value = column.is_packed_color() ? T{} : no_value<T>();
      } else if constexpr (std::is_floating_point_v<T>) {
        value = static_cast<T>(table_.read_decimal(text, column.name));
        if (c >= 3 && std::abs(value) >= 0x1p53 && is_pipe() &&
            parse_number<std::uint64_t>(text.substr(text[0] == '-' ? 1 : 0)))
          fail_for_type(column, text);
      } else if (auto const whole = parse_number<T>(
                     without_zero_fraction(text, table_.layout().separator == ';' ? ".," : "."));
                 whole && column.no_data != *whole) {
        value = *whole;
      } else if (column.no_data && lower_case(text) == "nan") {
        value = no_value<T>();
      } else {
        fail_for_type(column, text);
      }
      records_.append(reinterpret_cast<char const*>(&value), sizeof(T));
    });
  }

  [[noreturn]] void fail_for_type(StoredColumn const& column, std::string_view text) const {
    table_.lines().fail(
        column.name, " is ", excerpt(text), ", but the other rows hold ", name_of(column.type),
        is_pipe() ? "; a file, unlike a pipe, has all its rows looked at first" : "");
  }

  bool is_pipe() const { return file().stored_size() == 0; }

  TextBlocks blocks_;
  TextTable table_;
  bool is_whole_;
  std::vector<int> positions_;  ///< Each column's place in a row.
  std::string records_;
};

}  // namespace

std::unique_ptr<RecordSource> open_cloud_text(ByteStream stream, Names const& columns,
                                              Share const& share) {
  return std::make_unique<TextRecords>(std::move(stream), columns, share);
}

}  // namespace korral::io::detail
