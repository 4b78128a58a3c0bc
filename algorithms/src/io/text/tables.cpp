#include <korral/io/tables.hpp>

#include <korral/core/error.hpp>

#include "common/file.hpp"
#include "text/row_writer.hpp"
#include "text/text_cells.hpp"

namespace korral::io {

using namespace detail;

namespace {

std::string text_header(char separator, std::vector<Column> const& columns) {
  std::string header;
  for (Column const& column : columns) header += as_cell(printable_name(column.name)) + separator;
  header.back() = '\n';
  return header;
}

char separator_of(TableFormat format) {
  if (format == TableFormat::csv) return ',';
  return format == TableFormat::tsv ? '\t' : ' ';
}

}  // namespace

std::optional<TableFormat> table_format(std::filesystem::path const& path) {
  std::string const extension = lower_extension(path);
  if (path == "-" || extension == ".csv") return TableFormat::csv;
  if (extension == ".tsv") return TableFormat::tsv;
  if (extension == ".txt") return TableFormat::txt;
  if (extension == ".xyz") return TableFormat::xyz;
  return {};
}

void write_table(OutputFile& file, TableFormat format, Index rows,
                 std::vector<Column> const& columns) {
  if (columns.empty()) detail::fail("korral::io::write_table", "there are no columns");
  if (format != TableFormat::xyz && file.share().part == 0)
    file.write(text_header(separator_of(format), columns));
  write_text_rows(file, rows, columns, separator_of(format));
}

}  // namespace korral::io
