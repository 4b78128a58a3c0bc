#include "cloud/ply.hpp"
#include "text/numbers.hpp"

namespace korral::io::detail {
namespace {

constexpr std::array<std::string_view, 10> type_names{"char", "uchar", "short", "ushort", "int",
                                                      "uint", "",      "",      "float",  "double"};

Scalar read_type(LineReader const& lines, std::string_view word) {
  for (std::size_t t = 0; t < type_names.size() && !word.empty(); ++t) {
    auto const type = static_cast<Scalar>(t);
    if (lower_case(word) == ply_name(type) || lower_case(word) == name_of(type)) return type;
  }
  lines.fail(excerpt(word), " is not a type of PLY's");
}

CloudEncoding read_format(LineReader const& lines, Fields const& words) {
  std::string const name = lower_case(words[1]);
  if (parse_number<double>(words[2]) != 1) lines.fail("PLY ", excerpt(words[2]), " is not 1.0");
  if (name == "ascii") return CloudEncoding::ascii;
  if (name == "binary_little_endian") return CloudEncoding::binary;
  if (name == "binary_big_endian") return CloudEncoding::binary_big_endian;
  lines.fail("the format is ", excerpt(words[1]),
             ", not ascii, binary_little_endian or binary_big_endian");
}

PlyProperty read_property(LineReader const& lines, Fields const& words) {
  PlyProperty property{std::string(words.back()), read_type(lines, words[words.size() - 2]), {}};
  if (words.size() == 3) return property;
  Scalar const length_type = read_type(lines, words[2]);
  if (is_real(length_type)) lines.fail("a list's length can't be of type ", words[2]);
  property.length_type = length_type;
  return property;
}

std::vector<PlyElement> read_elements(LineReader& lines, CloudEncoding& encoding) {
  if (!lines.next() || lower_case(trim(lines.line())) != "ply")
    lines.fail("a PLY file starts with 'ply', not ", excerpt(lines.line()));
  std::vector<PlyElement> elements;
  bool has_format = false;
  for (Fields words;;) {
    if (!lines.next())
      lines.fail("the PLY header ends without end_header, within the limit of ",
                 limits::header_bytes, " bytes");
    LineReader::split(lines.line(), ' ', words);
    std::string const key = words.empty() ? "" : lower_case(words[0]);
    bool const is_list = words.size() == 5 && lower_case(words[1]) == "list";
    if (key == "end_header") break;
    if (key == "format" && words.size() == 3 && !has_format) {
      encoding = read_format(lines, words);
      has_format = true;
    } else if (key == "element" && words.size() == 3) {
      elements.push_back({std::string(words[1]), read_whole(lines, words[2], "the count")});
    } else if (key == "property" && (words.size() == 3 || is_list) && !elements.empty()) {
      elements.back().properties.push_back(read_property(lines, words));
    } else if (key != "comment" && key != "obj_info" && !key.starts_with('#')) {
      lines.fail(excerpt(lines.line()), " is not a line of a PLY header here");
    }
  }
  if (!has_format) lines.fail("the header has no format line");
  return elements;
}

}  // namespace

std::string_view ply_name(Scalar type) { return type_names.at(static_cast<std::size_t>(type)); }

PlyHeader read_ply_header(LineReader& lines) {
  PlyHeader header;
  int vertex_elements = 0;
  for (PlyElement const& element : read_elements(lines, header.encoding)) {
    if (lower_case(element.name) == "vertex") {
      header.vertices = element;
      ++vertex_elements;
    } else if (element.count > 0 && !element.properties.empty()) {
      (vertex_elements == 0 ? header.before : header.after).push_back(element);
      header.notes.push_back(
          concat("skipped ", element.count, " of the element ", excerpt(element.name)));
    }
  }
  if (vertex_elements != 1)
    lines.fail("a cloud needs one element named vertex, but the header has ", vertex_elements);
  for (PlyProperty const& property : header.vertices.properties) {
    if (property.length_type) {
      header.notes.push_back("skipped the vertices' list " + excerpt(property.name));
    } else {
      header.record.add(property.name, property.type);
    }
  }
  header.record.big_endian = header.encoding == CloudEncoding::binary_big_endian;
  if (auto const axis = header.record.missing_axis())
    lines.fail("the vertices need exactly one property named ", *axis);
  return header;
}

}  // namespace korral::io::detail
