#include <korral/io/tables.hpp>

#include <charconv>

#include <korral/core/error.hpp>

#include "file.hpp"

namespace korral::io {
namespace {

std::string pcd_header(Index rows, std::vector<Column> const& columns) {
  std::string names;
  std::string sizes;
  std::string types;
  std::string counts;
  for (Column const& column : columns) {
    names += " " + column.name;
    counts += " 1";
    std::visit(
        [&]<class T>(T const*) {
          sizes += sizeof(T) == 4 ? " 4" : " 8";
          types += std::is_integral_v<T> ? " I" : " F";
        },
        column.values);
  }
  return detail::concat("# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS", names,
                        "\nSIZE", sizes, "\nTYPE", types, "\nCOUNT", counts, "\nWIDTH ", rows,
                        "\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS ", rows, "\nDATA binary\n");
}

std::string text_header(char separator, std::vector<Column> const& columns) {
  std::string header;
  for (Column const& column : columns) header += column.name + separator;
  header.back() = '\n';
  return header;
}

char separator_of(TableFormat format) {
  if (format == TableFormat::csv) return ',';
  return format == TableFormat::tsv ? '\t' : ' ';
}

}  // namespace

std::optional<TableFormat> table_format(std::filesystem::path const& path) {
  std::string const extension = lower_case(path.extension().string());
  if (path == "-" || extension == ".csv") return TableFormat::csv;
  if (extension == ".tsv") return TableFormat::tsv;
  if (extension == ".txt") return TableFormat::txt;
  if (extension == ".xyz") return TableFormat::xyz;
  if (extension == ".pcd") return TableFormat::pcd;
  return {};
}

void write_table(OutputFile& file, TableFormat format, Index rows,
                 std::vector<Column> const& columns) {
  if (columns.empty()) detail::fail("korral::io::write_table", "there are no columns");
  bool const binary = format == TableFormat::pcd;
  char const separator = separator_of(format);
  if (binary) {
    file.write(pcd_header(rows, columns));
  } else if (format != TableFormat::xyz) {
    file.write(text_header(separator, columns));
  }
  std::string record;
  for (Index row = 0; row < rows; ++row) {
    record.clear();
    for (Column const& column : columns) {
      std::visit(
          [&](auto const* values) {
            auto const value = values[row * column.stride];
            if (binary) {
              record.append(reinterpret_cast<char const*>(&value), sizeof(value));
            } else {
              char digits[32];
              record.append(digits, std::to_chars(digits, std::end(digits), value).ptr) +=
                  separator;
            }
          },
          column.values);
    }
    if (!binary) record.back() = '\n';
    file.write(record);
  }
}

}  // namespace korral::io
