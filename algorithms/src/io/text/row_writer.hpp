// Writes columns of numbers as text or binary rows, for all the writers.
#pragma once

#include <korral/io/tables.hpp>

#include "common/namespace.hpp"

namespace korral::io::detail {

void write_text_rows(OutputFile& file, Index rows, std::vector<Column> const& columns,
                     char separator);

void write_binary_rows(OutputFile& file, Index rows, std::vector<Column> const& columns,
                       bool big_endian);

/// Appends rows `first` to `end` to `bytes`, little-endian unless `big_endian`.
void append_binary_rows(std::string& bytes, Index first, Index end,
                        std::vector<Column> const& columns, bool big_endian);

}  // namespace korral::io::detail
