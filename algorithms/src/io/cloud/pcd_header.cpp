#include <algorithm>
#include <array>
#include <map>

#include "cloud/pcd.hpp"
#include "common/file.hpp"
#include "text/line_syntax.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

struct Entry {
  LineReader place;
  std::string_view keyword;
  Fields values;

  std::string_view single() const {
    if (values.size() != 1) place.fail(keyword, " has ", values.size(), " values, but takes one");
    return values[0];
  }
  Index whole() const { return read_whole(place, single(), keyword); }
};

struct PcdField {
  std::string_view name;
  char type = 'f';  ///< 'i', 'u' or 'f'.
  Index size = 4;
  Index count = 1;

  Scalar scalar() const {
    if (type == 'f') return size == 4 ? Scalar::float32 : Scalar::float64;
    return static_cast<Scalar>(2 * std::countr_zero(static_cast<unsigned>(size)) +
                               (type == 'u' ? 1 : 0));
  }
};

using Entries = std::map<std::string, Entry>;

Entries read_entries(LineReader& lines) {
  static constexpr std::array known{"version", "fields", "size",      "type",   "count",
                                    "width",   "height", "viewpoint", "points", "data"};
  Entries entries;
  Fields words;
  while (!entries.contains("data")) {
    if (!lines.next())
      lines.fail("the PCD header ends without a DATA line, within the limit of ",
                 limits::header_bytes, " bytes");
    if (comment_text(lines.line())) continue;
    bool const whole_line = LineReader::split(lines.line(), ' ', words);
    std::string key = whole_line ? lower_case(words[0]) : "";
    if (key == "columns") key = "fields";  // Its name before version 0.6.
    if (std::ranges::count(known, key) == 0) {
      lines.fail(excerpt(lines.line()), " is not a line of a PCD header");
    }
    if (!entries.emplace(key, Entry{lines, words[0], {words.begin() + 1, words.end()}}).second) {
      lines.fail("the header has a second ", words[0], " line");
    }
  }
  return entries;
}

/// Calls use(field, value, place) for each value of an entry that has one for each field.
template <class Use>
void for_each_value(Entries const& entries, std::string const& key, std::vector<PcdField>& fields,
                    Use const& use) {
  if (!entries.contains(key)) return;
  Entry const& entry = entries.at(key);
  if (entry.values.size() != fields.size()) {
    entry.place.fail(entry.keyword, " has ", entry.values.size(), " values for ", fields.size(),
                     " fields");
  }
  for (std::size_t f = 0; f < fields.size(); ++f) use(fields[f], entry.values[f], entry.place);
}

std::vector<PcdField> describe_fields(Entries const& entries) {
  std::vector<PcdField> fields;
  for (std::string_view const name : entries.at("fields").values) fields.push_back({.name = name});
  for_each_value(entries, "type", fields, [](auto& field, auto value, auto const& place) {
    std::string const type = lower_case(value);
    if (type != "i" && type != "u" && type != "f" && type != "b")
      place.fail("TYPE ", excerpt(value), " is not I, U or F");
    field.type = type == "b" ? 'u' : type[0];  // PCL writes B for bool.
  });
  for_each_value(entries, "size", fields, [](auto& field, auto value, auto const& place) {
    Index const size = field.size = read_whole(place, value, "SIZE");
    if (size != 4 && size != 8 && (field.type == 'f' || (size != 1 && size != 2))) {
      place.fail("field ", excerpt(field.name), " has SIZE ", size,
                 ", which its TYPE doesn't allow");
    }
  });
  for_each_value(entries, "count", fields, [&](auto& field, auto value, auto const& place) {
    field.count = read_whole(place, value, "COUNT");
    if (field.count > limits::values)
      place.fail("COUNT ", field.count, " is past the limit of ", limits::values);
  });
  return fields;
}

Index count_points(Entries const& entries, LineReader const& lines) {
  if (!entries.contains("width")) {
    if (!entries.contains("points")) lines.fail("the header has neither POINTS nor WIDTH");
    return entries.at("points").whole();
  }
  Index const width = entries.at("width").whole();
  Index const height = entries.contains("height") ? entries.at("height").whole() : 1;
  if (height != 0 && width > std::numeric_limits<Index>::max() / height) {
    entries.at("width").place.fail("WIDTH ", width, " x HEIGHT ", height,
                                   " is past the range of int64");
  }
  if (entries.contains("points") && entries.at("points").whole() != width * height) {
    entries.at("points").place.fail("POINTS is ", entries.at("points").whole(), ", but WIDTH ",
                                    width, " x HEIGHT ", height, " is ", width * height);
  }
  return width * height;
}

CloudEncoding read_encoding(Entry const& data) {
  std::string const name = lower_case(data.single());
  if (name == "ascii") return CloudEncoding::ascii;
  if (name == "binary") return CloudEncoding::binary;
  if (name == "binary_compressed") return CloudEncoding::binary_compressed;
  data.place.fail("DATA is ", excerpt(data.single()), ", not ascii, binary or binary_compressed");
}

void read_viewpoint(Entry const& entry, std::array<double, 7>& viewpoint) {
  if (entry.values.size() != viewpoint.size())
    entry.place.fail("VIEWPOINT has ", entry.values.size(), " values, but takes seven");
  std::ranges::transform(entry.values, viewpoint.begin(), [&](std::string_view value) {
    return read_real<double>(entry.place, value, "VIEWPOINT");
  });
}

}  // namespace

PcdHeader read_pcd_header(LineReader& lines) {
  Entries const entries = read_entries(lines);
  if (!entries.contains("fields")) lines.fail("the header has no FIELDS line");
  auto const fields = describe_fields(entries);
  PcdHeader header{{}, count_points(entries, lines), read_encoding(entries.at("data"))};
  for (PcdField const& field : fields) {
    header.is_padding.insert(header.is_padding.end(), field.count, field.name == "_");
    if (std::ssize(header.is_padding) > 2 * limits::values)
      entries.at("fields").place.fail("its values are past the limit of ", limits::values,
                                      " for each point");
    // Only the plain binary form always stores the padding.
    if (field.name == "_" && header.encoding == CloudEncoding::binary)
      header.record.bytes += field.size * field.count;
    if (field.name != "_" && field.count > 0)
      header.record.add(std::string(field.name), field.scalar(), field.count);
  }
  if (auto const axis = header.record.missing_axis()) {
    entries.at("fields").place.fail("a cloud needs exactly one field named ", *axis,
                                    ", of COUNT 1");
  }
  if (entries.contains("viewpoint"))
    read_viewpoint(entries.at("viewpoint"), header.record.viewpoint);
  return header;
}

}  // namespace korral::io::detail
