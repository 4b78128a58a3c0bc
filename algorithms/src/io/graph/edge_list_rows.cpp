#include "graph/edge_list_rows.hpp"

#include "text/numbers.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {
namespace {

/// A row of names as programs write it: fields without padding or escapes, and one separator
/// between them. As `PlainRow` does for numbers, this takes them much faster than a `TextTable`.
class PlainNames {
 public:
  PlainNames(TableLayout const& layout, bool checks_all)
      : layout_(layout), checks_all_(checks_all), fields_(layout.width) {
    for (int c = 0; c < 256; ++c) stops_[c] = c < ' ' || c == '"' || c == '\'';
    stops_[static_cast<unsigned char>(layout.separator)] = true;
  }

  /// The length of the one that `text` begins with, or 0.
  std::size_t scan(std::string_view text) {
    char const* const end = text.data() + text.size();
    char const* at = text.data();
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      if (f > 0 && *at++ != layout_.separator) return 0;
      bool const is_quoted = at != end && *at == '"';
      char const* const first = at + (is_quoted ? 1 : 0);
      at = find_stop(first, end);
      while (is_quoted && at != end && *at == layout_.separator) at = find_stop(at + 1, end);
      if (at == end || at == first || is_blank(*first) || *first == '#' || is_blank(at[-1]))
        return 0;
      fields_[f] = {first, at};
      if (is_quoted && (*at != '"' || at + 1 == end)) return 0;
      if (is_quoted) ++at;
      if (checks_all_ && f > 1 + layout_.first_field && !is_real(fields_[f])) return 0;
    }
    if (*at == '\r' && at + 1 != end) ++at;
    if (*at != '\n' || text[0] == '%' || text.starts_with("//")) return 0;
    return at + 1 - text.data();
  }

  std::string_view operator[](EdgeColumn column) const {
    return fields_[layout_.positions[column]];
  }

 private:
  /// Eight bytes at a time, it finds the first that is the separator or below '(', as all stops
  /// are.
  char const* find_stop(char const* at, char const* end) const {
    constexpr std::uint64_t ones = 0x0101010101010101;
    while (end - at >= 8) {
      auto const word = load<std::uint64_t>(at);
      std::uint64_t const unlike = word ^ ones * static_cast<unsigned char>(layout_.separator);
      std::uint64_t const marks =
          (((word - ones * '(') & ~word) | ((unlike - ones) & ~unlike)) & ones * 128;
      at += std::countr_zero(marks) / 8;
      if (marks == 0) continue;
      if (stops_[static_cast<unsigned char>(*at)]) return at;
      ++at;
    }
    while (at != end && !stops_[static_cast<unsigned char>(*at)]) ++at;
    return at;
  }

  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_real(std::string_view field) { return parse_number<double>(field).has_value(); }

  TableLayout const& layout_;
  bool checks_all_;
  std::array<bool, 256> stops_{};
  Fields fields_;
};

}  // namespace

std::string_view name_in(TextTable const& table, std::size_t column, EdgePart& part) {
  std::string_view const name = table.text(column);
  if (name.empty()) table.lines().fail("a vertex's name is empty");
  if (std::ranges::any_of(name, [](unsigned char c) { return c < ' ' && c != '\t'; }))
    table.lines().fail("the name ", excerpt(name), " has a control character");
  if (name.find_first_of("\"'") == name.npos) return name;
  return part.unescaped.emplace_back(from_cell(name));
}

void EdgeListRows::operator()(LineReader const& start, EdgePart& part) const {
  TextTable table = header;
  LineReader& lines = table.lines() = start;
  table.decimal_mark() = part.progress.decimal_mark;
  TableLayout const& layout = table.layout();
  bool const has_weights = table.has(weight_column);
  bool const is_simple = !layout.has_attributes && type.empty() && layout.width >= 2;
  bool const in_order = is_simple && !layout.has_words && layout.positions[source_column] == 0 &&
                        layout.positions[target_column] == 1 &&
                        layout.positions[weight_column] <= 2;
  // Between semicolons, a number's decimal mark must be watched.
  bool const by_name =
      is_simple && layout.has_words && !given && (layout.separator != ';' || !has_weights);
  PlainRow plain{layout.separator, {}, layout.width - 2};
  PlainNames named(layout, layout.names.empty());
  auto const take_plain_names = [&] {
    std::size_t const bytes = named.scan(lines.rest());
    if (bytes == 0) return false;
    auto const weight = has_weights ? parse_number<double>(named[weight_column]) : 0;
    if (!weight) return false;
    lines.pass_line(bytes);
    names.add(named[source_column], part);
    names.add(named[target_column], part);
    if (has_weights) add_weight(lines, *weight, use, part);
    return true;
  };
  for (;; ++part.progress.rows) {
    if (in_order && plain.scan(lines.rest())) {
      lines.pass_line(plain.bytes);
      add_ids(static_cast<std::int64_t>(plain.ends[0]), static_cast<std::int64_t>(plain.ends[1]),
              lines, start, part);
      if (has_weights && use != Weights::skip) add_weight(lines, plain.first_number, use, part);
    } else if (!by_name || !take_plain_names()) {
      if (!table.next()) break;
      add_row(table, start, part);
    }
  }
  part.progress.decimal_mark = table.decimal_mark();
  if (layout.has_words) names.number(part);
}

void EdgeListRows::add_row(TextTable& table, LineReader const& start, EdgePart& part) const {
  LineReader const& lines = table.lines();
  if (!table.layout().has_words) {
    std::int64_t const from = table.whole(source_column);
    add_ids(from, table.whole(target_column), lines, start, part);
  }
  for (std::size_t end = 0; table.layout().has_words && end < 2; ++end) {
    if (!given) {
      names.add(name_in(table, end, part), part);
    } else if (auto const vertex = given->names.vertex_of(name_in(table, end, part))) {
      part.ends.push_back(*vertex);
    } else {
      lines.fail("the edge names vertex ", excerpt(table.text(end)), why_missing(start));
    }
  }
  if (!type.empty() && lower_case(table.text(type_column)) != type) {
    lines.fail("this edge's type is ", excerpt(table.text(type_column)), ", but the first is ",
               type, "; choose with --directed or --undirected");
  }
  if (table.has(weight_column)) {
    add_weight(lines, table.real(weight_column), use, part);
  } else if (table.layout().has_attributes && use != Weights::skip) {
    auto const value = attribute_value(table.attributes(), weight_key);
    if (value) return add_weight(lines, read_real<double>(lines, *value, weight_key), use, part);
    part.weights.push_back(std::numeric_limits<double>::quiet_NaN());
  }
}

Index EdgeListRows::given_vertex(std::int64_t id, std::array<std::int64_t, 2> edge,
                                 LineReader const& lines, LineReader const& start) const {
  if (auto const vertex = given ? given->ids.vertex_of(id) : std::nullopt) return *vertex;
  lines.fail("the edge (", edge[0], ", ", edge[1], ") names vertex ", id, why_missing(start));
}

std::string EdgeListRows::why_missing(LineReader const& start) const {
  if (!given) return {};
  if (!given->file.empty()) return ", which " + given->file + " doesn't list";
  TextTable table = header;
  bool one_based = true;
  for (table.lines() = start; one_based && table.next();) {
    auto const [low, high] = std::minmax({table.whole(source_column), table.whole(target_column)});
    one_based = low > 0 && high <= given->ids.size();
  }
  return concat(", outside [0, ", given->ids.size(), ")",
                one_based ? "; the ids look 1-based" : "");
}

}  // namespace korral::io::detail
