#include "text/row_writer.hpp"

#include <algorithm>
#include <cstring>

#include "text/numbers.hpp"
#include "text/text_cells.hpp"

namespace korral::io::detail {

namespace {

template <class T>
void append_value(std::string& line, Column const& column, T value, char then) {
  if (column.names == nullptr) {
    if (column.no_data != static_cast<long double>(value)) return append_number(line, value, then);
    line += "nan";
  } else if (auto const vertex = static_cast<Index>(+value); vertex >= 0) {
    line += as_cell(column.names->name_of(vertex));
  } else if (then == ' ') {
    line += "\"\"";
  }
  line += then;
}

}  // namespace

void write_text_rows(OutputFile& file, Index rows, std::vector<Column> const& columns,
                     char separator) {
  std::string line;
  for (Index row = 0; row < rows; ++row) {
    line.clear();
    for (Column const& column : columns) {
      std::visit(
          [&](auto const* values) {
            append_value(line, column, values[row * column.stride], separator);
          },
          column.values);
    }
    line.back() = '\n';
    file.write(line);
  }
}

void write_binary_rows(OutputFile& file, Index rows, std::vector<Column> const& columns,
                       bool big_endian) {
  constexpr Index block_rows = 4096;
  std::string bytes;
  for (Index first = 0; first < rows; first += block_rows) {
    bytes.clear();
    append_binary_rows(bytes, first, std::min(first + block_rows, rows), columns, big_endian);
    file.write(bytes);
  }
}

void append_binary_rows(std::string& bytes, Index first, Index end,
                        std::vector<Column> const& columns, bool big_endian) {
  Index row_bytes = 0;
  for (Column const& column : columns)
    row_bytes += std::visit([]<class T>(T const*) { return Index{sizeof(T)}; }, column.values);
  Index start = std::ssize(bytes);
  bytes.resize(start + (end - first) * row_bytes);
  for (Column const& column : columns) {
    std::visit(
        [&]<class T>(T const* values) {
          for (Index row = first; row < end; ++row) {
            char* const out = &bytes[start + (row - first) * row_bytes];
            std::memcpy(out, &values[row * column.stride], sizeof(T));
            if (big_endian) std::reverse(out, out + sizeof(T));
          }
          start += sizeof(T);
        },
        column.values);
  }
}

}  // namespace korral::io::detail
