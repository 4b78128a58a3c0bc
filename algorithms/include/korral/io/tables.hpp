// Writes results as CSV and other text tables.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <korral/core/index.hpp>
#include <korral/io/output_file.hpp>
#include <korral/io/vertex_names.hpp>

namespace korral::io {

/// A column of a result: row r is values[r * stride]. It doesn't own the values.
struct Column {
  std::string name;
  std::variant<std::int8_t const*, std::uint8_t const*, std::int16_t const*, std::uint16_t const*,
               std::int32_t const*, std::uint32_t const*, std::int64_t const*, std::uint64_t const*,
               float const*, double const*>
      values;
  Index stride = 1;
  /// If given, the values are vertices, and their names are written. A negative one is left empty.
  VertexNames const* names = nullptr;
  /// This value is written as nan.
  std::optional<long double> no_data = {};
};

enum class TableFormat : std::uint8_t {
  csv,  ///< Commas, under a header.
  tsv,  ///< Tabs, under a header.
  txt,  ///< Spaces, under a header.
  xyz,  ///< Spaces, with no header.
};

/// The format that the path's extension names, if any. "-" is CSV.
std::optional<TableFormat> table_format(std::filesystem::path const& path);

/// Writes the rows, but doesn't commit the file. Numbers in text read back exactly in their own
/// type.
void write_table(OutputFile& file, TableFormat format, Index rows,
                 std::vector<Column> const& columns);

}  // namespace korral::io
